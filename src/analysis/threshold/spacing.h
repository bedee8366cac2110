/* How far the spacings of a spectrum are from those of independent values (Luo et al., 2007). */
#ifndef KC_ANALYSIS_THRESHOLD_SPACING_H
#define KC_ANALYSIS_THRESHOLD_SPACING_H

#include "core/error.h"

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    double epsilon;    /* eigenvalues this close count as one */
    int32_t mineigens; /* fewer distinct ones give no test */
    bool spline;       /* unfold the spectrum, with a knot every minpace to maxpace eigenvalues */
    int32_t minpace, maxpace, bins;
} kc_spacing_options;

/* Reorders and overwrites `values`. `*chi_square` is NaN if there are too few. */
kc_status kc_spacing_test(double *values, int32_t count, const kc_spacing_options *options,
                          int32_t *distinct, double *chi_square, kc_error *error) KC_MUST_USE;

#endif
