/* The curves of rmt and powerlaw. */
#include "workflow/report/sections.h"

#include "core/units.h"

typedef struct {
    const char *step, *title, *score, *rule;
    int32_t cut;
} method;

typedef struct {
    kc_canvas_point *points, cutoff[2], chosen;
    kc_plot_series series[3];
} chart;

static const method methods[] = {
    {"rmt", "Random matrix theory", "Chi-square of the eigenvalues' spacings",
     "A step passes below this", KC_WORKFLOW_CUT_RMT},
    {"powerlaw", "Scale-free fit", "R\u00b2 of the degrees' power law", "A step passes above this",
     KC_WORKFLOW_CUT_POWERLAW},
};

static void state_result(kc_report *report, const method *how)
{
    const kc_workflow *workflow = report->workflow;
    const json_t *threshold = kc_workflow_fact(workflow, how->step, "threshold");
    const char *why = json_string_value(kc_workflow_fact(workflow, how->step, "why_none"));
    if (!threshold) {
        kc_page_paragraph(report->page, "%s finds no threshold: %s.", how->title,
                          why ? why : "see its table");
        return;
    }
    char use[64] = "This was applied.";
    if (workflow->settings.cut != how->cut)
        snprintf(use, sizeof use, "--threshold %s applies it.", how->step);
    kc_page_paragraph(report->page,
                      "%s chooses |r| \u2265 %g, which links %s pairs of %s genes. %s", how->title,
                      json_number_value(threshold),
                      kc_units_count(kc_workflow_count(workflow, how->step, "pairs")).text,
                      kc_units_count(kc_workflow_count(workflow, how->step, "genes")).text, use);
}

/* Leaves the panel without series if no step was tested. */
static kc_status fill_chart(const kc_workflow *workflow, const method *how, chart *drawn,
                            kc_plot_panel *panel, kc_error *error)
{
    const json_t *steps = kc_workflow_fact(workflow, how->step, "steps"),
                 *threshold = kc_workflow_fact(workflow, how->step, "threshold");
    double cutoff = json_number_value(kc_workflow_fact(workflow, how->step, "cutoff"));
    size_t count = 0;
    *panel = (kc_plot_panel){how->title, "Threshold on |r|", how->score, .series = drawn->series};
    KC_CHECK(KC_ALLOCATE(drawn->points, json_array_size(steps) + 1, error));
    for (size_t i = 0; i < json_array_size(steps); i++) {
        const json_t *step = json_array_get(steps, i);
        drawn->points[count] =
            (kc_canvas_point){kc_report_number(step, 0), kc_report_number(step, 1)};
        count += !isnan(drawn->points[count].y);
    }
    if (count < 2)
        return KC_OK;
    drawn->cutoff[0] = (kc_canvas_point){drawn->points[0].x, cutoff};
    drawn->cutoff[1] = (kc_canvas_point){drawn->points[count - 1].x, cutoff};
    drawn->chosen =
        (kc_canvas_point){json_number_value(threshold),
                          json_number_value(kc_workflow_fact(workflow, how->step, "score"))};
    drawn->series[0] =
        (kc_plot_series){NULL, kc_report_line(KC_REPORT_BLUE, KC_LINE_SOLID), drawn->points, count};
    drawn->series[1] =
        (kc_plot_series){how->rule, kc_report_line(KC_PLOT_GREY, KC_LINE_DASHED), drawn->cutoff, 2};
    drawn->series[2] =
        (kc_plot_series){"Chosen", {KC_REPORT_RED, .marker = KC_MARKER_RING}, &drawn->chosen, 1};
    panel->series_count = threshold ? 3 : 2;
    return KC_OK;
}

static bool is_bound_by_mincorr(const kc_workflow *workflow)
{
    return workflow->settings.params.mincorr > 0 && workflow->settings.fdr.max_q < 1 &&
           kc_report_number(json_array_get(workflow->stages, 0), 1) ==
               kc_report_number(json_array_get(workflow->stages, 1), 1);
}

kc_status kc_section_thresholds(kc_report *report, kc_error *error)
{
    kc_status status = KC_OK;
    chart charts[KC_COUNT_OF(methods)] = {{0}};
    kc_plot_panel panels[KC_COUNT_OF(methods)];
    size_t count = 0;
    if (kc_report_number(json_array_get(report->workflow->stages, 1), 1) == 0) {
        kc_page_paragraph(report->page, "There are no edges to threshold.");
        return KC_OK;
    }
    kc_page_paragraph(report->page,
                      "The edges within the false discovery rate are more than chance. In case "
                      "they are too many to use, two rules look for a higher cut.");
    if (is_bound_by_mincorr(report->workflow))
        kc_page_paragraph(
            report->page,
            "Every edge with |r| \u2265 %g was within that rate, so a lower --mincorr "
            "may find more.",
            report->workflow->settings.params.mincorr);
    for (size_t i = 0; i < KC_COUNT_OF(methods); i++) {
        state_result(report, &methods[i]);
        KC_TRY(fill_chart(report->workflow, &methods[i], &charts[i], &panels[count], error));
        count += panels[count].series_count > 0;
    }
    KC_TRY(kc_page_panels(report->page, panels, count, error));
cleanup:
    for (size_t i = 0; i < KC_COUNT_OF(methods); i++)
        free(charts[i].points);
    return status;
}
