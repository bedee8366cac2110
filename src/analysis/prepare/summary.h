/* What a matrix's values are like. */
#ifndef KC_ANALYSIS_PREPARE_SUMMARY_H
#define KC_ANALYSIS_PREPARE_SUMMARY_H

#include "core/model/matrix.h"

#include <stdbool.h>

typedef struct {
    int64_t missing, zeros, negative, fractional;
    int32_t constant_genes, empty_genes;
    float least, most;
    double sum;
} kc_matrix_summary;

kc_matrix_summary kc_matrix_summarise(const kc_matrix *matrix);

#endif
