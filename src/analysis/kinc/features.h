/* The annotation table of cond-test, read by KINC's rules: columns and labels keep the file's
 * order, and only the given spellings are missing. */
#ifndef KC_ANALYSIS_KINC_FEATURES_H
#define KC_ANALYSIS_KINC_FEATURES_H

#include "io/annotations/grid.h"
#include "io/kinc/tests.h"

typedef struct {
    const char *path, *tests, *types, *delimiter; /* --amx, --feat-tests, --feat-types, --delim */
    const char *missing[2];
} kc_kinc_feature_options;

/* A column that is tested. */
typedef struct {
    int32_t column, first_test;
    const char *type; /* as a .csm spells it */
    int32_t label_count;
    int32_t *labels, *label_sizes; /* each sample's label or -1, and each label's samples */
    double *numbers;               /* in their place for a regression; NaN is missing */
} kc_kinc_feature;

/* A zeroed one is empty. */
typedef struct {
    kc_grid grid;
    int32_t samples, sample_column;
    int32_t *rows; /* of each sample */
    kc_kinc_feature *items;
    int32_t count;
    kc_kinc_tests tests;
} kc_kinc_features;

/* Free them also after a failure. */
kc_status kc_kinc_features_read(kc_kinc_features *features, const kc_kinc_feature_options *options,
                                const kc_names *samples, kc_error *error) KC_MUST_USE;

/* A new user metadata for the .csm; NULL if memory ran out. */
json_t *kc_kinc_features_describe(const kc_kinc_features *features, const kc_names *genes);

void kc_kinc_features_free(kc_kinc_features *features);

#endif
