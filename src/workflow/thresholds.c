/* The scans of rmt and powerlaw, with their defaults, and the cut at one of them if it is wanted.
 */
#include "workflow/parts.h"

#include "analysis/threshold/powerlaw.h"
#include "analysis/threshold/rmt.h"
#include "core/json.h"
#include "core/machine.h"
#include "core/wording.h"

#include <string.h>

/* A scan that is only shown must not outlast the rest of the run. */
enum { LARGEST_SHOWN_COMPONENT = 2000 };

static const kc_spacing_options spacing = {1e-6, 50, true, 10, 40, 60};
static const kc_powerlaw_options fit = {.min_fit = 0.8, .min_genes = 50, .patience = 5};

static kc_threshold_sweep_range range_for(const kc_workflow *workflow, bool is_rmt)
{
    double stop = workflow->settings.params.mincorr;
    return (kc_threshold_sweep_range){KC_MAX(0.99, stop), is_rmt ? 0.001 : 0.01, stop};
}

/* Without the remedy, which names flags that only rmt and powerlaw have. */
static void drop_remedy(kc_curve *curve)
{
    char *remedy = strrchr(curve->why_none.message, ';');
    if (remedy)
        *remedy = '\0';
}

static kc_status record_curve(const kc_curve *curve, json_t *facts, kc_error *error)
{
    KC_CHECK(kc_workflow_set_fact(facts, "steps", json_array(), error));
    for (const kc_curve_step *step = curve->steps; step < curve->steps + curve->count; step++)
        KC_CHECK(kc_workflow_append(
            json_object_get(facts, "steps"),
            json_pack("[fo]", step->threshold,
                      kc_json_real(step->slope > 0 ? -step->score : step->score)),
            error));
    if (curve->chosen < 0)
        return kc_workflow_set_fact(facts, "why_none", json_string(curve->why_none.message), error);
    const kc_curve_step *chosen = &curve->steps[curve->chosen];
    KC_CHECK(kc_workflow_set_fact(facts, "genes", json_integer(chosen->genes), error));
    KC_CHECK(kc_workflow_set_fact(facts, "pairs", json_integer(chosen->pairs), error));
    KC_CHECK(kc_workflow_set_fact(facts, "score", json_real(chosen->score), error));
    return kc_workflow_set_fact(facts, "threshold", json_real(chosen->threshold), error);
}

static kc_status scan(kc_workflow *workflow, bool is_rmt, json_t *facts, kc_error *error)
{
    const kc_workflow_settings *settings = &workflow->settings;
    kc_status status;
    kc_threshold_sweep sweep = {0};
    kc_curve curve = {0};
    kc_output table = {0};
    kc_backend_kind backend = settings->resources.backends[0];
    bool may_use_gpu = backend == KC_BACKEND_AUTO || backend == KC_BACKEND_CUDA;
    kc_rmt_options rmt = {
        .spacing = spacing,
        .threads = workflow->network.threads,
        .memory = kc_machine_memory_limit(settings->resources.max_memory).bytes / 2,
        .most_genes = settings->cut == KC_WORKFLOW_CUT_RMT ? 0 : LARGEST_SHOWN_COMPONENT,
        .solver = may_use_gpu ? KC_SOLVER_AUTO : KC_SOLVER_HOST,
        .is_quiet = true};
    KC_TRY(kc_workflow_open_output(workflow, is_rmt ? "rmt.tsv" : "powerlaw.tsv", &table, error));
    KC_TRY(kc_threshold_sweep_open(&sweep, &workflow->network, range_for(workflow, is_rmt),
                                   KC_REDUCTION_MAXCORR, error));
    KC_TRY(is_rmt ? kc_rmt_scan(&sweep, &rmt, &curve, error)
                  : kc_powerlaw_scan(&sweep, &fit, &curve, error));
    (is_rmt ? kc_curve_print_rmt : kc_curve_print_powerlaw)(&curve, table.stream);
    KC_TRY(kc_output_commit(&table, error));
    drop_remedy(&curve);
    KC_TRY(record_curve(&curve, facts, error));
    KC_TRY(kc_workflow_set_fact(
        facts, "cutoff", json_real(is_rmt ? kc_rmt_cutoffs_for(&rmt).pass : fit.min_fit), error));
    /* A failure is not recorded, so that more memory gets another try. */
    if (curve.chosen < 0 &&
        settings->cut == (is_rmt ? KC_WORKFLOW_CUT_RMT : KC_WORKFLOW_CUT_POWERLAW))
        status = kc_fail(error,
                         "--threshold %s found none: %.1500s. Try a lower --mincorr, or leave "
                         "--threshold out; finished steps are kept",
                         is_rmt ? "rmt" : "powerlaw", curve.why_none.message);
cleanup:
    kc_output_discard(&table);
    free(curve.steps);
    kc_threshold_sweep_close(&sweep);
    return status;
}

static kc_status run_rmt(kc_workflow *workflow, const char *network, json_t *facts, kc_error *error)
{
    (void)network;
    return scan(workflow, true, facts, error);
}

static kc_status run_powerlaw(kc_workflow *workflow, const char *network, json_t *facts,
                              kc_error *error)
{
    (void)network;
    return scan(workflow, false, facts, error);
}

static double chosen_threshold(const kc_workflow *workflow)
{
    const char *step = workflow->settings.cut == KC_WORKFLOW_CUT_RMT ? "rmt" : "powerlaw";
    return json_number_value(kc_workflow_fact(workflow, step, "threshold"));
}

static kc_status run_cut(kc_workflow *workflow, const char *network, json_t *facts, kc_error *error)
{
    bool is_rmt = workflow->settings.cut == KC_WORKFLOW_CUT_RMT;
    kc_network_summary file;
    kc_curve_command command = is_rmt ? kc_rmt_describe(&spacing) : kc_powerlaw_describe(&fit);
    (void)facts;
    return kc_curve_cut(&workflow->network, network, chosen_threshold(workflow), command.text,
                        range_for(workflow, is_rmt), KC_REDUCTION_MAXCORR, &file, error);
}

kc_status kc_workflow_scan_thresholds(kc_workflow *workflow, kc_error *error)
{
    int32_t cut = workflow->settings.cut;
    kc_workflow_step rmt = {"rmt",
                            cut == KC_WORKFLOW_CUT_RMT ? "to cut" : "to show",
                            NULL,
                            {{"rmt.tsv", "the scan of thresholds by random matrix theory"}},
                            run_rmt};
    kc_workflow_step powerlaw = {"powerlaw",
                                 cut == KC_WORKFLOW_CUT_POWERLAW ? "to cut" : "to show",
                                 NULL,
                                 {{"powerlaw.tsv", "the scan of thresholds by scale-free fit"}},
                                 run_powerlaw};
    KC_CHECK(kc_workflow_do(workflow, &rmt, error));
    KC_CHECK(kc_workflow_do(workflow, &powerlaw, error));
    if (cut == KC_WORKFLOW_CUT_NONE)
        return KC_OK;
    char stage[96];
    double threshold = chosen_threshold(workflow);
    snprintf(stage, sizeof stage, "%s: |r| \u2265 %g",
             cut == KC_WORKFLOW_CUT_RMT ? "Random matrix theory" : "Scale-free fit", threshold);
    KC_CHECK(kc_workflow_do(workflow,
                            &(kc_workflow_step){"threshold", stage, stage, .run = run_cut}, error));
    return kc_workflow_describe(
        workflow, error, "A threshold of |r| \u2265 %g, chosen by %s, left %s.", threshold,
        cut == KC_WORKFLOW_CUT_RMT ? "random matrix theory"
                                   : "the fit of the degrees to a power law",
        kc_wording_count(workflow->network.info->edges, "edge").text);
}
