/* The page's frame, and the sections that only list what the steps recorded. */
#include "config.h"

#include "core/units.h"
#include "workflow/steps.h"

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

/* The command line, quoted so that a shell reads it back. */
static kc_status quote_command(const kc_arguments *arguments, kc_bytes *command, kc_error *error)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789%+,-./:=@_";
    KC_CHECK(kc_bytes_append(command, "kincc", 5, error));
    for (int i = 1; i < arguments->argc; i++) {
        const char *word = arguments->argv[i];
        bool is_plain = *word && !word[strspn(word, plain)];
        KC_CHECK(kc_bytes_append(command, " '", 2 - is_plain, error));
        for (; *word; word++)
            KC_CHECK(kc_bytes_append(command, *word == '\'' ? "'\\''" : word, *word == '\'' ? 4 : 1,
                                     error));
        KC_CHECK(kc_bytes_append(command, "'", !is_plain, error));
    }
    return kc_bytes_append(command, "", 1, error);
}

static kc_status print_command(kc_page *page, const kc_arguments *arguments, kc_error *error)
{
    kc_bytes command = {0};
    kc_status status = quote_command(arguments, &command, error);
    if (status == KC_OK)
        kc_page_element(page, "pre", "%s", (const char *)command.data);
    kc_bytes_free(&command);
    return status;
}

static kc_status methods(kc_report *report, kc_error *error)
{
    const kc_workflow *workflow = report->workflow;
    kc_page *page = report->page;
    kc_page_markup(page, "<p>The network was built with kincc " PACKAGE_VERSION ".");
    for (int32_t i = 0; i < workflow->methods.count; i++)
        kc_page_element(page, "span", "%s", kc_names_get(&workflow->methods, i));
    kc_page_markup(page, "</p>");
    KC_CHECK(print_command(page, workflow->arguments, error));
    kc_page_caption(
        page,
        "The network's digest is %s. The same input, options and version give it on any machine.",
        workflow->network.info->digest);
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

static const kc_report_section own_sections[] = {
    {"picture", "The network", kc_section_picture, 10},
    {"input", "Input", kc_section_input, 20},
    {"steps", "Steps", steps, 30},
    {"degrees", "Degrees", kc_section_degrees, 60},
    {"top-edges", "Top edges", kc_section_top_edges, 110},
    {"methods", "Methods", methods, 120},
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

/* The report's own, and those of the steps that were taken. */
static section_list list_sections(const kc_workflow *workflow)
{
    section_list list = {.count = KC_COUNT_OF(own_sections)};
    memcpy(list.items, own_sections, sizeof own_sections);
    for (int i = 0; i < KC_NETWORK_STEP_COUNT; i++)
        if (kc_steps[i]->section.write && json_object_get(workflow->facts, kc_steps[i]->name))
            list.items[list.count++] = kc_steps[i]->section;
    qsort(list.items, list.count, sizeof *list.items, compare_places);
    return list;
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

static void write_top(kc_report *report, const section_list *sections)
{
    const kc_workflow *workflow = report->workflow;
    const kc_network_info *info = workflow->network.info;
    kc_page *page = report->page;
    kc_page_element(page, "h1", "Co-expression network");
    kc_page_caption(page, "From %s",
                    strcmp(workflow->settings->input, "-") ? basename(workflow->settings->input)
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
    for (size_t i = 0; i < sections->count; i++)
        fprintf(page->stream, "<a href=\"#%s\">%s</a>\n", sections->items[i].id,
                sections->items[i].title);
    kc_page_markup(page, "</nav>");
}

static kc_status write_report(kc_step_call *call, kc_error *error)
{
    kc_status status;
    kc_page page = {.stream = call->files->stream};
    kc_report report = {.page = &page, .workflow = call->workflow};
    section_list sections = list_sections(call->workflow);
    KC_TRY(kc_highlights_find(&report.highlights, call->workflow, error));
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
    return status;
}

const kc_step kc_report_step = {
    .name = "report",
    .traits = KC_READS_NETWORK | KC_READS_RESULTS,
    .files = {{"report.html", "the report", NULL}},
    .run = write_report,
};
