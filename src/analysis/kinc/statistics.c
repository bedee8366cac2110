#include "analysis/kinc/statistics.h"

#include "io/kinc/bytes.h"
#include "kernels/spec.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_errno.h>
#include <gsl/gsl_randist.h>
#include <math.h>

enum { ROUND_DRAWS = 30, TERMS = 3, LEAST_MEMBERS = TERMS + 2 };
#define DEPENDENT 1e-13 /* a term with less of its variance left adds nothing to the others */

static kc_kinc_draw *draws_for(const kc_kinc_statistics *statistics, int32_t size)
{
    return statistics->draws + (size_t)size * (KC_KINC_DRAWS + 1);
}

kc_status kc_kinc_statistics_create(kc_kinc_statistics *statistics, int32_t samples, double alpha,
                                    double power, kc_error *error)
{
    *statistics = (kc_kinc_statistics){.samples = samples, .alpha = alpha, .power = power};
    KC_CHECK(KC_ALLOCATE(statistics->draws, (samples + 1) * (KC_KINC_DRAWS + 1), error));
    KC_CHECK(KC_ALLOCATE(statistics->least_fit, samples + 1, error));
    gsl_set_error_handler_off();
    const gsl_rng_type *type = gsl_rng_env_setup();
    gsl_rng *generator = type ? gsl_rng_alloc(type) : NULL;
    if (!generator)
        return kc_fail(error, "GSL has no generator to give; unset GSL_RNG_TYPE");
    uint16_t times[KC_MAX_SAMPLES] = {0};
    for (int32_t size = 1; size <= samples; size++) {
        kc_kinc_draw *next = draws_for(statistics, size);
        gsl_rng_set(generator, gsl_rng_default_seed);
        for (int i = 0; i < KC_KINC_DRAWS; i++) {
            uint16_t member = (uint16_t)gsl_rng_uniform_int(generator, (unsigned long)size);
            if (times[member]++ == 0)
                (next++)->member = member;
        }
        for (kc_kinc_draw *draw = draws_for(statistics, size); draw < next; draw++) {
            draw->times = times[draw->member];
            times[draw->member] = 0;
        }
    }
    gsl_rng_free(generator);
    return KC_OK;
}

static double upper_tail(double share, double expected)
{
    double spread = sqrt(expected * (1 - expected) / ROUND_DRAWS);
    return 1 - gsl_cdf_ugaussian_P((share - expected) / spread);
}

static void test_labels(const kc_kinc_statistics *statistics, const kc_kinc_feature *feature,
                        const kc_kinc_cluster *cluster, uint8_t *results)
{
    int16_t drawn[KC_MAX_SAMPLES + 1]; /* from label -1 on; -1 where no member has the label */
    memset(drawn, -1, (size_t)(feature->label_count + 1) * sizeof *drawn);
    for (int32_t i = 0; i < cluster->size; i++)
        drawn[1 + feature->labels[cluster->members[i]]] = 0;
    for (const kc_kinc_draw *draw = draws_for(statistics, cluster->size); draw->times; draw++) {
        int16_t *count = &drawn[1 + feature->labels[cluster->members[draw->member]]];
        *count = (int16_t)(*count + draw->times);
    }
    for (int32_t label = 0; label < feature->label_count; label++) {
        double p = NAN, share = (double)drawn[1 + label] / KC_KINC_DRAWS;
        double labelled = feature->label_sizes[label];
        if (share >= 0)
            p = fmax(upper_tail(share, 0.5), upper_tail(fmin(1, share * cluster->size / labelled),
                                                        labelled / statistics->samples));
        results = kc_kinc_put_double(kc_kinc_put_double(results, p), NAN);
    }
}

/* The chance that R^2 exceeds `critical`, when F has this non-centrality: a Poisson mixture. */
static double chance_beyond(double critical, int32_t size, double noncentrality)
{
    double half = noncentrality / 2, reach = 10 * sqrt(half) + 20, chance = 0;
    for (unsigned j = (unsigned)fmax(0, half - reach); j <= (half > 0 ? half + reach : 0); j++)
        chance += (half > 0 ? gsl_ran_poisson_pdf(j, half) : 1) *
                  gsl_cdf_beta_Q(critical, TERMS / 2.0 + j, (size - TERMS - 1) / 2.0);
    return chance;
}

/* Power rises with R^2, so one bound for each size decides. Above 1 if nothing reaches it. */
static double find_least_fit(const kc_kinc_statistics *statistics, int32_t size)
{
    double critical = 1, fit = 2;
    for (int bit = 1; bit <= 52; bit++)
        if (chance_beyond(critical - ldexp(1, -bit), size, 0) <= statistics->alpha)
            critical -= ldexp(1, -bit);
    for (int bit = 0; bit <= 52; bit++)
        if (chance_beyond(critical, size, (fit - ldexp(1, -bit)) * size) >= statistics->power)
            fit -= ldexp(1, -bit);
    return fit;
}

/* The R^2 of the annotation on x, y and xy. Centring x and y first changes no fitted value. */
static double fit_annotation(const double *annotation, const kc_kinc_cluster *cluster,
                             int32_t *used)
{
    double mean_x = 0, mean_y = 0, mean = 0, mean_xy = 0, sums[TERMS + 1][TERMS + 1] = {0};
    *used = 0;
    for (int32_t i = 0, s; i < cluster->size; i++)
        if (!isnan(annotation[s = cluster->members[i]])) {
            mean_x += cluster->x[s];
            mean_y += cluster->y[s];
            mean += annotation[s];
            ++*used;
        }
    if (*used < LEAST_MEMBERS)
        return NAN;
    mean_x /= *used;
    mean_y /= *used;
    mean /= *used;
    for (int32_t i = 0, s; i < cluster->size; i++)
        if (!isnan(annotation[s = cluster->members[i]])) {
            double dx = cluster->x[s] - mean_x, dy = cluster->y[s] - mean_y;
            double terms[] = {dx, dy, dx * dy, annotation[s] - mean};
            for (int a = 0; a <= TERMS; a++)
                for (int b = a; b <= TERMS; b++)
                    sums[a][b] += terms[a] * terms[b];
        }
    mean_xy = sums[0][1] / *used;
    double scales[] = {sums[0][0], sums[1][1], sums[2][2]}, total = sums[TERMS][TERMS];
    sums[2][2] -= mean_xy * sums[0][1];
    for (int a = 0; a < TERMS; a++) /* elimination leaves the residual sum in the last place */
        for (int b = a + 1; b <= TERMS && sums[a][a] > DEPENDENT * scales[a]; b++)
            for (int c = b; c <= TERMS; c++)
                sums[b][c] -= sums[a][b] * sums[a][c] / sums[a][a];
    double fit = 1 - sums[TERMS][TERMS] / total;
    return fit > 1 ? 1 : fit;
}

static void test_number(const kc_kinc_statistics *statistics, const kc_kinc_feature *feature,
                        const kc_kinc_cluster *cluster, uint8_t *results)
{
    int32_t used;
    double fit = fit_annotation(feature->numbers, cluster, &used), p = NAN;
    if (!isnan(fit) && statistics->least_fit[used] == 0)
        statistics->least_fit[used] = find_least_fit(statistics, used);
    if (fit >= statistics->least_fit[used]) {
        double freedom = used - TERMS - 1;
        p = fit < 1 ? 1 - gsl_cdf_fdist_P(fit / TERMS / ((1 - fit) / freedom), TERMS, freedom) : 0;
    }
    kc_kinc_put_double(kc_kinc_put_double(results, p), isnan(p) ? NAN : fit);
}

void kc_kinc_statistics_test(const kc_kinc_statistics *statistics, const kc_kinc_feature *feature,
                             const kc_kinc_cluster *cluster, uint8_t *results)
{
    (feature->numbers ? test_number : test_labels)(statistics, feature, cluster, results);
}

void kc_kinc_statistics_free(kc_kinc_statistics *statistics)
{
    free(statistics->draws);
    free((void *)statistics->least_fit);
}
