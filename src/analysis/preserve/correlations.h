/* Pearson's r of every two genes of a list, with the same bits on any machine. */
#ifndef KC_ANALYSIS_PRESERVE_CORRELATIONS_H
#define KC_ANALYSIS_PRESERVE_CORRELATIONS_H

#include "core/model/matrix.h"

enum { KC_CORRELATION_LANES = 8 };

/* A zeroed one may be freed. The diagonal is 0, as is the rest of a row up to the stride. */
typedef struct {
    int32_t genes;
    size_t stride; /* a multiple of the lanes */
    float *values;
} kc_correlations;

static inline float *kc_correlations_row(const kc_correlations *correlations, int32_t gene)
{
    return correlations->values + (size_t)gene * correlations->stride;
}

/* All 0. */
kc_status kc_correlations_create(kc_correlations *correlations, int32_t genes,
                                 kc_error *error) KC_MUST_USE;

/* Samples are summed in the order `by_name`, and a gap counts as the gene's mean. */
kc_status kc_correlations_find(kc_correlations *correlations, const kc_matrix *matrix,
                               const int32_t *by_name, const int32_t *genes, int32_t count,
                               int threads, kc_error *error) KC_MUST_USE;

#endif
