/* How many edges each test of conditions found. */
#include "workflow/report/sections.h"

#include "analysis/conditions/cond_test.h"
#include "core/wording.h"

enum { MOST_ROWS = 15 };

static void list_tests(kc_report *report, int32_t rows)
{
    const kc_highlights *found = &report->highlights;
    kc_page *page = report->page;
    kc_page_table(page, "Condition|>Edges|");
    for (int32_t place = 0; place < rows; place++) {
        kc_page_cell(page, "%s", kc_highlights_title(found, place).text);
        kc_page_count(page, found->totals[place].significant);
        kc_page_bar(page, (double)found->totals[place].significant,
                    (double)found->totals[0].significant, KC_REPORT_BLUE);
    }
    kc_page_end_table(page);
}

kc_status kc_section_conditions(kc_report *report, kc_error *error)
{
    const kc_highlights *found = &report->highlights;
    const kc_features *features = &report->workflow->features;
    kc_page *page = report->page;
    bool has_clusters = kc_network_has_mixtures(report->workflow->network.info), has_labels = false;
    int32_t tests = found->catalogue.count, rows = 0;
    (void)error;
    if (features->donors.are_unknown) {
        kc_page_paragraph(page, KC_DONORS_UNKNOWN);
        return KC_OK;
    }
    while (rows < tests && found->totals[rows].significant > 0)
        rows++;
    for (int32_t f = 0; f < features->count; f++)
        has_labels |= features->items[f].codes != NULL;
    kc_page_paragraph(page,
                      "An edge counts for a number if its correlation changes with it%s, at q "
                      "\u2264 %g. %s",
                      has_clusters ? ", and for a label if its cluster of samples is enriched in it"
                                   : "",
                      KC_COND_TEST_LEVEL,
                      rows ? "It may count for several."
                           : "None does: such a change takes many more samples to show than an "
                             "edge does.");
    if (rows > 0)
        list_tests(report, KC_MIN(rows, MOST_ROWS));
    if (rows > 0 && KC_MIN(rows, MOST_ROWS) < tests)
        kc_page_caption(page, "%d of the %s found edges; conditions.tsv has them all.", rows,
                        kc_wording_count(tests, "test").text);
    if (has_labels && !has_clusters)
        kc_page_caption(page, "The pairs were not split into clusters, so no edge is tied to a "
                              "label. --clusmethod gmm splits them.");
    return KC_OK;
}
