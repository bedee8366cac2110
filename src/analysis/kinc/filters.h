/* --filter-pvalue and --filter-rsquare of extract: terms [Feature,[Label,]][lt,|gt,]number, joined
 * by "::". */
#ifndef KC_ANALYSIS_KINC_FILTERS_H
#define KC_ANALYSIS_KINC_FILTERS_H

#include "io/kinc/tests.h"

/* All terms on one result, folded into strict bounds. NaN is no bound. */
typedef struct {
    float above, below;
} kc_kinc_bounds;

/* A new array with the bounds of each test's p-value and r-squared. Free it also after a failure.
 */
kc_status kc_kinc_filters_parse(kc_kinc_bounds **bounds, const kc_kinc_tests *tests,
                                const char *pvalue, const char *rsquare,
                                kc_error *error) KC_MUST_USE;

/* A test passes if a term covers it, and all that cover it hold in float32. */
bool kc_kinc_filters_pass(const kc_kinc_bounds bounds[2], const double results[2]);

#endif
