/* The sample annotations to test, each with its type. */
#ifndef KC_ANALYSIS_CONDITIONS_FEATURES_H
#define KC_ANALYSIS_CONDITIONS_FEATURES_H

#include "analysis/conditions/donors.h"

typedef enum {
    KC_FEATURE_CATEGORICAL,
    KC_FEATURE_QUANTITATIVE,
    KC_FEATURE_ORDINAL
} kc_feature_type;

/* What users type for each constant, in its order, ended by NULL. */
extern const char *const kc_feature_type_names[];

/* Its samples are in order of name, as a gene table's are. */
typedef struct {
    const char *name; /* the annotations' */
    kc_feature_type type;
    kc_names labels; /* those that some sample has, sorted; empty for a number */
    int32_t *codes;  /* each sample's label, or labels.count if it has none; NULL for a number */
    double *numbers; /* each sample's, or its rank if ordinal, or NaN; NULL for labels */
    int32_t *levels; /* which of the distinct numbers each sample has, counted from 0 */
    int32_t level_count;
    const kc_donors *donors;
    int32_t *donor_codes; /* each donor's label, if none has two; else NULL */
} kc_feature;

/* `label` counts only for labels. */
static inline kc_predictor kc_feature_predictor(const kc_feature *feature, int32_t label)
{
    return (kc_predictor){feature->numbers, feature->codes, label, feature->labels.count};
}

/* A zeroed one is empty. It must not be moved. */
typedef struct {
    int32_t count, samples;
    kc_donors donors;
    const char *donor; /* their column, or NULL */
    kc_feature *items; /* in the order of the table's columns */
    kc_names untested; /* a sentence for each column that was left out unasked */
} kc_features;

/* Comma-separated lists, or NULL: the columns to test, and COLUMN:TYPE. */
typedef struct {
    const char *tests, *types;
    const char *donor; /* the column that tells whose each sample is; or NULL */
} kc_feature_options;

/* Logs the type taken for each column, and why any is left out; all may be. The annotations must
 * outlive the features. Free them also after a failure. */
kc_status kc_features_choose(kc_features *features, const kc_annotations *annotations,
                             const kc_names *samples, const kc_feature_options *options,
                             kc_error *error) KC_MUST_USE;

/* For a history: the options that choose exactly these, and a digest of their cells. Free it. */
char *kc_features_describe(const kc_features *features, kc_error *error) KC_MUST_USE;

void kc_features_free(kc_features *features);

#endif
