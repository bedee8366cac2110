/* The page's frame, and the sections that only list what the steps recorded. */
#include "config.h"

#include "workflow/report/report.h"

#include "core/units.h"
#include "workflow/report/sections.h"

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

static kc_status methods(kc_report *report, kc_error *error)
{
    const kc_workflow *workflow = report->workflow;
    kc_page *page = report->page;
    kc_page_markup(page, "<p>The network was built with kincc " PACKAGE_VERSION ".");
    for (int32_t i = 0; i < workflow->methods.count; i++)
        kc_page_element(page, "span", "%s", kc_names_get(&workflow->methods, i));
    kc_page_markup(page, "</p>");
    kc_page_element(page, "pre", "%s", workflow->settings.command);
    kc_page_caption(
        page,
        "The network's digest is %s. The same input, options and version give it on any machine.",
        workflow->network.info->digest);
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
    kc_page_end_table(report->page);
    (void)error;
    return KC_OK;
}

static const struct {
    const char *id, *title;
    kc_section *write;
    const char *step; /* without which it is left out; or NULL */
} sections[] = {
    {"picture", "The network", kc_section_picture, NULL},
    {"input", "Input", kc_section_input, NULL},
    {"steps", "Steps", steps, NULL},
    {"chance", "Real against shuffled", kc_section_chance, NULL},
    {"thresholds", "Thresholds", kc_section_thresholds, NULL},
    {"degrees", "Degrees", kc_section_degrees, NULL},
    {"conditions", "Edges by condition", kc_section_conditions, NULL},
    {"contrast", "Between two groups", kc_section_contrast, "contrast"},
    {"modules", "Modules", kc_section_modules, "modules"},
    {"candidates", "Candidate genes", kc_section_candidates, "propagate"},
    {"top-edges", "Top edges", kc_section_top_edges, NULL},
    {"methods", "Methods", methods, NULL},
    {"files", "Files", files, NULL},
};

static bool is_shown(const kc_workflow *workflow, size_t section)
{
    return !sections[section].step || json_object_get(workflow->facts, sections[section].step);
}

static void write_tile(kc_page *page, int64_t count, const char *label)
{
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

static void write_top(kc_report *report)
{
    const kc_workflow *workflow = report->workflow;
    const kc_network_info *info = workflow->network.info;
    kc_page *page = report->page;
    kc_page_element(page, "h1", "Co-expression network");
    kc_page_caption(page, "From %s",
                    strcmp(workflow->settings.input, "-") ? basename(workflow->settings.input)
                                                          : "standard input");
    kc_page_markup(page, "<div class=tiles>");
    write_tile(page, info->edges, "edges");
    write_tile(page, report->highlights.linked_genes, "genes with an edge");
    write_tile(page, info->genes.count, "genes scored");
    write_tile(page, info->samples.count, "samples");
    if (workflow->features.count)
        write_tile(page, kc_workflow_count(workflow, "cond-test", "significant"),
                   "condition edges");
    kc_page_markup(page, "</div>");
    if (info->edges == 0)
        explain_emptiness(report);
    kc_page_markup(page, "<nav>");
    for (size_t i = 0; i < KC_COUNT_OF(sections); i++)
        if (is_shown(workflow, i))
            fprintf(page->stream, "<a href=\"#%s\">%s</a>\n", sections[i].id, sections[i].title);
    kc_page_markup(page, "</nav>");
}

kc_status kc_report_write(kc_workflow *workflow, FILE *stream, kc_error *error)
{
    kc_status status;
    kc_page page = {.stream = stream};
    kc_report report = {.page = &page, .workflow = workflow};
    KC_TRY(kc_highlights_find(&report.highlights, workflow, error));
    kc_page_begin(&page, "kincc: co-expression network");
    write_top(&report);
    for (size_t i = 0; i < KC_COUNT_OF(sections); i++) {
        if (!is_shown(workflow, i))
            continue;
        fprintf(stream, "<section id=\"%s\">\n<h2>%s</h2>\n", sections[i].id, sections[i].title);
        KC_TRY(sections[i].write(&report, error));
        kc_page_markup(&page, "</section>");
    }
    KC_TRY(kc_page_end(&page, error));
cleanup:
    kc_highlights_free(&report.highlights);
    return status;
}
