/* An expression matrix, in the user's order. */
#ifndef KC_CORE_MODEL_MATRIX_H
#define KC_CORE_MODEL_MATRIX_H

#include "core/model/names.h"

/* A zeroed one is empty. Names are unique within each list. */
typedef struct {
    kc_names genes, samples;
    float *values; /* one gene after another; finite, or the quiet NaN 0x7fc00000 for missing */
} kc_matrix;

static inline float *kc_matrix_row(const kc_matrix *matrix, int32_t gene)
{
    return matrix->values + (size_t)gene * (size_t)matrix->samples.count;
}

/* A new matrix of these genes, in this order. A pair's result does not depend on other genes, so
 * a few pairs can be studied without preparing the whole matrix. */
kc_status kc_matrix_select_genes(kc_matrix *subset, const kc_matrix *matrix, const int32_t *genes,
                                 int32_t count, kc_error *error) KC_MUST_USE;

/* The same for at most so many genes, evenly spaced. */
kc_status kc_matrix_thin(kc_matrix *subset, const kc_matrix *matrix, int32_t most,
                         kc_error *error) KC_MUST_USE;

/* A matrix of zeros to fill, for trials. Its genes and samples are named by number, in order. */
kc_status kc_matrix_create_numbered(kc_matrix *matrix, int32_t genes, int32_t samples,
                                    kc_error *error) KC_MUST_USE;

void kc_matrix_free(kc_matrix *matrix);

#endif
