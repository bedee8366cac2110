/* How many edges each test of conditions found. */
#include "workflow/report/sections.h"

#include "analysis/conditions/cond_test.h"

enum { MOST_ROWS = 30 };

kc_status kc_section_conditions(kc_report *report, kc_error *error)
{
    const kc_highlights *found = &report->highlights;
    kc_page *page = report->page;
    bool has_labels = false;
    (void)error;
    if (found->catalogue.count == 0 || found->linked_genes == 0) {
        kc_page_paragraph(
            page, "%s",
            found->catalogue.count
                ? "There are no edges to test."
                : "There are no sample annotations to test. Give a table of them with --amx.");
        return KC_OK;
    }
    kc_page_paragraph(
        page,
        "An edge counts for a label if its cluster of samples is enriched in it, and for a number "
        "if its correlation changes with it, at q \u2264 %g. It may count for several.",
        KC_COND_TEST_LEVEL);
    for (int32_t t = 0; t < found->catalogue.count; t++)
        has_labels |= found->catalogue.tests[t].label != NULL;
    if (has_labels && !kc_network_has_mixtures(report->workflow->network.info))
        kc_page_warning(page, "The pairs were not split into clusters, so no label can be "
                              "enriched. --clusmethod gmm splits them.");
    kc_page_table(page, "Condition|Kind|>Edges||>Not testable");
    for (int32_t place = 0; place < KC_MIN(found->catalogue.count, MOST_ROWS); place++) {
        kc_page_cell(page, "%s", kc_highlights_title(found, place).text);
        kc_page_cell(page, "%s", kc_highlights_test(found, place)->label ? "label" : "number");
        kc_page_count(page, found->totals[place].significant);
        kc_page_bar(page, (double)found->totals[place].significant,
                    (double)found->totals[0].significant,
                    place < found->leading ? kc_plot_group_style(place).colour : KC_PLOT_GREY);
        kc_page_count(page, found->totals[place].untested);
    }
    kc_page_end_table(page);
    if (found->catalogue.count > MOST_ROWS)
        kc_page_caption(page, "These are the first %d of %d tests; conditions.tsv has them all.",
                        MOST_ROWS, found->catalogue.count);
    return KC_OK;
}
