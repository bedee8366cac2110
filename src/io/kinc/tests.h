/* The condition tests that a .csm holds. */
#ifndef KC_IO_KINC_TESTS_H
#define KC_IO_KINC_TESTS_H

#include "io/kinc/file.h"

#include <string.h>

/* In the order of a record's results. A zeroed one is empty. */
typedef struct {
    kc_names names; /* Feature__Label, or Feature for a regression */
    kc_names features;
} kc_kinc_tests;

/* NULL for a regression. */
static inline const char *kc_kinc_tests_label(const kc_kinc_tests *tests, int32_t test)
{
    const char *rest =
        kc_names_get(&tests->names, test) + strlen(kc_names_get(&tests->features, test));
    return *rest ? rest + 2 : NULL;
}

/* `label` is NULL for a regression. */
kc_status kc_kinc_tests_add(kc_kinc_tests *tests, const char *feature, const char *label,
                            kc_error *error) KC_MUST_USE;

kc_status kc_kinc_tests_read(kc_kinc_tests *tests, const kc_kinc_file *csm,
                             kc_error *error) KC_MUST_USE;

/* A new user metadata with the genes, the tests and their features; NULL if memory ran out. */
json_t *kc_kinc_tests_describe(const kc_kinc_tests *tests, const kc_names *genes);

/* A new description of a feature of this type, with no labels. */
json_t *kc_kinc_tests_feature(const char *type);

void kc_kinc_tests_free(kc_kinc_tests *tests);

#endif
