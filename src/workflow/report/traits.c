/* The annotations that modules go with: all at a glance, and the strongest ties in detail. */
#include "workflow/report/figures.h"

#include "core/stats/sort.h"
#include "workflow/report/numbers.h"

enum { MOST_TIES = 6, ALWAYS_SHOWN = 2, MOST_WITH_GENES = 3 };
enum { MOST_GROUPS = 10, MOST_POINTS = 1000, NAMED_HUBS = 3 };

typedef struct {
    int32_t module, trait;
} tie;

typedef struct {
    kc_report *report;
    size_t number; /* of the figure */
    int32_t module;
    kc_trait trait;
    const kc_association *found;
    const double *eigengene;
    int32_t samples;
    kc_canvas_point *points; /* room for each sample, and for each gene of the module */
    double *values;          /* room for twice the samples */
    char title[512], axis[320];
} panel_maker;

/* The modules with the least p; then those that bring in another annotation; then the next. */
static int32_t choose_ties(const kc_report *report, tie *ties)
{
    const kc_module_view *view = &report->view;
    const kc_associations *all = &view->associations;
    int32_t count = 0;
    for (int may_repeat = 0; may_repeat < 2; may_repeat++)
        for (int32_t i = 0; i < view->with_trait && count < MOST_TIES; i++) {
            tie next = {view->by_trait[i], kc_associations_best(all, view->by_trait[i], NULL)};
            const kc_feature *feature = all->traits[next.trait].feature;
            bool is_new = true;
            for (int32_t k = 0; k < count; k++)
                is_new &= ties[k].module != next.module &&
                          (may_repeat || i < ALWAYS_SHOWN ||
                           all->traits[ties[k].trait].feature != feature);
            if (is_new)
                ties[count++] = next;
        }
    return count;
}

static kc_status against_number(panel_maker *self, kc_plot_panel panel, kc_error *error)
{
    const kc_feature *feature = self->trait.feature;
    kc_canvas_point mean = {0, 0}, line[] = {{INFINITY, 0}, {-INFINITY, 0}};
    double across = 0, together = 0, present = 0;
    size_t count = 0;
    for (int32_t s = 0; s < self->samples; s++) {
        kc_canvas_point point = {feature->numbers[s], self->eigengene[s]};
        if (isnan(point.x) || isnan(point.y))
            continue;
        double step = point.x - mean.x;
        mean.x += step / ++present;
        mean.y += (point.y - mean.y) / present;
        across += step * (point.x - mean.x);
        together += step * (point.y - mean.y);
        line[0].x = fmin(line[0].x, point.x);
        line[1].x = fmax(line[1].x, point.x);
        if (s % KC_DIVIDE_UP(self->samples, MOST_POINTS) == 0)
            self->points[count++] = point;
    }
    for (int end = 0; end < 2; end++)
        line[end].y = mean.y + together / across * (line[end].x - mean.x);
    const kc_plot_series series[] = {{NULL, kc_plot_group_style(0), self->points, count},
                                     {NULL, kc_report_line(KC_PLOT_INK, KC_LINE_SOLID), line, 2}};
    snprintf(self->axis, sizeof self->axis, "%s%.*s",
             feature->type == KC_FEATURE_ORDINAL ? "Rank of " : "",
             KC_SHOW(kc_span_of(feature->name)));
    panel.x_label = self->axis;
    panel.series = series;
    panel.series_count = KC_COUNT_OF(series);
    return kc_page_panel(self->report->page, "eigengene", self->number, &panel, error);
}

/* The quartiles' box, and a line across it at the median. */
static kc_status outline_box(double x, double *values, size_t count, kc_canvas_point *outline,
                             kc_error *error)
{
    double at[3] = {NAN, NAN, NAN}, left = x - 0.34, right = x + 0.34;
    KC_CHECK(kc_sort_doubles(values, count, error));
    for (size_t i = 0; i < 3 && count > 0; i++) {
        size_t below = (count - 1) * (i + 1) / 4, quarters = (count - 1) * (i + 1) % 4;
        at[i] =
            values[below] + (double)quarters / 4 * (values[below + (quarters > 0)] - values[below]);
    }
    const kc_canvas_point points[] = {{left, at[1]}, {right, at[1]}, {right, at[0]}, {left, at[0]},
                                      {left, at[2]}, {right, at[2]}, {right, at[1]}, {NAN, NAN}};
    memcpy(outline, points, sizeof points);
    return KC_OK;
}

/* With very many labels, the one that was tested stands beside the rest. */
static kc_status by_group(panel_maker *self, kc_plot_panel panel, kc_error *error)
{
    enum { OUTLINE = 8 };
    const kc_feature *feature = self->trait.feature;
    bool is_pooled = feature->labels.count > MOST_GROUPS;
    int32_t groups = is_pooled ? 2 : feature->labels.count;
    const char *names[MOST_GROUPS];
    kc_canvas_point boxes[MOST_GROUPS * OUTLINE], *next = self->points;
    kc_plot_series series[MOST_GROUPS + 1];
    for (int32_t group = 0; group < groups; group++) {
        int32_t label = is_pooled ? self->trait.label : group;
        bool is_rest = is_pooled && group == 0;
        size_t count = 0, drawn = 0, stride = (size_t)KC_DIVIDE_UP(self->samples, MOST_POINTS);
        for (int32_t s = 0; s < self->samples; s++) {
            if (feature->codes[s] == feature->labels.count || isnan(self->eigengene[s]) ||
                (feature->codes[s] == label) == is_rest)
                continue;
            /* Steps of the golden ratio spread the points evenly. */
            double offset = fmod(0.618034 * (double)drawn + 0.5, 1) - 0.5;
            if (count % stride == 0)
                next[drawn++] = (kc_canvas_point){group + 0.5 * offset, self->eigengene[s]};
            self->values[count++] = self->eigengene[s];
        }
        KC_CHECK(outline_box(group, self->values, count, boxes + group * OUTLINE, error));
        names[group] = is_rest ? "the rest" : kc_names_get(&feature->labels, label);
        series[group] = (kc_plot_series){
            NULL, kc_plot_group_style(label == self->trait.label && !is_rest), next, drawn};
        next += drawn;
    }
    series[groups] = (kc_plot_series){NULL, kc_report_line(KC_PLOT_INK, KC_LINE_SOLID), boxes,
                                      (size_t)groups * OUTLINE};
    panel.x_label = feature->name;
    panel.x_names = names;
    panel.x_name_count = groups;
    panel.series = series;
    panel.series_count = (size_t)groups + 1;
    return kc_page_panel(self->report->page, "eigengene", self->number, &panel, error);
}

static kc_status draw_eigengene(panel_maker *self, kc_error *error)
{
    char axis[64];
    snprintf(axis, sizeof axis, "Eigengene of module %d", self->module + 1);
    snprintf(self->title, sizeof self->title, "Module %d: %s", self->module + 1,
             kc_report_r_and_q(self->found->r, self->found->log_q).text);
    return (self->trait.feature->codes ? by_group : against_number)(
        self, (kc_plot_panel){.title = self->title, .y_label = axis}, error);
}

static kc_status draw_genes(panel_maker *self, kc_error *error)
{
    static const kc_plot_style hub_styles[NAMED_HUBS] = {
        {KC_REPORT_RED, .marker = KC_MARKER_TRIANGLE},
        {KC_PLOT_INK, .marker = KC_MARKER_SQUARE},
        {0x882255, .marker = KC_MARKER_DIAMOND}};
    const kc_module_view *view = &self->report->view;
    const kc_feature *feature = self->trait.feature;
    const kc_stored_member *members = kc_stored_members(&view->modules, self->module);
    int32_t size = kc_stored_size(&view->modules, self->module), both;
    double *marks = self->values + self->samples, *columns;
    kc_plot_series series[1 + NAMED_HUBS];
    char membership[64];
    KC_CHECK(KC_ALLOCATE(columns, 2 * size, error));
    for (int32_t s = 0; s < self->samples; s++)
        marks[s] = !feature->codes ? feature->numbers[s]
                   : feature->codes[s] == feature->labels.count
                       ? NAN
                       : (double)(feature->codes[s] == self->trait.label);
    for (int32_t i = 0; i < size; i++) {
        const float *row = kc_matrix_row(&self->report->workflow->dataset.matrix, members[i].gene);
        for (int32_t s = 0; s < self->samples; s++)
            self->values[s] = row[view->by_name[s]];
        columns[i] = members[i].membership;
        columns[size + i] = kc_eigengene_correlate(self->values, marks, self->samples, &both);
        self->points[i] = (kc_canvas_point){columns[i], columns[size + i]};
        if (i < NAMED_HUBS)
            series[1 + i] = (kc_plot_series){kc_report_label_of(self->report, members[i].gene),
                                             hub_styles[i], &self->points[i], 1};
    }
    snprintf(self->title, sizeof self->title, "The genes of module %d: r = %s", self->module + 1,
             kc_report_r(kc_eigengene_correlate(columns, columns + size, size, &both)).text);
    free(columns);
    snprintf(membership, sizeof membership, "Membership in module %d", self->module + 1);
    snprintf(self->axis, sizeof self->axis, "r with %s", kc_trait_title(self->trait).text);
    size_t named = (size_t)KC_MIN(size, NAMED_HUBS);
    series[0] = (kc_plot_series){
        NULL, {0x7fb8d8, .marker = KC_MARKER_CIRCLE}, self->points + named, (size_t)size - named};
    kc_plot_panel panel = {self->title, membership, self->axis, .series = series,
                           .series_count = 1 + named};
    return kc_page_panel(self->report->page, "significance", self->number, &panel, error);
}

static kc_status draw_ties(kc_report *report, const tie *ties, int32_t count,
                           kc_status (*draw)(panel_maker *, kc_error *), kc_error *error)
{
    kc_status status;
    const kc_module_view *view = &report->view;
    panel_maker self = {report, .samples = view->eigengenes.samples};
    KC_TRY(
        KC_ALLOCATE(self.points, self.samples + view->modules.starts[view->modules.count], error));
    KC_TRY(KC_ALLOCATE(self.values, 2 * self.samples, error));
    kc_page_begin_figures(report->page, false);
    for (int32_t i = 0; i < count; i++) {
        self.number = (size_t)i + 1;
        self.module = ties[i].module;
        self.trait = view->associations.traits[ties[i].trait];
        self.found = kc_associations_at(&view->associations, self.module, ties[i].trait);
        self.eigengene = kc_profiles_row(&view->eigengenes, self.module);
        KC_TRY(draw(&self, error));
    }
    kc_page_end_figures(report->page);
cleanup:
    free(self.points);
    free(self.values);
    return status;
}

kc_status kc_section_traits(kc_report *report, kc_error *error)
{
    kc_page *page = report->page;
    tie ties[MOST_TIES];
    int32_t count = choose_ties(report, ties);
    kc_page_paragraph(page, "A module's eigengene sums up its genes in each sample.%s",
                      count || report->workflow->features.donors.are_unknown
                          ? ""
                          : " None goes with an annotation more than chance allows for.");
    KC_CHECK(kc_figure_heat_map(report, error));
    if (count == 0)
        return KC_OK;
    kc_page_heading(page, "The strongest ties");
    KC_CHECK(draw_ties(report, ties, count, draw_eigengene, error));
    bool has_boxes = false;
    for (int32_t i = 0; i < count; i++)
        has_boxes |= report->view.associations.traits[ties[i].trait].feature->codes != NULL;
    kc_page_caption(page, "Each point is a sample%s.%s",
                    report->view.eigengenes.samples > MOST_POINTS ? ", of an even selection" : "",
                    has_boxes
                        ? " A box spans the quartiles, with a line at the median; r is for the "
                          "label in orange against the rest."
                        : "");
    kc_page_heading(page, "Membership against gene significance");
    KC_CHECK(draw_ties(report, ties, KC_MIN(count, MOST_WITH_GENES), draw_genes, error));
    kc_page_caption(page, "Each point is a gene, and hubs are named. Those that go most with both "
                          "the eigengene and the annotation are the first to follow up; "
                          "modules/significance.tsv has them all.");
    return KC_OK;
}
