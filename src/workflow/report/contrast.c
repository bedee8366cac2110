/* The links that differ between groups of samples. */
#include "workflow/report/sections.h"

#include "analysis/contrast/contrast.h"
#include "analysis/inspect/scatter.h"
#include "core/json.h"
#include "core/units.h"
#include "workflow/report/numbers.h"

#include <string.h>

enum { BIN_COUNT = KC_CONTRAST_BINS * KC_CONTRAST_BINS };

/* A zeroed one may be released. */
typedef struct {
    kc_canvas_point *points; /* BIN_COUNT for each kind of change */
    kc_plot_series series[1 + KC_LINK_CHANGES];
    char legends[KC_LINK_CHANGES][64], axes[2][256], titles[KC_CONTRAST_BEST][320];
    kc_scatter scatters[KC_CONTRAST_BEST];
    char *marks; /* each sample's group, from 1 */
} pictures;

static const json_t *fact(const kc_report *report, const char *name)
{
    return kc_workflow_fact(report->workflow, "contrast", name);
}

static int64_t count_at(const json_t *list, size_t index)
{
    return json_integer_value(json_array_get(list, index));
}

typedef struct {
    char text[208];
} group_name;

/* With its column, as a label such as 72 says little. */
static group_name name_of(const kc_report *report, size_t group)
{
    const char *column = json_string_value(fact(report, "column"));
    group_name name;
    bool is_rest = group == 0 && json_array_size(fact(report, "against_rest")) > 0;
    snprintf(name.text, sizeof name.text, "%.100s%s%.100s", column && !is_rest ? column : "",
             is_rest ? "" : " = ", kc_report_text(fact(report, "labels"), group));
    return name;
}

static double middle_of(int64_t bin)
{
    return (2.0 * (double)bin + 1) / KC_CONTRAST_BINS - 1;
}

static kc_status draw_changes(const kc_report *report, pictures *made, kc_plot_panel *panel,
                              kc_error *error)
{
    static const kc_canvas_point unchanged[] = {{-1, -1}, {1, 1}};
    const json_t *bins = fact(report, "bins");
    KC_CHECK(KC_ALLOCATE(made->points, KC_LINK_CHANGES * BIN_COUNT, error));
    made->series[0] =
        (kc_plot_series){"No change", kc_report_line(KC_PLOT_GREY, KC_LINE_DASHED), unchanged, 2};
    for (size_t change = 0; change < KC_LINK_CHANGES; change++) {
        kc_canvas_point *points = made->points + change * BIN_COUNT;
        size_t count = 0;
        for (size_t i = 0; i < KC_MIN(json_array_size(bins), BIN_COUNT); i++) {
            const json_t *bin = json_array_get(bins, i);
            if (count_at(bin, 2) >> change & 1)
                points[count++] =
                    (kc_canvas_point){middle_of(count_at(bin, 0)), middle_of(count_at(bin, 1))};
        }
        snprintf(made->legends[change], sizeof made->legends[change], "%s %s",
                 kc_units_count(count_at(fact(report, "changes"), change)).text,
                 kc_link_change_names[change]);
        made->series[1 + change] = (kc_plot_series){
            count ? made->legends[change] : NULL, kc_plot_group_style((int)change), points, count};
    }
    for (size_t group = 0; group < 2; group++)
        snprintf(made->axes[group], sizeof made->axes[group], "r in %s",
                 name_of(report, group).text);
    *panel = (kc_plot_panel){"The links that changed", made->axes[0], made->axes[1],
                             .series = made->series, .series_count = KC_COUNT_OF(made->series)};
    return KC_OK;
}

static kc_status mark_groups(const kc_report *report, pictures *made, kc_error *error)
{
    const kc_dataset *dataset = &report->workflow->dataset;
    const char *name = json_string_value(fact(report, "column"));
    const kc_annotation *column;
    KC_CHECK(kc_annotations_find(&dataset->annotations, name ? name : "", &column, error));
    KC_CHECK(KC_ALLOCATE(made->marks, dataset->matrix.samples.count, error));
    for (int32_t sample = 0; sample < dataset->matrix.samples.count; sample++) {
        const char *label = kc_annotation_text(column, sample);
        made->marks[sample] = (char)(label && json_array_size(fact(report, "against_rest")) > 0);
        for (size_t group = 0; label && group < 2; group++)
            if (strcmp(label, kc_report_text(fact(report, "labels"), group)) == 0)
                made->marks[sample] = (char)(1 + group);
    }
    return KC_OK;
}

static kc_status draw_link(const kc_report *report, pictures *made, size_t index,
                           kc_plot_panel *panel, kc_error *error)
{
    const json_t *link = json_array_get(fact(report, "best"), index);
    const kc_network_reader *reader = report->workflow->network.reader;
    kc_scatter *scatter = &made->scatters[index];
    *scatter = (kc_scatter){.matrix = &report->workflow->dataset.matrix,
                            .x_gene = kc_network_reader_find_gene(reader, kc_report_text(link, 0)),
                            .y_gene = kc_network_reader_find_gene(reader, kc_report_text(link, 1))};
    if (scatter->x_gene < 0 || scatter->y_gene < 0)
        return kc_fail(error, "steps/contrast.json names an unknown gene; remove it and run again");
    for (int group = 0; group < 2; group++)
        KC_CHECK(kc_scatter_add(scatter, made->marks, 1 + group,
                                kc_plot_group_style(KC_LINK_CHANGES + group),
                                name_of(report, (size_t)group).text, error));
    snprintf(made->titles[index], sizeof made->titles[index], "r goes from %s to %s",
             kc_report_r(kc_report_number(link, 2)).text,
             kc_report_r(kc_report_number(link, 3)).text);
    *panel = kc_report_scatter(report, scatter, made->titles[index]);
    return KC_OK;
}

static kc_status show_pictures(kc_report *report, kc_error *error)
{
    kc_status status;
    pictures made = {0};
    kc_plot_panel panels[1 + KC_CONTRAST_BEST];
    size_t links = KC_MIN(json_array_size(fact(report, "best")), KC_CONTRAST_BEST);
    KC_TRY(draw_changes(report, &made, panels, error));
    KC_TRY(mark_groups(report, &made, error));
    for (size_t i = 0; i < links; i++)
        KC_TRY(draw_link(report, &made, i, &panels[1 + i], error));
    KC_TRY(kc_page_panels(report->page, "contrast", panels, 1 + links, error));
    kc_page_caption(report->page,
                    "In the first picture, one mark stands for all links within 0.02 "
                    "of it. The others show the samples of the links with the least p.");
cleanup:
    for (size_t i = 0; i < links; i++)
        kc_scatter_free(&made.scatters[i]);
    free(made.points);
    free(made.marks);
    return status;
}

static void list_genes(kc_report *report)
{
    const json_t *genes = fact(report, "genes");
    kc_page *page = report->page;
    kc_page_heading(page, "The most rewired genes");
    const json_t *changes = fact(report, "changes");
    char headings[64];
    snprintf(headings, sizeof headings, "Gene%s%s%s|>Rewiring|",
             count_at(changes, KC_LINK_GAINED) ? "|>Gained" : "",
             count_at(changes, KC_LINK_LOST) ? "|>Lost" : "",
             count_at(changes, KC_LINK_REVERSED) ? "|>Reversed" : "");
    kc_page_table(page, headings);
    for (size_t i = 0; i < json_array_size(genes); i++) {
        const json_t *gene = json_array_get(genes, i);
        kc_page_cell(page, "%s", kc_report_label(report, kc_report_text(gene, 0)));
        for (size_t change = 0; change < KC_LINK_CHANGES; change++)
            if (count_at(changes, change) > 0)
                kc_page_count(page, count_at(gene, 2 + change));
        kc_page_number(page, "%.1f", kc_report_number(gene, 1));
        kc_page_bar(page, kc_report_number(gene, 1), kc_report_number(json_array_get(genes, 0), 1),
                    KC_REPORT_BLUE);
    }
    kc_page_end_table(page);
    kc_page_caption(page, "Rewiring is the sum of the changes in r over a gene's changed links.");
}

static void list_labels(kc_report *report, const json_t *labels)
{
    kc_page *page = report->page;
    kc_page_paragraph(
        page, "Each label of %s was compared with the rest.",
        kc_json_get_text(json_object_get(report->workflow->facts, "contrast"), "column"));
    if (json_integer_value(fact(report, "changed")) == 0)
        return;
    kc_page_table(page, "Label|>Samples|>Links gained|>Lost|>Reversed");
    for (size_t i = 0; i < json_array_size(labels); i++) {
        const json_t *row = json_array_get(labels, i);
        if (count_at(row, 2) + count_at(row, 3) + count_at(row, 4) == 0)
            continue;
        kc_page_cell(page, "%s", kc_report_text(row, 0));
        for (size_t column = 1; column < 2 + KC_LINK_CHANGES; column++)
            kc_page_count(page, count_at(row, column));
    }
    kc_page_end_table(page);
    kc_page_caption(page, "A label that is not listed changed no link. What follows is of the one "
                          "that changed most.");
}

kc_status kc_section_contrast(kc_report *report, kc_error *error)
{
    const json_t *sizes = fact(report, "sizes");
    int64_t changed = json_integer_value(fact(report, "changed"));
    if (report->workflow->features.donors.are_unknown)
        kc_page_warning(report->page, "The links below are those that would count if the cells "
                                      "were independent. --donor COLUMN tests across donors.");
    if (json_array_size(fact(report, "against_rest")) > 1) {
        list_labels(report, fact(report, "against_rest"));
        if (changed == 0) {
            kc_page_paragraph(report->page, "No link changed more than chance allows for.");
            return KC_OK;
        }
    }
    kc_page_paragraph(report->page,
                      "From %s (%s samples) to %s (%s), %s of all pairs of genes changed their "
                      "correlation at q \u2264 %g%s. This does not depend on the network's edges.",
                      name_of(report, 0).text, kc_units_count(count_at(sizes, 0)).text,
                      name_of(report, 1).text, kc_units_count(count_at(sizes, 1)).text,
                      changed ? kc_units_count(changed).text : "none",
                      json_number_value(fact(report, "max_q")),
                      report->workflow->features.donors.are_unknown
                          ? ", were the cells independent. They are not, so that only picks the "
                            "clearest changes; for a test, give --donor"
                          : "");
    if (changed == 0) {
        kc_page_caption(report->page,
                        "Among so many pairs, only a large change in large groups can show.");
        return KC_OK;
    }
    KC_CHECK(show_pictures(report, error));
    list_genes(report);
    return KC_OK;
}
