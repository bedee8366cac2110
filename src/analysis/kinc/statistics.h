/* KINC's two condition tests, flaws included; kincc-run(1) gives the formulas. Like KINC they use
 * GSL, and take a p-value as 1 minus a distribution function. */
#ifndef KC_ANALYSIS_KINC_STATISTICS_H
#define KC_ANALYSIS_KINC_STATISTICS_H

#include "analysis/kinc/features.h"

enum { KC_KINC_DRAWS = 900 };

typedef struct {
    uint16_t member, times;
} kc_kinc_draw;

/* Safe on many threads. A zeroed one may be freed. */
typedef struct {
    int32_t samples;
    double alpha, power;
    /* The generator restarts for every test, so its draws depend on the cluster's size alone.
     * Each size has KC_KINC_DRAWS places, and a last one that was drawn 0 times. */
    kc_kinc_draw *draws;
    _Atomic double *least_fit; /* for each size, the R^2 that has the power; 0 until needed */
} kc_kinc_statistics;

/* The samples of one edge, and its genes' values. */
typedef struct {
    const uint16_t *members;
    int32_t size;
    const float *x, *y;
} kc_kinc_cluster;

kc_status kc_kinc_statistics_create(kc_kinc_statistics *statistics, int32_t samples, double alpha,
                                    double power, kc_error *error) KC_MUST_USE;

/* Writes a big-endian p-value and r-squared for each of the feature's tests, as a .csm has them. */
void kc_kinc_statistics_test(const kc_kinc_statistics *statistics, const kc_kinc_feature *feature,
                             const kc_kinc_cluster *cluster, uint8_t *results);

void kc_kinc_statistics_free(kc_kinc_statistics *statistics);

#endif
