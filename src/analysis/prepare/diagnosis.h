/* What kind of values a matrix holds, and so what must be done to them before they are correlated.
 */
#ifndef KC_ANALYSIS_PREPARE_DIAGNOSIS_H
#define KC_ANALYSIS_PREPARE_DIAGNOSIS_H

#include "analysis/prepare/prepare.h"
#include "analysis/prepare/summary.h"

typedef enum {
    KC_VALUES_COUNTS,         /* also estimated or small ones */
    KC_VALUES_UNLOGGED,       /* such as FPKM, TPM or intensities */
    KC_VALUES_SIGNED,         /* too large for logs, but many are negative */
    KC_VALUES_STRAY_NEGATIVE, /* a few are, or they need scaling: the user must say what they mean
                               */
    KC_VALUES_LOGGED,         /* or too small to tell */
    KC_VALUES_OF_CELLS,       /* their counts, or values from which those can be had */
    KC_VALUES_TO_POOL,        /* other values of many cells, which are judged once pooled */
} kc_values_kind;

typedef enum {
    KC_DEPTH_EVEN,
    KC_DEPTH_UNSCALED, /* nearly all of many genes rise and fall with the samples' offsets */
    KC_DEPTH_IN_DOUBT, /* those of a short list do, which one pathway could as well */
} kc_depth;

typedef struct {
    kc_values_kind kind;
    kc_depth depth;
    double following; /* the share of genes that do */
    /* The filter of genes, if min_samples is not 0. */
    double min_expression, min_peak;
    int32_t min_samples;
    bool pools; /* cells, first of all */
} kc_diagnosis;

kc_values_kind kc_values_kind_of(const kc_matrix *matrix, const kc_matrix_summary *summary);

kc_status kc_diagnose(kc_diagnosis *diagnosis, const kc_matrix *matrix, kc_values_kind kind,
                      int threads, kc_error *error) KC_MUST_USE;

/* For so many cells, or pools of them, whose counts can be had. */
kc_diagnosis kc_diagnose_cells(int32_t samples, bool may_pool);

/* Adds the steps that it calls for, as if the depth in doubt were even. A filter that is set stays.
 */
void kc_diagnosis_apply(const kc_diagnosis *diagnosis, kc_prepare_params *params);

/* What the values are, to follow "The values". */
const char *kc_diagnosis_describe(const kc_diagnosis *diagnosis);

/* The flags of kincc prepare that do those steps, each after a space. */
void kc_diagnosis_flags(const kc_diagnosis *diagnosis, char *text, size_t size);

#endif
