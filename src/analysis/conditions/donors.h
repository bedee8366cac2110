/* Cells of one donor are not independent, so a test counts each donor once. */
#ifndef KC_ANALYSIS_CONDITIONS_DONORS_H
#define KC_ANALYSIS_CONDITIONS_DONORS_H

#include "io/annotations/annotations.h"

#define KC_DONORS_UNKNOWN                                                                          \
    "Cells of one donor are not independent, so tests against annotations give effects, but no p " \
    "or q. --donor COLUMN tests across donors."

/* A zeroed one stands for independent samples. */
typedef struct {
    bool are_unknown; /* the samples are cells, so there can be no p */
    int32_t count;
    int32_t *places; /* the samples of one donor after another, each donor's rising */
    int32_t *starts; /* of each donor among them, and then their end */
} kc_donors;

/* The column of this name, which every sample must have. */
kc_status kc_donors_find_column(const kc_annotations *annotations, const kc_names *samples,
                                const char *name, const kc_annotation **column,
                                kc_error *error) KC_MUST_USE;

/* `samples` has the column's row for each place. Free them also after a failure. */
kc_status kc_donors_group(kc_donors *donors, const kc_annotation *column, const int32_t *samples,
                          int32_t count, kc_error *error) KC_MUST_USE;

/* Over the values that are not NaN; NaN if it has none. */
double kc_donors_mean(const kc_donors *donors, int32_t donor, const double *values);

/* For each place: a number, or NaN; or, with `codes`, whether it has the label. */
typedef struct {
    const double *numbers;
    const int32_t *codes;
    int32_t label, missing;
} kc_predictor;

typedef struct {
    bool is_paired;
    int32_t donors;
    double r;     /* of the donors' means; if paired, only its sign counts */
    double log_p; /* two-sided; NaN for under 3 donors */
} kc_donor_finding;

/* Whether values, by place, go with a predictor. If that varies within most donors, Student's t of
 * their own slopes against 0; else the correlation of their means. */
kc_donor_finding kc_donors_test(const kc_donors *donors, const double *values,
                                kc_predictor predictor);

void kc_donors_free(kc_donors *donors);

#endif
