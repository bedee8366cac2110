/* kincc rmt and kincc powerlaw: two rules for a threshold on |r|. */
#include "workflow/step.h"

#include "analysis/threshold/powerlaw.h"
#include "analysis/threshold/rmt.h"
#include "core/json.h"
#include "core/log.h"
#include "core/machine.h"
#include "core/units.h"
#include "core/wording.h"
#include "workflow/steps/similarity_options.h"

#include <string.h>

typedef struct {
    const char *log;
    kc_threshold_sweep_range range;
    int32_t reduction;
    int32_t rule; /* that kincc network applies */
    kc_rmt_options rmt;
    kc_powerlaw_options fit;
} scan_settings;

const char *const kc_threshold_rule_names[] = {"none", "rmt", "powerlaw", NULL};

#define FIELD(field) .offset = offsetof(scan_settings, field)
#define SPACING(field) FIELD(rmt.spacing.field)

/* clang-format off */
static const kc_option scan_options[] = {
    {.name = "tstart", .kind = KC_OPTION_REAL, FIELD(range.start), .placeholder = "R", .max = 1,
     .initial = "0.99", .help = "the first threshold"},
    {.name = "tstop", .kind = KC_OPTION_REAL, FIELD(range.stop), .placeholder = "R", .max = 1,
     .help = "the lowest (default: the network's --mincorr)"},
    {.name = "reduction", .kind = KC_OPTION_CHOICE, FIELD(reduction), .choices = kc_reduction_names,
     .initial = "maxcorr", .help = "which cluster stands for a pair that has several"},
    {.name = "log", .kind = KC_OPTION_OUTPUT, FIELD(log), .placeholder = "FILE",
     .help = "also write a table of every step; - is stdout, in place of the threshold"},
    {0},
};

static const kc_option rmt_options[] = {
    {.name = "tstep", .kind = KC_OPTION_REAL, FIELD(range.step), .placeholder = "R",
     .min = 1e-9, .max = 1, .initial = "0.001", .help = "from one threshold to the next"},
    {.name = "epsilon", .kind = KC_OPTION_REAL, SPACING(epsilon), .placeholder = "X", .max = 1,
     .initial = "1e-6", .help = "eigenvalues this close count as one"},
    {.name = "mineigens", .kind = KC_OPTION_INT, SPACING(mineigens), .placeholder = "N", .min = 1,
     .max = INFINITY, .initial = "50", .help = "fewest distinct eigenvalues for a test"},
    {.name = "spline", .kind = KC_OPTION_BOOL, SPACING(spline), .initial = "true",
     .help = "unfold the spectrum before its spacings are taken"},
    {.name = "minpace", .kind = KC_OPTION_INT, SPACING(minpace), .placeholder = "N", .min = 1,
     .max = 10000, .initial = "10", .help = "fewest eigenvalues between the spline's knots"},
    {.name = "maxpace", .kind = KC_OPTION_INT, SPACING(maxpace), .placeholder = "N", .min = 1,
     .max = 10000, .initial = "40", .help = "most; chi-square is the mean over this range"},
    {.name = "bins", .kind = KC_OPTION_INT, SPACING(bins), .placeholder = "N", .min = 1,
     .max = 10000, .initial = "60", .help = "bins of the spacings' histogram"},
    {.name = "solver", .kind = KC_OPTION_CHOICE, FIELD(rmt.solver), .choices = kc_solver_names,
     .initial = "auto", .help = "what finds the eigenvalues; all choose the same threshold"},
    {.name = "max-component", .kind = KC_OPTION_INT, FIELD(rmt.most_genes), .placeholder = "N",
     .min = 1, .max = INFINITY, .help = "give up when a component has more genes than this"},
    {.name = "max-memory", .kind = KC_OPTION_SIZE, FIELD(rmt.memory), .placeholder = "SIZE",
     .help = "most memory for the components' matrices (default: half of what is allowed)"},
    {0},
};

static const kc_option fit_options[] = {
    {.name = "tstep", .kind = KC_OPTION_REAL, FIELD(range.step), .placeholder = "R",
     .min = 1e-9, .max = 1, .initial = "0.01", .help = "from one threshold to the next"},
    {.name = "min-fit", .kind = KC_OPTION_REAL, FIELD(fit.min_fit), .placeholder = "R2", .max = 1,
     .initial = "0.8", .help = "the least R^2 of a step that passes"},
    {.name = "min-genes", .kind = KC_OPTION_INT, FIELD(fit.min_genes), .placeholder = "N", .min = 1,
     .max = INFINITY, .initial = "50", .help = "fewest genes with an edge for a test"},
    {.name = "patience", .kind = KC_OPTION_INT, FIELD(fit.patience), .placeholder = "N", .min = 1,
     .max = INFINITY, .initial = "5", .help = "stop after this many failing steps in a row"},
    {0},
};

static const kc_option network_options[] = {
    {.name = "threshold", .kind = KC_OPTION_CHOICE, FIELD(rule), .choices = kc_threshold_rule_names,
     .initial = "none",
     .help = "cut all pairs at the |r| that this rule chooses; implies --edges all"},
    {0},
};
/* clang-format on */

static bool is_rmt(const kc_step_call *call)
{
    return strcmp(call->step->name, "rmt") == 0;
}

static kc_status settle(kc_step_call *call, kc_error *error)
{
    scan_settings *settings = call->settings;
    call->is_left_out = strcmp(kc_threshold_rule_names[settings->rule], call->step->name) != 0;
    if (settings->rmt.spacing.minpace > settings->rmt.spacing.maxpace)
        return kc_fail_usage(error, "--minpace is above --maxpace; change one of them");
    return kc_threshold_sweep_check(settings->range, error);
}

static kc_status choose(kc_step_call *call, kc_error *error)
{
    kc_threshold_sweep_range *range = &((scan_settings *)call->settings)->range;
    range->stop = call->workflow->params.mincorr;
    range->start = KC_MAX(range->start, range->stop);
    (void)error;
    return KC_OK;
}

static kc_status scan(const kc_step_call *call, kc_curve *curve, kc_error *error)
{
    kc_status status;
    const scan_settings *settings = call->settings;
    kc_workflow *workflow = call->workflow;
    kc_threshold_sweep sweep = {0};
    kc_backend_list backends;
    kc_rmt_options rmt = settings->rmt;
    KC_TRY(kc_resources_backends(&workflow->settings->resources, &backends, error));
    if (backends.items[0] != KC_BACKEND_AUTO && backends.items[0] != KC_BACKEND_CUDA)
        rmt.solver = KC_SOLVER_HOST;
    if (!rmt.memory)
        rmt.memory = kc_machine_memory_limit(workflow->settings->resources.max_memory).bytes / 2;
    rmt.threads = workflow->network.threads;
    KC_TRY(kc_pass_require_every_edge(&workflow->network, call->step->name, error));
    KC_TRY(kc_threshold_sweep_open(&sweep, &workflow->network, settings->range, settings->reduction,
                                   error));
    KC_TRY(is_rmt(call) ? kc_rmt_scan(&sweep, &rmt, curve, error)
                        : kc_powerlaw_scan(&sweep, &settings->fit, curve, error));
cleanup:
    kc_threshold_sweep_close(&sweep);
    return status;
}

static kc_status fail_for_none(const kc_step_call *call, kc_curve *curve, kc_error *error)
{
    if (call->workflow->is_alone)
        return kc_fail(error, "%s has no threshold: %.1500s", call->workflow->network.path,
                       curve->why_none.message);
    /* Its remedy names flags that kincc network lacks. */
    char *remedy = strrchr(curve->why_none.message, ';');
    if (remedy)
        *remedy = '\0';
    return kc_fail(error,
                   "--threshold %s found none: %.1500s. Try a lower --mincorr, or leave "
                   "--threshold out; finished steps are kept",
                   call->step->name, curve->why_none.message);
}

static kc_status record_curve(const kc_curve *curve, double cutoff, json_t *facts, kc_error *error)
{
    KC_CHECK(kc_workflow_set_fact(facts, "steps", json_array(), error));
    for (const kc_curve_step *step = curve->steps; step < curve->steps + curve->count; step++)
        KC_CHECK(kc_workflow_append(
            json_object_get(facts, "steps"),
            json_pack("[fo]", step->threshold,
                      kc_json_real(step->slope > 0 ? -step->score : step->score)),
            error));
    KC_CHECK(kc_workflow_set_fact(facts, "cutoff", json_real(cutoff), error));
    const kc_curve_step *chosen = &curve->steps[curve->chosen];
    KC_CHECK(kc_workflow_set_fact(facts, "genes", json_integer(chosen->genes), error));
    KC_CHECK(kc_workflow_set_fact(facts, "pairs", json_integer(chosen->pairs), error));
    KC_CHECK(kc_workflow_set_fact(facts, "score", json_real(chosen->score), error));
    return kc_workflow_set_fact(facts, "threshold", json_real(chosen->threshold), error);
}

static kc_status run(kc_step_call *call, kc_error *error)
{
    kc_status status;
    const scan_settings *settings = call->settings;
    kc_pass_input *input = &call->workflow->network;
    kc_curve curve = {0};
    kc_network_summary file;
    KC_TRY(scan(call, &curve, error));
    if (call->files->stream) { /* also if there is no threshold */
        (is_rmt(call) ? kc_curve_print_rmt : kc_curve_print_powerlaw)(&curve, call->files->stream);
        KC_TRY(kc_output_commit(call->files, error));
    }
    if (curve.chosen < 0)
        KC_TRY(fail_for_none(call, &curve, error));
    const kc_curve_step *step = &curve.steps[curve.chosen];
    kc_log_info("the threshold is %.12g, which links %s pairs of %s genes", step->threshold,
                kc_units_count(step->pairs).text, kc_units_count(step->genes).text);
    if (call->network) {
        kc_curve_command command = is_rmt(call) ? kc_rmt_describe(&settings->rmt.spacing)
                                                : kc_powerlaw_describe(&settings->fit);
        KC_TRY(kc_curve_cut(input, call->network, step->threshold, command.text, settings->range,
                            settings->reduction, &file, error));
        kc_log_info("kept %s of %s edges", kc_units_count(file.edges).text,
                    kc_units_count(input->info->edges).text);
    }
    if (!call->workflow->is_alone)
        KC_TRY(record_curve(
            &curve, is_rmt(call) ? kc_rmt_cutoffs_for(&settings->rmt).pass : settings->fit.min_fit,
            call->facts, error));
    else if (!settings->log || strcmp(settings->log, "-") != 0)
        printf("%.12g\n", step->threshold);
cleanup:
    free(curve.steps);
    return status;
}

static kc_status describe(kc_step_call *call, kc_error *error)
{
    kc_workflow *workflow = call->workflow;
    double threshold = json_number_value(json_object_get(call->facts, "threshold"));
    KC_CHECK(kc_workflow_name_stage(workflow, error, "%s: |r| \u2265 %g", call->step->section.title,
                                    threshold));
    return kc_workflow_describe(
        workflow, error, "A threshold of |r| \u2265 %g, chosen by %s, left %s.", threshold,
        is_rmt(call) ? "random matrix theory" : "the fit of the degrees to a power law",
        kc_wording_count(workflow->network.info->edges, "edge").text);
}

const kc_step kc_rmt_step = {
    .name = "rmt",
    .summary = "choose a threshold on |r| by random matrix theory",
    .synopsis = "--input NET.h5 [--output NET.h5] [OPTIONS]",
    .description = "Lowers a threshold on |r| until the spacings of the network's eigenvalues stop "
                   "looking like those of separate modules and start looking like noise. Prints "
                   "the last threshold before that change. If there is none it says why, and exits "
                   "with 1.",
    .traits = KC_READS_NETWORK | KC_WRITES_NETWORK | KC_MAY_WRITE_NETWORK,
    .groups =
        (const kc_option_group[]){{"Options", scan_options, .use = KC_ONLY_ALONE},
                                  {"The test", rmt_options, .use = KC_ONLY_ALONE},
                                  {"Further filters", network_options, .use = KC_ONLY_IN_NETWORK},
                                  {0}},
    .settings_size = sizeof(scan_settings),
    .files = {{"rmt.tsv", "the scan of thresholds by random matrix theory", "log"}},
    .settle = settle,
    .choose = choose,
    .run = run,
    .describe = describe,
    .section = {"thresholds", "Random matrix theory", kc_section_threshold, 50},
};

const kc_step kc_powerlaw_step = {
    .name = "powerlaw",
    .summary = "choose a threshold on |r| at which the network is scale-free",
    .synopsis = "--input NET.h5 [--output NET.h5] [OPTIONS]",
    .description = "Lowers a threshold on |r| for as long as the genes' degrees fit a power law, "
                   "and prints the last threshold at which they did. If they never do it says so, "
                   "and exits with 1.",
    .traits = KC_READS_NETWORK | KC_WRITES_NETWORK | KC_MAY_WRITE_NETWORK,
    .groups = (const kc_option_group[]){{"Options", scan_options, .use = KC_ONLY_ALONE},
                                        {"The fit", fit_options, .use = KC_ONLY_ALONE},
                                        {NULL, network_options, .use = KC_ONLY_IN_NETWORK},
                                        {0}},
    .settings_size = sizeof(scan_settings),
    .files = {{"powerlaw.tsv", "the scan of thresholds by scale-free fit", "log"}},
    .settle = settle,
    .choose = choose,
    .run = run,
    .describe = describe,
    .section = {"thresholds", "Scale-free fit", kc_section_threshold, 50},
};
