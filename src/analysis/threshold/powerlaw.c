#include "analysis/threshold/powerlaw.h"

#include "core/stats/elementary.h"
#include "io/text/number.h"

#include <math.h>

enum { BINS = 10, LEAST_BINS = 4 };

/* A least-squares line, by Welford's updates. */
typedef struct {
    double count, mean_x, mean_y, xx, xy, yy;
} line;

kc_curve_command kc_powerlaw_describe(const kc_powerlaw_options *options)
{
    kc_curve_command command;
    snprintf(command.text, sizeof command.text,
             "powerlaw --min-fit %s --min-genes %d --patience %d",
             kc_number_brief(options->min_fit).text, options->min_genes, options->patience);
    return command;
}

static void add_point(line *fit, double x, double y)
{
    double dx = x - fit->mean_x, dy = y - fit->mean_y;
    fit->count++;
    fit->mean_x += dx / fit->count;
    fit->mean_y += dy / fit->count;
    fit->xx += dx * (x - fit->mean_x);
    fit->xy += dx * (y - fit->mean_y);
    fit->yy += dy * (y - fit->mean_y);
}

/* `census` counts the genes of each degree, up to `most`. */
static void fit_as_kinc(const int32_t *census, int32_t most, kc_curve_step *step)
{
    line fit = {0};
    for (int32_t degree = 1; degree <= most; degree++)
        add_point(&fit, kc_stats_log(degree), kc_stats_log(census[degree] + 1));
    step->score = step->genes ? fit.xy / sqrt(fit.xx * fit.yy) : 0;
}

/* Zhang and Horvath's index (2005): log count against log mean degree, over bins of equal width. */
static void fit_bins(const int32_t *census, int32_t most, kc_curve_step *step)
{
    double genes[BINS] = {0}, degrees[BINS] = {0};
    int32_t least = 1;
    while (!census[least])
        least++;
    for (int64_t degree = least; degree <= most; degree++) {
        int64_t bin = degree == least ? 0 : ((degree - least) * BINS - 1) / (most - least);
        genes[bin] += census[degree];
        degrees[bin] += (double)(degree * census[degree]);
    }
    line fit = {0};
    for (int bin = 0; bin < BINS; bin++)
        if (genes[bin] > 0)
            add_point(&fit, kc_stats_log(degrees[bin] / genes[bin]), kc_stats_log(genes[bin]));
    if (fit.count < LEAST_BINS)
        return;
    step->slope = fit.xy / fit.xx;
    step->score = fit.yy > 0 ? fit.xy * fit.xy / (fit.xx * fit.yy) : 0;
}

static void explain(const kc_powerlaw_options *options, kc_curve *curve)
{
    const kc_curve_step *best = NULL, *last = &curve->steps[curve->count - 1];
    for (const kc_curve_step *step = curve->steps; step <= last; step++)
        if (step->slope < 0 && (!best || step->score > best->score))
            best = step;
    if (best)
        kc_error_set(&curve->why_none,
                     "the degrees never fit a power law with R^2 of %g; the best was %.3f, at %g; "
                     "lower --min-fit, or use kincc rmt or kincc fdr",
                     options->min_fit, best->score, best->threshold);
    else
        kc_error_set(&curve->why_none,
                     "down to %g, where %d genes have an edge, %s; scan further, with a lower "
                     "--tstop or a network of lower --mincorr, or use kincc fdr",
                     last->threshold, last->genes,
                     isnan(last->score) ? "there are too few genes or degrees for a fit"
                                        : "high degrees are no rarer than low ones");
}

typedef struct {
    int32_t *degrees, *census;
    int32_t most;
} tally;

static void raise_degree(tally *counts, int32_t gene)
{
    counts->census[counts->degrees[gene]]--;
    counts->census[++counts->degrees[gene]]++;
    counts->most = KC_MAX(counts->most, counts->degrees[gene]);
}

kc_status kc_powerlaw_scan(kc_threshold_sweep *sweep, const kc_powerlaw_options *options,
                           kc_curve *curve, kc_error *error)
{
    kc_status status;
    tally counts = {0};
    int64_t pairs = 0;
    *curve = (kc_curve){.chosen = -1};
    KC_TRY(KC_ALLOCATE(curve->steps, sweep->steps, error));
    KC_TRY(KC_ALLOCATE(counts.degrees, sweep->genes + 1, error));
    KC_TRY(KC_ALLOCATE(counts.census, sweep->genes + 2, error));
    counts.census[0] = sweep->genes;
    while (curve->count < sweep->steps &&
           (curve->chosen < 0 || curve->count - 1 - curve->chosen < options->patience)) {
        const kc_threshold_sweep_link *links;
        int64_t count;
        KC_TRY(kc_threshold_sweep_links(sweep, curve->count, &links, &count, error));
        for (int64_t i = 0; i < count; i++) {
            raise_degree(&counts, links[i].source);
            if (links[i].source != links[i].target)
                raise_degree(&counts, links[i].target);
            pairs += links[i].source != links[i].target;
        }
        kc_curve_step *step = &curve->steps[curve->count];
        *step = (kc_curve_step){sweep->thresholds[curve->count], pairs,
                                sweep->genes - counts.census[0], .score = NAN, .slope = NAN};
        if (options->as_kinc)
            fit_as_kinc(counts.census, counts.most, step);
        else if (step->genes >= KC_MAX(options->min_genes, 1))
            fit_bins(counts.census, counts.most, step);
        if (step->slope < 0 && step->score >= options->min_fit)
            curve->chosen = curve->count;
        curve->count++;
    }
    if (curve->chosen < 0)
        explain(options, curve);
cleanup:
    free(counts.degrees);
    free(counts.census);
    return status;
}
