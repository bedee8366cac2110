#include "analysis/kinc/columns.h"

#include "analysis/conditions/catalogue.h"

#include <math.h>

kc_status kc_kinc_columns_name(const kc_kinc_tests *tests, kc_names *columns, kc_error *error)
{
    for (int32_t test = 0; test < tests->names.count; test++) {
        const char *feature = kc_names_get(&tests->features, test);
        const char *label = kc_kinc_tests_label(tests, test);
        KC_CHECK(kc_catalogue_name_column(columns, feature, label, KC_TEST_LOG10_P, error));
        KC_CHECK(kc_catalogue_name_column(columns, feature, label, KC_TEST_LOG10_Q, error));
        if (!label)
            KC_CHECK(kc_catalogue_name_column(columns, feature, NULL, KC_TEST_R_SQUARED, error));
    }
    return KC_OK;
}

void kc_kinc_columns_from_results(const kc_kinc_tests *tests, const double *results, double *values)
{
    for (int32_t test = 0; test < tests->names.count; test++, results += 2) {
        *values++ = log10(results[0]);
        *values++ = NAN;
        if (!kc_kinc_tests_label(tests, test))
            *values++ = results[1];
    }
}

kc_status kc_kinc_columns_find(const kc_names *extras, kc_kinc_tests *tests, int32_t **columns,
                               kc_error *error)
{
    kc_status status;
    kc_catalogue catalogue = {0};
    KC_TRY(kc_catalogue_read(&catalogue, extras, error));
    KC_TRY(KC_ALLOCATE(*columns, 2 * catalogue.count, error));
    for (size_t i = 0; i < (size_t)catalogue.count; i++) {
        const kc_test *test = &catalogue.tests[i];
        (*columns)[2 * i] = test->columns[KC_TEST_LOG10_P];
        (*columns)[2 * i + 1] = test->columns[KC_TEST_R_SQUARED];
        KC_TRY(kc_kinc_tests_add(tests, test->feature, test->label, error));
    }
cleanup:
    kc_catalogue_free(&catalogue);
    return status;
}

double kc_kinc_columns_to_result(size_t result, double value)
{
    return result % 2 == 0 && !isnan(value) ? pow(10, value) : value;
}
