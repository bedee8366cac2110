/* Whether two genes' correlation changes with a number; kincc-cond-test(1) gives the formulas. */
#ifndef KC_ANALYSIS_CONDITIONS_DEPENDENCE_H
#define KC_ANALYSIS_CONDITIONS_DEPENDENCE_H

#include "analysis/conditions/features.h"
#include "analysis/conditions/finding.h"
#include "analysis/conditions/points.h"

enum { KC_DEPENDENCE_LEAST_SAMPLES = 8 };

/* The doubles of scratch space that a test takes. */
static inline size_t kc_dependence_scratch(int32_t samples)
{
    return 7 * ((size_t)samples + 4);
}

/* Over the members whose number, by place, is not NaN. The effect is the change in r for one
 * standard deviation of the number. */
kc_test_finding kc_dependence_test(const kc_points *points, const kc_feature *feature,
                                   double *scratch);

/* Of the squared correlation of two vectors of n values, which holds where both have heavy tails.
 * `a` and `b` are their sums of fourth powers, once centred and scaled to length 1. */
double kc_dependence_log_p(double r_squared, double a, double b, double n);

#endif
