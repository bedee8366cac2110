/* kincc corrpower: drops the edges whose cluster is too small for their r. */
#include "core/command.h"

#include "analysis/threshold/power.h"
#include "core/log.h"
#include "core/units.h"

typedef struct {
    const char *input, *output;
    kc_power_options power;
    int32_t threads;
} corrpower_settings;

#define FIELD(field) .offset = offsetof(corrpower_settings, field)

/* clang-format off */
static const kc_option options[] = {
    {.name = "input", .kind = KC_OPTION_TEXT, FIELD(input), .placeholder = "NET.h5",
     .required = true, .help = "the network to read"},
    {.name = "output", .kind = KC_OPTION_TEXT, FIELD(output), .placeholder = "NET.h5",
     .required = true, .help = "the network to write"},
    {.name = "alpha", .kind = KC_OPTION_REAL, FIELD(power.alpha), .placeholder = "P",
     .min = 1e-300, .max = 1, .initial = "0.001", .help = "the two-sided significance level"},
    {.name = "power", .kind = KC_OPTION_REAL, FIELD(power.power), .placeholder = "P", .max = 1,
     .initial = "0.8", .help = "the least power of an edge that stays; 0 keeps all"},
    {.name = "threads", .kind = KC_OPTION_INT, FIELD(threads), .placeholder = "N", .max = 4096,
     .help = "threads to use (default: every core)"},
    {0},
};
/* clang-format on */

static const kc_option_group groups[] = {{"Options", options, 0}, {0}};

static kc_status run(void *untyped, const kc_arguments *arguments, kc_error *error)
{
    corrpower_settings *settings = untyped;
    kc_status status;
    kc_pass_input input;
    kc_power_outcome outcome;
    KC_TRY(kc_pass_open(&input, settings->input, settings->threads, error));
    KC_TRY(kc_power_filter(&input, settings->output, &settings->power, &outcome, error));
    kc_log_info("kept %s of %s edges; %s could not be tested",
                kc_units_count(outcome.file.edges).text, kc_units_count(input.info->edges).text,
                kc_units_count(outcome.untested).text);
cleanup:
    kc_pass_close(&input);
    (void)arguments;
    return status;
}

const kc_command kc_corrpower_command = {
    .name = "corrpower",
    .summary = "drop the edges whose cluster is too small for their r",
    .synopsis = "--input NET.h5 --output NET.h5 [OPTIONS]",
    .description = "Stores each edge's power: the chance that a cluster of its size would show a "
                   "correlation as strong as its own to be significant. Keeps the edges that have "
                   "enough. This does not allow for the number of pairs tested; kincc fdr does.",
    .groups = groups,
    .settings_size = sizeof(corrpower_settings),
    .run = run,
};
