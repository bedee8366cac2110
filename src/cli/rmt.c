/* kincc rmt: a threshold from random matrix theory. */
#include "core/command.h"

#include "analysis/threshold/rmt.h"
#include "cli/threshold_scan.h"
#include "core/machine.h"

#include <math.h>

typedef struct {
    kc_scan_settings scan;
    kc_rmt_options rmt;
} rmt_settings;

#define FIELD(field) .offset = offsetof(rmt_settings, field)
#define SPACING(field) FIELD(rmt.spacing.field)

/* clang-format off */
static const kc_option options[] = {
    {.name = "tstep", .kind = KC_OPTION_REAL, FIELD(scan.range.step), .placeholder = "R",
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
/* clang-format on */

static const kc_option_group groups[] = {
    {"Options", kc_scan_option_table, 0}, {"The test", options, 0}, {0}};

static kc_status scan(const void *settings, kc_threshold_sweep *sweep, kc_curve *curve,
                      kc_error *error)
{
    return kc_rmt_scan(sweep, &((const rmt_settings *)settings)->rmt, curve, error);
}

static kc_status run(void *untyped, const kc_arguments *arguments, kc_error *error)
{
    rmt_settings *settings = untyped;
    const kc_spacing_options *spacing = &settings->rmt.spacing;
    if (spacing->minpace > spacing->maxpace)
        return kc_fail_usage(error, "--minpace is above --maxpace; change one of them");
    if (!kc_options_given(arguments, "max-memory"))
        settings->rmt.memory = kc_machine_memory_limit(0).bytes / 2;
    settings->rmt.threads = settings->scan.threads;
    kc_curve_command command = kc_rmt_describe(spacing);
    return kc_scan_run(&settings->scan,
                       &(kc_scan_method){"rmt", command.text, scan, kc_curve_print_rmt}, error);
}

const kc_command kc_rmt_command = {
    .name = "rmt",
    .summary = "choose a threshold on |r| by random matrix theory",
    .synopsis = "--input NET.h5 [--output NET.h5] [OPTIONS]",
    .description = "Lowers a threshold on |r| until the spacings of the network's eigenvalues stop "
                   "looking like those of separate modules and start looking like noise. Prints "
                   "the last threshold before that change. If there is none it says why, and exits "
                   "with 1.",
    .groups = groups,
    .settings_size = sizeof(rmt_settings),
    .run = run,
};
