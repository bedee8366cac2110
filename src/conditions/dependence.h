/* Whether two genes' correlation changes with a number; kincc-cond-test(1) gives the formulas. */
#ifndef KC_CONDITIONS_DEPENDENCE_H
#define KC_CONDITIONS_DEPENDENCE_H

#include "conditions/points.h"

enum { KC_DEPENDENCE_LEAST_SAMPLES = 8 };

typedef struct {
    double log_p;
    double slope; /* of r, for one standard deviation of the number */
    double r_squared;
} kc_dependence;

/* The doubles of scratch space that a test takes. */
static inline size_t kc_dependence_scratch(int32_t samples)
{
    return 4 * ((size_t)samples + 4);
}

/* Over the members whose number, by place, is not NaN. All NaN if there can be no test. */
kc_dependence kc_dependence_test(const kc_points *points, const double *numbers, double *scratch);

#endif
