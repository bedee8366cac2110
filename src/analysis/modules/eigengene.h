/* A module's first principal component. Sums have a fixed order, so no machine changes a bit. */
#ifndef KC_ANALYSIS_MODULES_EIGENGENE_H
#define KC_ANALYSIS_MODULES_EIGENGENE_H

#include "analysis/modules/impute.h"

#include <stdbool.h>

typedef struct {
    double
        *values; /* the caller's, one for each sample: of length 1, and NaN where no gene has it */
    double variance_explained;
    bool converged; /* if not, the first two components are all but tied */
} kc_eigengene;

kc_status kc_eigengene_find(const kc_profiles *profiles, kc_eigengene *eigengene,
                            kc_error *error) KC_MUST_USE;

/* Pearson's r where neither is NaN, or NaN if it has none. `*both` counts those samples. */
double kc_eigengene_correlate(const double *x, const double *y, int32_t samples, int32_t *both);

#endif
