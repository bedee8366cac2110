/* Filters on the tests of conditions, written as [FEATURE,[LABEL,]][lt,|gt,]NUMBER[::...]. */
#ifndef KC_ANALYSIS_EXPORT_TEST_FILTER_H
#define KC_ANALYSIS_EXPORT_TEST_FILTER_H

#include "analysis/conditions/catalogue.h"

/* The terms on each field, as typed, or NULL. */
typedef struct {
    const char *terms[KC_TEST_FIELDS];
} kc_test_filter_options;

typedef struct {
    int32_t test;
    kc_test_field field;
    bool is_upper;
    double bound; /* on the stored value: a logarithm for p and q */
} kc_test_bound;

/* A zeroed one lets every test pass. */
typedef struct {
    kc_catalogue catalogue;
    kc_test_bound *bounds; /* in order of test */
    size_t count, capacity;
    size_t *starts; /* of each test's bounds, and their end */
} kc_test_filter;

/* A feature or label that the extra columns lack is an error. Free it also after a failure. */
kc_status kc_test_filter_parse(kc_test_filter *filter, const kc_test_filter_options *options,
                               const kc_names *extras, kc_error *error) KC_MUST_USE;

/* Whether some bound is on this test and all of them hold, or the filter has none. The edge's value
 * in extra column c is values[c * stride]. */
bool kc_test_filter_passes(const kc_test_filter *filter, int32_t test, const double *values,
                           size_t stride);

void kc_test_filter_free(kc_test_filter *filter);

#endif
