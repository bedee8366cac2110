/* kincc corrpower: drops the edges whose cluster is too small for their r. */
#include "workflow/step.h"

#include "analysis/threshold/power.h"
#include "core/log.h"
#include "core/units.h"

#define FIELD(field) .offset = offsetof(kc_power_options, field)

/* clang-format off */
static const kc_option options[] = {
    {.name = "alpha", .kind = KC_OPTION_REAL, FIELD(alpha), .placeholder = "P",
     .min = 1e-300, .max = 1, .initial = "0.001", .help = "the two-sided significance level"},
    {.name = "power", .kind = KC_OPTION_REAL, FIELD(power), .placeholder = "P", .max = 1,
     .initial = "0.8", .help = "the least power of an edge that stays; 0 keeps all"},
    {0},
};
/* clang-format on */

static kc_status run(kc_step_call *call, kc_error *error)
{
    kc_pass_input *input = &call->workflow->network;
    kc_power_outcome outcome;
    KC_CHECK(kc_power_filter(input, call->network, call->settings, &outcome, error));
    kc_log_info("kept %s of %s edges; %s could not be tested",
                kc_units_count(outcome.file.edges).text, kc_units_count(input->info->edges).text,
                kc_units_count(outcome.untested).text);
    return KC_OK;
}

const kc_step kc_corrpower_step = {
    .name = "corrpower",
    .summary = "drop the edges whose cluster is too small for their r",
    .synopsis = "--input NET.h5 --output NET.h5 [OPTIONS]",
    .description = "Stores each edge's power: the chance that a cluster of its size would show a "
                   "correlation as strong as its own to be significant. Keeps the edges that have "
                   "enough. This does not allow for the number of pairs tested; kincc fdr does.",
    .traits = KC_READS_NETWORK | KC_WRITES_NETWORK,
    .groups = (const kc_option_group[]){{"Options", options, .use = 0}, {0}},
    .settings_size = sizeof(kc_power_options),
    .run = run,
};
