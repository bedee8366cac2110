/* kincc powerlaw: a threshold from the fit of the degrees to a power law. */
#include "core/command.h"

#include "analysis/threshold/powerlaw.h"
#include "cli/threshold_scan.h"

#include <math.h>

typedef struct {
    kc_scan_settings scan;
    kc_powerlaw_options fit;
} powerlaw_settings;

#define FIELD(field) .offset = offsetof(powerlaw_settings, field)

/* clang-format off */
static const kc_option options[] = {
    {.name = "tstep", .kind = KC_OPTION_REAL, FIELD(scan.range.step), .placeholder = "R",
     .min = 1e-9, .max = 1, .initial = "0.01", .help = "from one threshold to the next"},
    {.name = "min-fit", .kind = KC_OPTION_REAL, FIELD(fit.min_fit), .placeholder = "R2", .max = 1,
     .initial = "0.8", .help = "the least R^2 of a step that passes"},
    {.name = "min-genes", .kind = KC_OPTION_INT, FIELD(fit.min_genes), .placeholder = "N", .min = 1,
     .max = INFINITY, .initial = "50", .help = "fewest genes with an edge for a test"},
    {.name = "patience", .kind = KC_OPTION_INT, FIELD(fit.patience), .placeholder = "N", .min = 1,
     .max = INFINITY, .initial = "5", .help = "stop after this many failing steps in a row"},
    {0},
};
/* clang-format on */

static const kc_option_group groups[] = {
    {"Options", kc_scan_option_table, 0}, {"The fit", options, 0}, {0}};

static kc_status scan(const void *settings, kc_threshold_sweep *sweep, kc_curve *curve,
                      kc_error *error)
{
    return kc_powerlaw_scan(sweep, &((const powerlaw_settings *)settings)->fit, curve, error);
}

static kc_status run(void *untyped, const kc_arguments *arguments, kc_error *error)
{
    powerlaw_settings *settings = untyped;
    kc_curve_command command = kc_powerlaw_describe(&settings->fit);
    (void)arguments;
    return kc_scan_run(&settings->scan,
                       &(kc_scan_method){"powerlaw", command.text, scan, kc_curve_print_powerlaw},
                       error);
}

const kc_command kc_powerlaw_command = {
    .name = "powerlaw",
    .summary = "choose a threshold on |r| at which the network is scale-free",
    .synopsis = "--input NET.h5 [--output NET.h5] [OPTIONS]",
    .description = "Lowers a threshold on |r| for as long as the genes' degrees fit a power law, "
                   "and prints the last threshold at which they did. If they never do it says so, "
                   "and exits with 1.",
    .groups = groups,
    .settings_size = sizeof(powerlaw_settings),
    .run = run,
};
