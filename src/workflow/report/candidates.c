/* The genes that are closest to the seeds. */
#include "workflow/report/sections.h"

#include "core/stats/elementary.h"
#include "core/units.h"
#include "workflow/report/numbers.h"

enum { GENE, SCORE, DEGREE, Q }; /* in a candidate's row of facts */
enum { LISTED = 15, NAMED = 5 };

static void list_candidates(kc_report *report, const json_t *candidates, bool has_q)
{
    const kc_gene_info *info = &report->workflow->dataset.gene_info;
    bool has_descriptions = kc_gene_info_has(info, KC_GENE_DESCRIPTION);
    kc_page *page = report->page;
    char headings[64];
    snprintf(headings, sizeof headings, ">Place|Gene|>Score%s|>Linked genes%s", has_q ? "|>q" : "",
             has_descriptions ? "|Description" : "");
    kc_page_table(page, headings);
    for (size_t i = 0; i < KC_MIN(json_array_size(candidates), LISTED); i++) {
        const json_t *row = json_array_get(candidates, i);
        const char *gene =
            kc_names_get(&report->workflow->network.info->genes, kc_report_gene(report, row, GENE));
        kc_page_count(page, (int64_t)i + 1);
        kc_page_cell(page, "%s", kc_report_label(report, gene));

        kc_page_number(page, "%#.3g", kc_report_number(row, SCORE));
        if (has_q)
            kc_page_number(page, "%s", kc_report_q(kc_stats_log(kc_report_number(row, Q))).text);
        kc_page_count(page, json_integer_value(json_array_get(row, DEGREE)));
        if (has_descriptions)
            kc_page_cell(page, "%s", kc_gene_info_description(info, gene));
    }
    kc_page_end_table(page);
}

static kc_status plot_scores(kc_report *report, const json_t *candidates, bool has_q,
                             kc_error *error)
{
    kc_canvas_point *points;
    kc_plot_note notes[NAMED];
    size_t count = json_array_size(candidates);
    KC_CHECK(KC_ALLOCATE(points, 2 * count, error));
    kc_plot_series series[] = {{NULL, kc_plot_group_style(0), points, 0},
                               {NULL, kc_plot_group_style(1), points + count, 0}};
    for (size_t i = 0; i < count; i++) {
        const json_t *row = json_array_get(candidates, i);
        kc_canvas_point at = {(double)i + 1, kc_report_number(row, SCORE)};
        size_t kind = kc_report_number(row, Q) <= KC_MODULE_LEVEL;
        points[kind * count + series[kind].count++] = at;
        series[kind].label = !has_q ? NULL : kind ? "q \u2264 0.05" : "Others";
        if (i < NAMED)
            notes[i] =
                (kc_plot_note){at, kc_report_label_of(report, kc_report_gene(report, row, GENE))};
    }
    kc_plot_panel panel = {"How the best scores fall",
                           "Place",
                           "Score",
                           .whole_x = true,
                           .series = series,
                           .series_count = 2,
                           .notes = notes,
                           .note_count = KC_MIN(count, NAMED)};
    kc_status status = kc_page_panels(report->page, "candidates", &panel, 1, error);
    kc_page_caption(report->page, "A sharp fall marks the end of the seeds' neighbourhood. A gene "
                                  "with few links can owe its score to a single seed, which its q "
                                  "allows for.");
    free(points);
    return status;
}

kc_status kc_section_candidates(kc_report *report, kc_error *error)
{
    const json_t *seeds = kc_workflow_fact(report->workflow, "propagate", "seeds");
    const json_t *candidates = kc_workflow_fact(report->workflow, "propagate", "candidates");
    int64_t significant = kc_workflow_count(report->workflow, "propagate", "significant");
    bool has_q = !isnan(kc_report_number(json_array_get(candidates, 0), Q));
    char chance[256] = "";
    if (has_q)
        snprintf(chance, sizeof chance,
                 " Scoring higher than with random seeds of like degree, at q \u2264 %g: %s.",
                 KC_MODULE_LEVEL,
                 significant ? kc_wording_count(significant, "gene").text : "none");
    kc_page_paragraph(report->page, "A score was spread along the edges from %s. %s%s",
                      kc_wording_count((int64_t)json_array_size(seeds), "seed").text,
                      json_array_size(candidates) ? "These other genes received the most."
                                                  : "It reached no other gene.",
                      chance);
    if (json_array_size(candidates) == 0)
        return KC_OK;
    list_candidates(report, candidates, has_q);
    return plot_scores(report, candidates, has_q, error);
}
