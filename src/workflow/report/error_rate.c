/* Real scores against those of shuffled genes. */
#include "workflow/report/sections.h"

#include "core/wording.h"

#include <string.h>

enum { REAL, KEPT, BY_CHANCE, KINDS };
enum { MOST_POINTS = 64 };

typedef struct {
    kc_canvas_point points[KINDS][MOST_POINTS];
    kc_plot_series series[KINDS];
    double totals[KINDS];
} comparison;

static void add_counts(comparison *chart, size_t index, double x, const json_t *counts)
{
    const kc_plot_series looks[KINDS] = {
        {"Real", {KC_PLOT_GREY, KC_MARKER_CIRCLE, KC_LINE_SOLID, true}, NULL, 0},
        {"Real, and kept", {KC_REPORT_BLUE, KC_MARKER_CIRCLE, KC_LINE_SOLID, false}, NULL, 0},
        {"Shuffled, for as many pairs",
         {KC_REPORT_RED, KC_MARKER_TRIANGLE, KC_LINE_DASHED, false},
         NULL,
         0}};
    for (size_t kind = 0; kind < KINDS && index < MOST_POINTS; kind++) {
        chart->points[kind][index] = (kc_canvas_point){x, log10(kc_report_number(counts, kind))};
        chart->totals[kind] += kc_report_number(counts, kind);
        chart->series[kind] =
            (kc_plot_series){looks[kind].label, looks[kind].style, chart->points[kind], index + 1};
    }
}

typedef struct {
    kc_canvas_point real[MOST_POINTS], shuffled[MOST_POINTS], bounds[5];
    kc_plot_series series[3];
    char title[128];
} spread;

static void fill_spread(const kc_workflow *workflow, spread *chart)
{
    const json_t *real = kc_workflow_fact(workflow, "fdr", "real_spread"),
                 *shuffled = kc_workflow_fact(workflow, "fdr", "shuffled_spread");
    size_t bins = KC_MIN(json_array_size(real), MOST_POINTS);
    double top = 1, least = workflow->params.mincorr;
    for (size_t bin = 0; bin < bins; bin++) {
        double r = (2.0 * (double)bin + 1) / (double)bins - 1;
        chart->real[bin] = (kc_canvas_point){r, kc_report_number(real, bin)};
        chart->shuffled[bin] = (kc_canvas_point){r, kc_report_number(shuffled, bin)};
        top = fmax(top, fmax(chart->real[bin].y, chart->shuffled[bin].y));
    }
    const kc_canvas_point bounds[] = {
        {-least, 0}, {-least, top}, {NAN, NAN}, {least, 0}, {least, top}};
    memcpy(chart->bounds, bounds, sizeof bounds);
    chart->series[0] =
        (kc_plot_series){"Real", kc_report_line(KC_REPORT_BLUE, KC_LINE_SOLID), chart->real, bins};
    chart->series[1] = (kc_plot_series){"Shuffled", kc_report_line(KC_REPORT_RED, KC_LINE_DASHED),
                                        chart->shuffled, bins};
    chart->series[2] =
        (kc_plot_series){"The least |r| of an edge", kc_report_line(0xb0b0b0, KC_LINE_SOLID),
                         chart->bounds, KC_COUNT_OF(bounds)};
    snprintf(chart->title, sizeof chart->title, "Every r, in a sample of %s",
             kc_wording_count(kc_workflow_count(workflow, "fdr", "spread_pairs"), "pair").text);
}

/* Looks at the strengths at which every edge was kept. */
static bool chance_beats_the_test(const kc_workflow *workflow, const json_t *by_r)
{
    double kept = 0, by_chance = 0;
    double each = (double)kc_pair_count(workflow->network.info->genes.count) /
                  (double)kc_workflow_count(workflow, "fdr", "shuffled_pairs");
    for (size_t i = json_array_size(by_r); i-- > 0;) {
        const json_t *counts = json_array_get(by_r, i);
        if (kc_report_number(counts, KEPT) < kc_report_number(counts, REAL))
            break;
        kept += kc_report_number(counts, KEPT);
        by_chance += kc_report_number(counts, BY_CHANCE);
    }
    return kept > 0 &&
           by_chance > 5 * fmax(each, 1) +
                           2 * json_number_value(kc_workflow_fact(workflow, "fdr", "max_q")) * kept;
}

static void state_the_cut(kc_report *report)
{
    const json_t *at_cut = kc_workflow_fact(report->workflow, "fdr", "at_cut");
    double max_q = json_number_value(kc_workflow_fact(report->workflow, "fdr", "max_q"));
    double kept = kc_report_number(at_cut, 0), by_chance = kc_report_number(at_cut, 1);
    if (!(kept > 0))
        return;
    char cut[64] = "No cut was applied, which left", chance[160] = "No shuffled pair was as strong";
    if (max_q < 1)
        snprintf(cut, sizeof cut, "The cut at q \u2264 %g kept", max_q);
    if (by_chance > 0)
        snprintf(chance, sizeof chance, "Chance alone would give about %s as strong, or %.1f%%",
                 kc_wording_count(llround(by_chance), "edge").text, 100 * by_chance / kept);
    kc_page_paragraph(report->page, "%s %s, with |r| of %.2f or more. %s.", cut,
                      kc_wording_count(llround(kept), "edge").text,
                      floor(100 * kc_report_number(at_cut, 2) + 1e-9) / 100, chance);
}

kc_status kc_section_chance(kc_report *report, kc_error *error)
{
    const kc_workflow *workflow = report->workflow;
    const json_t *by_r = kc_workflow_fact(workflow, "fdr", "by_r"),
                 *by_size = kc_workflow_fact(workflow, "fdr", "by_size");
    comparison strength = {0}, size = {0};
    for (size_t i = 0; i < json_array_size(by_r); i++)
        add_counts(&strength, i, ((double)i + 0.5) / (double)json_array_size(by_r),
                   json_array_get(by_r, i));
    for (size_t i = 0; i < json_array_size(by_size); i++) {
        const json_t *band = json_array_get(by_size, i);
        add_counts(&size, i, (kc_report_number(band, 0) + kc_report_number(band, 1)) / 2,
                   json_array_get(band, 2));
    }
    bool by_shuffles = json_is_true(kc_workflow_fact(workflow, "fdr", "by_shuffles"));
    kc_page_paragraph(
        report->page,
        "Shuffling each gene's values removes every real relation, and %s were scored in the same "
        "way as the real ones. %s",
        kc_wording_count(kc_workflow_count(workflow, "fdr", "shuffled_pairs"), "shuffled pair")
            .text,
        by_shuffles ? "The q-values come from this comparison, among edges of like size."
                    : "This is a check: the q-values come from the t test, by Benjamini-Hochberg.");
    state_the_cut(report);
    if (!by_shuffles && chance_beats_the_test(workflow, by_r))
        kc_page_warning(report->page, "Chance gives more edges than the t test allows for, as it "
                                      "does when most values are tied. Use --fdr-method shuffle.");
    if (strength.totals[REAL] > 0 && strength.totals[KEPT] == strength.totals[REAL] &&
        workflow->params.mincorr > 0 &&
        json_number_value(kc_workflow_fact(workflow, "fdr", "max_q")) < 1)
        kc_page_paragraph(report->page,
                          "Every edge with |r| \u2265 %g was within the false discovery rate, so a "
                          "lower --mincorr "
                          "may find more.",
                          workflow->params.mincorr);
    spread all;
    fill_spread(workflow, &all);
    const kc_plot_panel panels[] = {
        {all.title, "r, in steps of 0.05", "Count", .series = all.series,
         .series_count = KC_COUNT_OF(all.series) - (workflow->params.mincorr == 0)},
        {"Edges by strength", "|r|, in steps of 0.02", "Edges", .series = strength.series,
         .series_count = KINDS, .log_y = true},
        {"Edges by size", "Samples in the edge, in bands", "Edges", true, .series = size.series,
         .series_count = KINDS, .log_y = true},
    };
    size_t count = strength.totals[REAL] + strength.totals[BY_CHANCE] == 0 ? 1
                   : by_shuffles && json_array_size(by_size) > 1           ? 3
                                                                           : 2;
    return kc_page_panels(report->page, "chance", panels, count, error);
}
