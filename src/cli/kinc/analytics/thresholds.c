/* rmt and powerlaw: the native scans over KINC's sweep of thresholds, with KINC's logs. */
#include "cli/kinc/analytic.h"

#include "analysis/threshold/powerlaw.h"
#include "analysis/threshold/rmt.h"
#include "core/log.h"
#include "core/output.h"
#include "core/random.h"
#include "io/kinc/set.h"

enum { REDUCE_FIRST, REDUCE_MAXCORR, REDUCE_MAXSIZE, REDUCE_RANDOM };
static const char *const reductions[] = {"first", "maxcorr", "maxsize", "random", NULL};

typedef struct {
    const char *input, *log;
    kc_threshold_sweep_range range;
    int32_t reduction;
    kc_rmt_options rmt;
} threshold_settings;
#define SETTINGS threshold_settings

/* clang-format off */
#define SCAN_FLAGS(initial_step) \
    KC_KINC_FILE("input", input, "IN.cmx", "the correlations"), \
    KC_KINC_FILE("log", log, "OUT.log", "a line for each threshold"), \
    KC_KINC_REAL("tstart", range.start, 0, 1, "0.99", "the first threshold"), \
    KC_KINC_REAL("tstep", range.step, 0, 1, initial_step, "how far it falls at each step"), \
    KC_KINC_REAL("tstop", range.stop, 0, 1, "0.5", "the lowest threshold")
/* clang-format on */

static const kc_option rmt_options[] = {
    SCAN_FLAGS("0.001"),
    KC_KINC_FLAG("reduction", CHOICE, reduction, .choices = reductions, .initial = "first",
                 .help = "which of a pair's clusters gives its r"),
    KC_KINC_COUNT("threads", rmt.threads, 1, 4096, "1", "threads to use"),
    KC_KINC_REAL("epsilon", rmt.spacing.epsilon, 0, INFINITY, "1e-6",
                 "eigenvalues this close count as one"),
    KC_KINC_COUNT("mineigens", rmt.spacing.mineigens, 1, INFINITY, "50",
                  "fewest distinct eigenvalues for a test"),
    KC_KINC_FLAG("spline", BOOL, rmt.spacing.spline, .initial = "true",
                 .help = "unfold the spectrum first"),
    KC_KINC_COUNT("minpace", rmt.spacing.minpace, 1, 1000000, "10", "least spacing of the knots"),
    KC_KINC_COUNT("maxpace", rmt.spacing.maxpace, 1, 1000000, "40", "greatest such spacing"),
    KC_KINC_COUNT("bins", rmt.spacing.bins, 1, 1000000, "60", "bins of the histogram"),
    {0},
};

static const kc_option powerlaw_options[] = {SCAN_FLAGS("0.01"), {0}};

typedef struct {
    kc_threshold_sweep_link *items;
    size_t count, capacity;
    kc_random random;
} link_list;

/* Any of a pair's clusters can admit its later gene, though only one gives the link its r. */
static kc_status add_pair(link_list *links, const kc_edge *edges,
                          const threshold_settings *settings, kc_error *error)
{
    float strongest = 0, r = edges->r, lowest = (float)settings->range.stop;
    for (int k = 0; k < edges->clusters; k++)
        strongest = fmaxf(strongest, fabsf(edges[k].r));
    if (settings->reduction == REDUCE_MAXCORR)
        r = strongest;
    if (settings->reduction == REDUCE_RANDOM && edges->clusters > 1)
        r = edges[kc_random_below(&links->random, edges->clusters)].r;
    KC_CHECK(kc_memory_reserve(&links->items, &links->capacity, links->count + 2,
                               sizeof *links->items, error));
    if (fabsf(r) >= lowest)
        links->items[links->count++] = (kc_threshold_sweep_link){edges->source, edges->target, r};
    if (strongest >= lowest && strongest > fabsf(r))
        links->items[links->count++] =
            (kc_threshold_sweep_link){edges->source, edges->source, strongest};
    return KC_OK;
}

static kc_status open_sweep(kc_threshold_sweep *sweep, const threshold_settings *settings,
                            kc_error *error)
{
    kc_status status;
    kc_kinc_set set;
    link_list links = {0};
    KC_CHECK(kc_threshold_sweep_check(settings->range, error));
    KC_TRY(kc_kinc_set_open(&set, (kc_kinc_paths){.cmx = settings->input}, error));
    do {
        KC_TRY(kc_kinc_set_next(&set, error));
        for (size_t i = 0; i < set.batch.count; i += set.batch.edges[i].clusters)
            KC_TRY(add_pair(&links, &set.batch.edges[i], settings, error));
    } while (set.batch.count > 0);
    KC_TRY(kc_threshold_sweep_open_as_kinc(sweep, links.items, links.count, set.genes->count,
                                           settings->range, error));
cleanup:
    kc_kinc_set_close(&set);
    free(links.items);
    return status;
}

static void print_log(const kc_curve *curve, bool is_rmt, FILE *stream)
{
    for (const kc_curve_step *step = curve->steps; step < curve->steps + curve->count; step++) {
        fprintf(stream, "%.3f\t%d\t", step->threshold, step->genes);
        if (is_rmt)
            fprintf(stream, "%d\t%g\n", step->distinct, isnan(step->score) ? -1 : step->score);
        else
            fprintf(stream, "%g\n", isnan(step->score) ? NAN : step->score);
    }
    if (is_rmt && curve->chosen >= 0)
        fprintf(stream, "%g\n", curve->steps[curve->chosen].threshold);
}

static kc_status scan(const threshold_settings *settings, bool is_rmt, kc_error *error)
{
    kc_status status;
    kc_threshold_sweep sweep = {0};
    kc_curve curve = {0};
    kc_output log;
    KC_CHECK(kc_output_open(&log, settings->log, error));
    KC_TRY(open_sweep(&sweep, settings, error));
    KC_TRY(is_rmt
               ? kc_rmt_scan(&sweep, &settings->rmt, &curve, error)
               : kc_powerlaw_scan(&sweep, &(kc_powerlaw_options){.as_kinc = true}, &curve, error));
    print_log(&curve, is_rmt, log.stream);
    KC_TRY(kc_output_commit(&log, error));
    if (is_rmt && curve.chosen < 0)
        status = kc_fail(error, "%s; the steps are in %s", curve.why_none.message, settings->log);
    else if (is_rmt)
        kc_log_info("the threshold is %g", curve.steps[curve.chosen].threshold);
cleanup:
    kc_output_discard(&log);
    kc_threshold_sweep_close(&sweep);
    free(curve.steps);
    return status;
}

static kc_status run_rmt(void *untyped, const kc_kinc_call *call, kc_error *error)
{
    threshold_settings *settings = untyped;
    (void)call;
    if (settings->reduction == REDUCE_MAXSIZE)
        return kc_fail_usage(error, "--reduction maxsize fails in KINC too, as a .cmx holds no "
                                    "sizes; kincc rmt has it");
    if (settings->rmt.spacing.minpace >= settings->rmt.spacing.maxpace)
        return kc_fail_usage(error, "--minpace must be below --maxpace; change one of them");
    settings->rmt.as_kinc = settings->rmt.is_quiet = true;
    return scan(settings, true, error);
}

static kc_status run_powerlaw(void *settings, const kc_kinc_call *call, kc_error *error)
{
    (void)call;
    return scan(settings, false, error);
}

const kc_kinc_analytic kc_kinc_rmt = {
    .name = "rmt",
    .title = "Threshold (RMT)",
    .summary = "find a threshold by random matrix theory; it ends the log",
    .advice = "kincc rmt takes every gene that has an edge, so that their order does not matter",
    .options = rmt_options,
    .settings_size = sizeof(threshold_settings),
    .run = run_rmt,
};

const kc_kinc_analytic kc_kinc_powerlaw = {
    .name = "powerlaw",
    .title = "Threshold (Power-law)",
    .summary = "log how well the degrees follow a power law at each threshold",
    .advice = "kincc powerlaw has a rule for stopping, and chooses a threshold",
    .options = powerlaw_options,
    .settings_size = sizeof(threshold_settings),
    .run = run_powerlaw,
};
