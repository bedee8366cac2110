/* The curve of the rule that chose a threshold. */
#include "workflow/report/sections.h"

#include "core/units.h"

kc_status kc_section_threshold(kc_report *report, kc_error *error)
{
    const kc_workflow *workflow = report->workflow;
    bool is_rmt = json_object_get(workflow->facts, "rmt");
    const json_t *facts = json_object_get(workflow->facts, is_rmt ? "rmt" : "powerlaw"),
                 *steps = json_object_get(facts, "steps");
    kc_canvas_point *points, chosen = {json_number_value(json_object_get(facts, "threshold")),
                                       json_number_value(json_object_get(facts, "score"))};
    size_t count = 0;
    kc_page_paragraph(report->page,
                      "This rule chose |r| \u2265 %g, which links %s pairs of %s genes.", chosen.x,
                      kc_units_count(json_integer_value(json_object_get(facts, "pairs"))).text,
                      kc_units_count(json_integer_value(json_object_get(facts, "genes"))).text);
    KC_CHECK(KC_ALLOCATE(points, json_array_size(steps) + 1, error));
    for (size_t i = 0; i < json_array_size(steps); i++) {
        const json_t *step = json_array_get(steps, i);
        points[count] = (kc_canvas_point){kc_report_number(step, 0), kc_report_number(step, 1)};
        count += !isnan(points[count].y);
    }
    double cutoff = json_number_value(json_object_get(facts, "cutoff"));
    const kc_canvas_point rule[] = {{points[0].x, cutoff},
                                    {points[count ? count - 1 : 0].x, cutoff}};
    const kc_plot_series series[] = {
        {NULL, kc_report_line(KC_REPORT_BLUE, KC_LINE_SOLID), points, count},
        {is_rmt ? "A step passes below this" : "A step passes above this",
         kc_report_line(KC_PLOT_GREY, KC_LINE_DASHED), rule, 2},
        {"Chosen", {KC_REPORT_RED, .marker = KC_MARKER_RING}, &chosen, 1}};
    kc_plot_panel panel = {"The scan", "Threshold on |r|",
                           is_rmt ? "Chi-square of the spacings"
                                  : "R\u00b2 of the degrees' power law",
                           .series = series, .series_count = KC_COUNT_OF(series)};
    kc_status status =
        count < 2 ? KC_OK : kc_page_panels(report->page, "threshold", &panel, 1, error);
    free(points);
    return status;
}
