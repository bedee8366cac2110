/* Real scores against those of shuffled genes. */
#include "report/sections.h"

#include "run/units.h"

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

kc_status kc_section_chance(kc_report *report, kc_error *error)
{
    const kc_study *study = report->study;
    const json_t *by_r = kc_study_fact(study, "fdr", "by_r"),
                 *by_size = kc_study_fact(study, "fdr", "by_size");
    comparison strength = {0}, size = {0};
    for (size_t i = 0; i < json_array_size(by_r); i++)
        add_counts(&strength, i, ((double)i + 0.5) / (double)json_array_size(by_r),
                   json_array_get(by_r, i));
    for (size_t i = 0; i < json_array_size(by_size); i++) {
        const json_t *band = json_array_get(by_size, i);
        add_counts(&size, i, (kc_report_number(band, 0) + kc_report_number(band, 1)) / 2,
                   json_array_get(band, 2));
    }
    kc_page_paragraph(
        report->page,
        "Shuffling each gene's values removes every real relation. Scored in the same way, %s "
        "shuffled pairs show that chance "
        "alone would give about %s edges, against %s in the real data. %s",
        kc_units_count(kc_study_count(study, "fdr", "shuffled_pairs")).text,
        kc_units_count(llround(strength.totals[BY_CHANCE])).text,
        kc_units_count(llround(strength.totals[REAL])).text,
        json_is_true(kc_study_fact(study, "fdr", "by_shuffles"))
            ? "The q-values come from this comparison, among clusters of like size."
            : "This is a check: the q-values come from the t test, by Benjamini-Hochberg.");
    if (strength.totals[REAL] + strength.totals[BY_CHANCE] == 0)
        return KC_OK;
    const kc_plot_panel panels[] = {
        {"Edges by strength", "|r|, in steps of 0.02", "Edges", .series = strength.series,
         .series_count = KINDS, .log_y = true},
        {"Edges by size", "Samples in the edge, in bands", "Edges", true, .series = size.series,
         .series_count = KINDS, .log_y = true},
    };
    return kc_page_panels(report->page, panels, KC_COUNT_OF(panels), error);
}
