/* The results of a .csm as a network's extra columns, and back. KINC has no q-values, so their
 * column is NaN. */
#ifndef KC_ANALYSIS_KINC_COLUMNS_H
#define KC_ANALYSIS_KINC_COLUMNS_H

#include "io/kinc/tests.h"

kc_status kc_kinc_columns_name(const kc_kinc_tests *tests, kc_names *columns,
                               kc_error *error) KC_MUST_USE;

/* One edge's values, in the order of those names. */
void kc_kinc_columns_from_results(const kc_kinc_tests *tests, const double *results,
                                  double *values);

/* The tests among a network's extras, and a new array with the column of each result, or -1. */
kc_status kc_kinc_columns_find(const kc_names *extras, kc_kinc_tests *tests, int32_t **columns,
                               kc_error *error) KC_MUST_USE;

double kc_kinc_columns_to_result(size_t result, double value);

#endif
