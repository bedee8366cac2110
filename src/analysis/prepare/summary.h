/* What a matrix's values are like. */
#ifndef KC_ANALYSIS_PREPARE_SUMMARY_H
#define KC_ANALYSIS_PREPARE_SUMMARY_H

#include "io/matrix/read.h"

#include <stdbool.h>

typedef struct {
    int64_t missing, zeros, negative, fractional;
    int32_t constant_genes, empty_genes;
    float least, most;
    double sum;
} kc_matrix_summary;

kc_matrix_summary kc_matrix_summarise(const kc_matrix *matrix);

/* The same, of dense or sparse values. */
kc_status kc_dataset_summarise(const kc_dataset *dataset, kc_matrix_summary *summary,
                               kc_error *error) KC_MUST_USE;

#endif
