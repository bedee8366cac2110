/* The page's frame, and the sections that only list what the steps recorded. */
#include "core/units.h"
#include "workflow/steps.h"
#include "workflow/steps/second_cohort.h"

#include <string.h>

static kc_status steps(kc_report *report, kc_error *error)
{
    const kc_workflow *workflow = report->workflow;
    kc_page *page = report->page;
    double pairs = (double)kc_pair_count(workflow->network.info->genes.count);
    double most = kc_report_number(json_array_get(workflow->stages, 0), 1);
    kc_page_paragraph(page, "Of %s pairs of genes, each step kept these edges.%s",
                      kc_units_count((int64_t)pairs).text,
                      kc_network_has_mixtures(workflow->network.info)
                          ? " A pair can have an edge for each of its clusters."
                          : "");
    kc_page_table(page, "Step|>Edges|");
    for (size_t i = 0; i < json_array_size(workflow->stages); i++) {
        const json_t *stage = json_array_get(workflow->stages, i);
        kc_page_cell(page, "%s", kc_report_text(stage, 0));
        kc_page_count(page, json_integer_value(json_array_get(stage, 1)));
        kc_page_bar(page, kc_report_number(stage, 1), most, KC_REPORT_BLUE);
    }
    kc_page_end_table(page);
    kc_page_heading(page, "Choices, and how to change them");
    kc_page_markup(page, "<ul>");
    for (int32_t i = 0; i < workflow->choices.count; i++)
        kc_page_element(page, "li", "%s", kc_names_get(&workflow->choices, i));
    kc_page_markup(page, "</ul>");
    (void)error;
    return KC_OK;
}

static kc_status files(kc_report *report, kc_error *error)
{
    kc_page_table(report->page, "Beside this report|Content");
    for (size_t i = 0; i < json_array_size(report->workflow->files); i++)
        for (size_t column = 0; column < 2; column++)
            kc_page_cell(report->page, "%s",
                         kc_report_text(json_array_get(report->workflow->files, i), column));
    kc_page_cell(report->page, KC_FIGURES_FOLDER "/");
    kc_page_cell(report->page, "each figure of this report, as SVG and PDF, one column wide");
    kc_page_end_table(report->page);
    (void)error;
    return KC_OK;
}

static const kc_report_section own_sections[] = {
    {"traits", "Modules and annotations", kc_section_traits, 12},
    {"top-edges", "Top edges", kc_section_top_edges, 24},
    {"input", "Input", kc_section_input, 30},
    {"steps", "Steps", steps, 35},
    {"degrees", "Degrees", kc_section_degrees, 60},
    {"methods", "Methods", kc_section_methods, 120},
    {"files", "Files", files, 130},
};

typedef struct {
    size_t count;
    kc_report_section items[KC_COUNT_OF(own_sections) + KC_NETWORK_STEP_COUNT];
} section_list;

static int compare_places(const void *a, const void *b)
{
    return ((const kc_report_section *)a)->place - ((const kc_report_section *)b)->place;
}

static bool has_content(const kc_report *report, kc_section *section)
{
    if (section == kc_section_traits)
        return report->view.associations.trait_count > 0;
    bool needs_edges = section == kc_section_modules || section == kc_section_preservation ||
                       section == kc_section_conditions || section == kc_section_top_edges ||
                       section == kc_section_degrees;
    return section && (!needs_edges || report->workflow->network.info->edges > 0);
}

/* The report's own, and those of the steps that were taken. */
static section_list list_sections(const kc_report *report)
{
    section_list list = {0};
    for (size_t i = 0; i < KC_COUNT_OF(own_sections); i++)
        if (has_content(report, own_sections[i].write))
            list.items[list.count++] = own_sections[i];
    for (int i = 0; i < KC_NETWORK_STEP_COUNT; i++)
        if (has_content(report, kc_steps[i]->section.write) &&
            json_object_get(report->workflow->facts, kc_steps[i]->name))
            list.items[list.count++] = kc_steps[i]->section;
    qsort(list.items, list.count, sizeof *list.items, compare_places);
    return list;
}

static void write_tile(kc_page *page, int64_t count, const char *label)
{
    if (count == 0)
        return;
    kc_page_markup(page, "<div>");
    kc_page_element(page, "b", "%s", kc_units_count(count).text);
    kc_page_element(page, "span", "%s", label);
    kc_page_markup(page, "</div>");
}

static void explain_emptiness(kc_report *report)
{
    const kc_workflow *workflow = report->workflow;
    const char *cause = "A later filter dropped them all; see Steps.";
    if (kc_report_number(json_array_get(workflow->stages, 0), 1) == 0)
        cause = "No pair reached the least |r|. Check the input below, or lower --mincorr or "
                "--minsamp.";
    else if (kc_report_number(json_array_get(workflow->stages, 1), 1) == 0)
        cause = "The correlations are no stronger than those of shuffled genes. More samples would "
                "help, as would fewer genes (--top-variance).";
    kc_page_warning(report->page, "The network has no edges. %s", cause);
}

static void write_top(kc_report *report, const section_list *sections)
{
    const kc_workflow *workflow = report->workflow;
    const kc_network_info *info = workflow->network.info;
    kc_page *page = report->page;
    kc_page_element(page, "h1", "Co-expression network");
    kc_page_caption(page, "From %s", kc_workflow_file_name(workflow->settings->input));
    kc_page_markup(page, "<div class=tiles>");
    write_tile(page, report->view.modules.count,
               report->view.modules.count > 1 ? "modules" : "module");
    write_tile(page, kc_workflow_count(workflow, "modules", "placed"), "genes in modules");
    write_tile(page, info->genes.count, "genes scored");
    write_tile(page, info->samples.count, "samples");
    write_tile(page, info->edges, info->edges > 1 ? "edges" : "edge");
    write_tile(page, kc_workflow_count(workflow, "cond-test", "significant"), "condition edges");
    kc_page_markup(page, "</div>");
    if (info->edges == 0)
        explain_emptiness(report);
    kc_page_markup(page, "<nav>");
    for (size_t i = 0; i < sections->count; i++)
        fprintf(page->stream, "<a href=\"#%s\">%s</a>\n", sections->items[i].id,
                sections->items[i].title);
    kc_page_markup(page, "</nav>");
}

static kc_status write_report(kc_step_call *call, kc_error *error)
{
    kc_status status;
    kc_page page = {call->files->stream, call->workflow->settings->output,
                    .figures = call->figures};
    kc_report report = {.page = &page, .workflow = call->workflow};
    KC_TRY(kc_highlights_find(&report.highlights, call->workflow, error));
    KC_TRY(kc_module_view_read(&report.view, call->workflow, error));
    /* For kincc preserve. */
    KC_TRY(kc_workflow_set_fact(call->facts, "preparation",
                                kc_second_cohort_flags(call->workflow->arguments), error));
    section_list sections = list_sections(&report);
    kc_page_begin(&page, "kincc: co-expression network");
    write_top(&report, &sections);
    for (const kc_report_section *each = sections.items; each < sections.items + sections.count;
         each++) {
        fprintf(page.stream, "<section id=\"%s\">\n<h2>%s</h2>\n", each->id, each->title);
        KC_TRY(each->write(&report, error));
        kc_page_markup(&page, "</section>");
    }
    KC_TRY(kc_page_end(&page, error));
cleanup:
    kc_highlights_free(&report.highlights);
    kc_module_view_free(&report.view);
    return status;
}

const kc_step kc_report_step = {
    .name = "report",
    .traits = KC_READS_NETWORK | KC_READS_GENE_INFO | KC_READS_RESULTS,
    .files = {{"report.html", "the report", NULL}},
    .run = write_report,
};
