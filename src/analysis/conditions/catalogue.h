/* The tests of conditions that a network holds, and the extra columns that hold them. */
#ifndef KC_ANALYSIS_CONDITIONS_CATALOGUE_H
#define KC_ANALYSIS_CONDITIONS_CATALOGUE_H

#include "core/model/names.h"

#include <stdbool.h>

typedef enum {
    KC_TEST_LOG10_P,
    KC_TEST_LOG10_Q,
    KC_TEST_EFFECT,
    KC_TEST_R_SQUARED, /* only for a number */
    KC_TEST_RANK,      /* only after kincc rank */
    KC_TEST_FIELDS
} kc_test_field;

typedef struct {
    char *name; /* FEATURE__LABEL, or FEATURE for a number */
    char *feature;
    char *label;                     /* NULL for a number */
    int32_t columns[KC_TEST_FIELDS]; /* among the extras; -1 if absent. p and q always exist. */
} kc_test;

/* A zeroed one is empty. */
typedef struct {
    int32_t count;
    kc_test *tests;
    size_t capacity;
} kc_catalogue;

/* Adds the name of a column: test/FEATURE/LABEL/FIELD, or with no label test/FEATURE/FIELD. */
kc_status kc_catalogue_name_column(kc_names *columns, const char *feature, const char *label,
                                   kc_test_field field, kc_error *error) KC_MUST_USE;

/* Finds the tests among a network's extra columns. Free it also after a failure. */
kc_status kc_catalogue_read(kc_catalogue *catalogue, const kc_names *extras,
                            kc_error *error) KC_MUST_USE;

/* The line of a network's history for tests that came from KINC, which gives no q-values. */
#define KC_CATALOGUE_IMPORTED "run cond-test"

/* Fails if the network's latest tests are those, as no edge would be within any q. */
kc_status kc_catalogue_require_q_values(const kc_names *history, const char *path,
                                        kc_error *error) KC_MUST_USE;

/* Sets the mark of each extra column that belongs to a test. */
void kc_catalogue_mark_columns(const kc_catalogue *catalogue, bool *marks);

void kc_catalogue_free(kc_catalogue *catalogue);

#endif
