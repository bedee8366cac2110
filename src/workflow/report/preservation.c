/* Whether the modules hold in a second cohort. */
#include "workflow/report/preservation.h"

#include "analysis/preserve/preserve.h"
#include "core/units.h"
#include "workflow/report/numbers.h"
#include "workflow/report/sections.h"

enum { GENES, SHARED, Z, LOG_Q, ASSOCIATIONS }; /* in a module's row of facts */
enum { STRONG, WEAK, NONE, VERDICTS, LISTED = 12 };

static const char *const verdicts[VERDICTS] = {"Strong", "Weak", "None"};

static int verdict_of(double z)
{
    return z > KC_PRESERVED_STRONGLY ? STRONG : z > KC_PRESERVED_WEAKLY ? WEAK : NONE;
}

/* Free the points, notes and numbers. */
typedef struct {
    kc_canvas_point *points, bounds[5];
    kc_plot_note *notes;
    kc_quantity *numbers;
    kc_plot_series series[1 + VERDICTS];
    kc_plot_panel panel;
} chart;

static kc_status make_chart(chart *self, const json_t *modules, kc_error *error)
{
    static const int styles[VERDICTS] = {0, 4, 1};
    size_t count = json_array_size(modules);
    double least = 1, most = 1;
    KC_CHECK(KC_ALLOCATE(self->points, VERDICTS * count, error));
    KC_CHECK(KC_ALLOCATE(self->notes, count, error));
    KC_CHECK(KC_ALLOCATE(self->numbers, count, error));
    for (size_t kind = 0; kind < VERDICTS; kind++)
        self->series[1 + kind] = (kc_plot_series){NULL, kc_plot_group_style(styles[kind]),
                                                  self->points + kind * count, 0};
    for (size_t m = 0; m < count; m++) {
        const json_t *row = json_array_get(modules, m);
        kc_canvas_point at = {log10(kc_report_number(row, SHARED)), kc_report_number(row, Z)};
        size_t kind = (size_t)verdict_of(at.y);
        self->numbers[m] = kc_units_count((int64_t)m + 1);
        self->notes[m] = (kc_plot_note){at, self->numbers[m].text};
        if (isnan(at.y))
            continue;
        self->points[kind * count + self->series[1 + kind].count++] = at;
        self->series[1 + kind].label = verdicts[kind];
        least = fmin(least, at.x);
        most = fmax(most, at.x + 0.05);
    }
    const kc_canvas_point bounds[] = {{least, KC_PRESERVED_WEAKLY},
                                      {most, KC_PRESERVED_WEAKLY},
                                      {least, NAN},
                                      {least, KC_PRESERVED_STRONGLY},
                                      {most, KC_PRESERVED_STRONGLY}};
    memcpy(self->bounds, bounds, sizeof bounds);
    self->series[0] = (kc_plot_series){NULL, kc_report_line(KC_PLOT_GREY, KC_LINE_DASHED),
                                       self->bounds, KC_COUNT_OF(bounds)};
    self->panel = (kc_plot_panel){"Evidence that each module holds",
                                  "Shared genes",
                                  "Z summary",
                                  .series = self->series,
                                  .series_count = KC_COUNT_OF(self->series),
                                  .log_x = true,
                                  .notes = self->notes,
                                  .note_count = count};
    return KC_OK;
}

static void free_chart(chart *self)
{
    free(self->points);
    free(self->notes);
    free(self->numbers);
}

kc_status kc_preservation_draw(const json_t *facts, kc_plot_format format, kc_bytes *image,
                               kc_error *error)
{
    chart self = {0};
    kc_plot_figure figure = {.panels = &self.panel, .panel_count = 1, .is_column = true};
    kc_status status = make_chart(&self, json_object_get(facts, "modules"), error);
    if (status == KC_OK)
        status = kc_plot_render(&figure, format, image, error);
    free_chart(&self);
    return status;
}

/* The second cohort's test of the trait that the module goes with in the first; or NULL. */
static const json_t *repeated_test(const kc_module_view *view, const json_t *modules,
                                   int32_t module, kc_trait_name *name)
{
    const kc_associations *all = &view->associations;
    int32_t best = kc_associations_best(all, module, NULL);
    if (best < 0 || !kc_association_is_notable(kc_associations_at(all, module, best)))
        return NULL;
    *name = kc_trait_title(all->traits[best]);
    return json_object_get(json_array_get(json_array_get(modules, (size_t)module), ASSOCIATIONS),
                           name->text);
}

static void list_modules(kc_report *report, const json_t *modules)
{
    const kc_module_view *view = &report->view;
    kc_page *page = report->page;
    int32_t count = KC_MIN(view->modules.count, LISTED);
    bool has_traits = false;
    kc_trait_name name;
    for (int32_t i = 0; i < count; i++)
        has_traits |= repeated_test(view, modules, view->leading[i], &name) != NULL;
    kc_page_stacked_table(
        page, has_traits ? ">Module|>Shared genes|>Z summary|>q|Evidence|Its annotation there"
                         : ">Module|>Shared genes|>Z summary|>q|Evidence");
    for (const int32_t *module = view->leading; module < view->leading + count; module++) {
        const json_t *row = json_array_get(modules, (size_t)*module);
        double z = kc_report_number(row, Z);
        kc_page_swatch(page, *module + 1, kc_module_tree_colour(&view->tree, *module));
        kc_page_number(page, "%.0f of %.0f", kc_report_number(row, SHARED),
                       kc_report_number(row, GENES));
        kc_page_number(page, isnan(z) ? "NA" : "%.1f", z);
        kc_page_number(page, "%s", kc_report_q(kc_report_number(row, LOG_Q)).text);
        kc_page_cell(page, "%s", isnan(z) ? "Not tested" : verdicts[verdict_of(z)]);
        const json_t *test = repeated_test(view, modules, *module, &name);
        if (test)
            kc_page_cell(
                page, "%s (%s)", name.text,
                kc_report_r_and_q(kc_report_number(test, 0), kc_report_number(test, 1)).text);
        else if (has_traits)
            kc_page_cell(page, "%s", "");
    }
    kc_page_end_table(page);
}

kc_status kc_section_preservation(kc_report *report, kc_error *error)
{
    const kc_workflow *workflow = report->workflow;
    const json_t *modules = kc_workflow_fact(workflow, "preserve", "modules");
    const char *name = json_string_value(kc_workflow_fact(workflow, "preserve", "name"));
    chart self = {0};
    if (json_array_size(modules) == 0) {
        kc_page_paragraph(report->page, "There are no modules to test.");
        return KC_OK;
    }
    kc_page_paragraph(
        report->page,
        "%s has %s, and shares %s of the network's %s. Of the %s, %s hold there with strong "
        "evidence (Z summary over %d), and %s with weak (over %d).",
        name ? name : "It",
        kc_wording_count(kc_workflow_count(workflow, "preserve", "samples"), "sample").text,
        kc_units_count(kc_workflow_count(workflow, "preserve", "shared")).text,
        kc_wording_count(workflow->network.info->genes.count, "gene").text,
        kc_wording_count((int64_t)json_array_size(modules), "module").text,
        kc_units_count(kc_workflow_count(workflow, "preserve", "strong")).text,
        KC_PRESERVED_STRONGLY, kc_units_count(kc_workflow_count(workflow, "preserve", "weak")).text,
        KC_PRESERVED_WEAKLY);
    list_modules(report, modules);
    kc_status status = make_chart(&self, modules, error);
    if (status == KC_OK)
        status = kc_page_panels(report->page, "preservation", &self.panel, 1, error);
    kc_page_caption(report->page, "Z summary grows with a module's size, so compare modules of "
                                  "like size. preservation.tsv has every module and statistic.");
    free_chart(&self);
    return status;
}
