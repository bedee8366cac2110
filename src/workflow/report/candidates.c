/* The genes that are closest to the seeds. */
#include "workflow/report/picture.h"

#include "core/wording.h"

enum { LISTED = 15, OTHER_GENES = 0xc4c4c4 };

static void list_candidates(kc_report *report, const json_t *candidates)
{
    kc_page *page = report->page;
    kc_page_table(page, ">Place|Gene|>Linked genes|>Score|");
    for (size_t i = 0; i < KC_MIN(json_array_size(candidates), LISTED); i++) {
        const json_t *row = json_array_get(candidates, i);
        kc_page_count(page, (int64_t)i + 1);
        kc_page_cell(
            page, "%s",
            kc_names_get(&report->workflow->network.info->genes, kc_report_gene(report, row, 0)));
        kc_page_count(page, json_integer_value(json_array_get(row, 2)));
        kc_page_number(page, "%#.3g", kc_report_number(row, 1));
        kc_page_bar(page, kc_report_number(row, 1),
                    kc_report_number(json_array_get(candidates, 0), 1), KC_REPORT_BLUE);
    }
    kc_page_end_table(page);
}

static kc_status plot_scores(kc_report *report, const json_t *candidates, kc_error *error)
{
    kc_canvas_point *points;
    size_t count = json_array_size(candidates);
    KC_CHECK(KC_ALLOCATE(points, 2 * count, error));
    for (size_t i = 0; i < count; i++) {
        const json_t *row = json_array_get(candidates, i);
        points[i] = (kc_canvas_point){(double)i + 1, kc_report_number(row, 1)};
        points[count + i] = (kc_canvas_point){kc_report_number(row, 2), points[i].y};
    }
    kc_plot_series series[] = {{NULL, kc_plot_group_style(0), points, count},
                               {NULL, kc_plot_group_style(0), points + count, count}};
    kc_plot_panel panels[] = {
        {"How the best scores fall", "Place", "Score", .whole_x = true, .series = &series[0],
         .series_count = 1},
        {"Score against degree", "Linked genes", "Score", .whole_x = true, .series = &series[1],
         .series_count = 1},
    };
    kc_status status = kc_page_panels(report->page, panels, KC_COUNT_OF(panels), error);
    kc_page_caption(report->page, "A sharp fall marks the end of the seeds' neighbourhood. A gene "
                                  "with few links can owe its score to a single seed.");
    free(points);
    return status;
}

static kc_status draw_network(kc_report *report, const json_t *seeds, const json_t *candidates,
                              kc_error *error)
{
    size_t listed = KC_MIN(json_array_size(candidates), LISTED);
    uint32_t *colours = kc_report_colours(report, OTHER_GENES, error);
    if (!colours)
        return KC_FAILED;
    for (size_t i = 0; i < json_array_size(seeds); i++)
        colours[kc_report_gene(report, seeds, i)] = KC_REPORT_RED;
    for (size_t i = 0; i < listed; i++)
        colours[kc_report_gene(report, json_array_get(candidates, i), 0)] = KC_REPORT_BLUE;
    kc_page_paragraph(report->page, "Where they are among the genes drawn, seeds are orange and "
                                    "the table's candidates are blue.");
    kc_status status = kc_report_picture(report, colours, error);
    free(colours);
    return status;
}

kc_status kc_section_candidates(kc_report *report, kc_error *error)
{
    const json_t *seeds = kc_workflow_fact(report->workflow, "propagate", "seeds");
    const json_t *candidates = kc_workflow_fact(report->workflow, "propagate", "candidates");
    kc_page_paragraph(report->page, "A score was spread along the edges from %s. %s",
                      kc_wording_count((int64_t)json_array_size(seeds), "seed").text,
                      json_array_size(candidates) ? "These other genes received the most."
                                                  : "It reached no other gene.");
    if (json_array_size(candidates) == 0)
        return KC_OK;
    list_candidates(report, candidates);
    KC_CHECK(plot_scores(report, candidates, error));
    return draw_network(report, seeds, candidates, error);
}
