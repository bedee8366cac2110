/* kincc filter-bias: drops the edges that one gene alone could have made. */
#include "workflow/step.h"

#include "analysis/conditions/bias.h"
#include "analysis/conditions/groups.h"
#include "core/log.h"
#include "core/units.h"
#include "core/wording.h"

typedef struct {
    kc_bias_options bias;
    bool is_wanted;
} bias_settings;

#define FIELD(field) .offset = offsetof(bias_settings, field)
#define BIAS(field) FIELD(bias.field)

/* clang-format off */
static const kc_option options[] = {
    {.name = "max-shift-p", .kind = KC_OPTION_REAL, BIAS(max_shift_p), .placeholder = "P",
     .min = 1e-300, .max = 1, .initial = "1e-4",
     .help = "both genes must differ between a cluster and the other samples at this level"},
    {.name = "base", .kind = KC_OPTION_TEXT, BIAS(base), .placeholder = "COLUMN,LABEL",
     .help = "of the other samples, take only those with this annotation"},
    {.name = "min-missing-p", .kind = KC_OPTION_REAL, BIAS(min_missing_p), .placeholder = "P",
     .max = 1, .initial = "0.001",
     .help = "drop a pair if one gene is missing more often than the other, at this level"},
    {.name = "max-mismatch", .kind = KC_OPTION_REAL, BIAS(max_mismatch), .placeholder = "SHARE",
     .max = 1, .initial = "0.2",
     .help = "drop a pair if more than this share of its samples have only one of the genes"},
    {0},
};

static const kc_option network_options[] = {
    {.name = "filter-bias", .kind = KC_OPTION_SWITCH, FIELD(is_wanted),
     .help = "also drop the edges that one gene alone could have made"},
    {0},
};
/* clang-format on */

static const kc_option_group option_groups[] = {
    {"Tests", options, .use = KC_ONLY_ALONE},
    {"Further filters", network_options, .use = KC_ONLY_IN_NETWORK},
    {"Further filters", options, .use = KC_ONLY_IN_NETWORK, .needs = "filter-bias"},
    {0},
};

static kc_status settle(kc_step_call *call, kc_error *error)
{
    const bias_settings *settings = call->settings;
    call->is_left_out = !settings->is_wanted;
    if (call->workflow->is_alone && !call->workflow->settings->join.path != !settings->bias.base)
        return kc_fail_usage(error, "--base and --amx go together; give both or neither");
    return KC_OK;
}

static kc_status check(kc_step_call *call, kc_error *error)
{
    kc_groups groups;
    const char *base = ((const kc_bias_options *)call->settings)->base;
    kc_status status =
        base ? kc_groups_parse(&groups, &call->workflow->dataset.annotations, base, 1, error)
             : KC_OK;
    if (status != KC_OK)
        kc_error_prefix(error, "--base");
    return status;
}

static kc_status run(kc_step_call *call, kc_error *error)
{
    kc_pass_input *input = &call->workflow->network;
    kc_bias_outcome outcome;
    KC_CHECK(kc_filter_bias(input, call->network, call->settings,
                            &call->workflow->dataset.annotations, &outcome, error));
    kc_log_info("in %s edges a gene does not shift; %s could not be tested for that (NA)",
                kc_units_count(outcome.one_sided).text, kc_units_count(outcome.untested).text);
    kc_log_info("in %s edges the genes' missing values differ",
                kc_units_count(outcome.unlike_gaps).text);
    kc_log_info("kept %s of %s edges", kc_units_count(outcome.file.edges).text,
                kc_units_count(input->info->edges).text);
    return KC_OK;
}

static kc_status describe(kc_step_call *call, kc_error *error)
{
    kc_workflow *workflow = call->workflow;
    const kc_bias_options *bias = call->settings;
    KC_CHECK(kc_workflow_name_stage(workflow, error, "Not due to one gene alone"));
    return kc_workflow_describe(workflow, error,
                                "Clusters in which only one gene shifted (p > %g), and pairs with "
                                "unlike missing values, were removed, leaving %s.",
                                bias->max_shift_p,
                                kc_wording_count(workflow->network.info->edges, "edge").text);
}

const kc_step kc_filter_bias_step = {
    .name = "filter-bias",
    .summary = "drop the edges that one gene's shift or gaps could explain",
    .synopsis = "--input NET.h5 --output NET.h5 [OPTIONS]",
    .description =
        "A cluster can stand apart because only one of its genes responds, or because one gene is "
        "missing elsewhere. This keeps an edge if both genes differ between its cluster and the "
        "other samples, and both are missing in much the same samples. An edge that cannot be "
        "tested stays.",
    .traits = KC_READS_NETWORK | KC_READS_ANNOTATIONS | KC_WRITES_NETWORK,
    .groups = option_groups,
    .settings_size = sizeof(bias_settings),
    .settle = settle,
    .check = check,
    .run = run,
    .describe = describe,
};
