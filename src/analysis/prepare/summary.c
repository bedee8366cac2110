#include "analysis/prepare/summary.h"

#include <math.h>

kc_matrix_summary kc_matrix_summarise(const kc_matrix *matrix)
{
    kc_matrix_summary summary = {.least = INFINITY, .most = -INFINITY};
    for (int32_t gene = 0; gene < matrix->genes.count; gene++) {
        const float *row = kc_matrix_row(matrix, gene);
        float least = INFINITY, most = -INFINITY;
        for (int32_t i = 0; i < matrix->samples.count; i++) {
            float value = row[i];
            if (isnan(value)) {
                summary.missing++;
                continue;
            }
            summary.zeros += value == 0;
            summary.negative += value < 0;
            summary.fractional += fabsf(value) < 0x1p23f && value != (float)(int32_t)value;
            summary.sum += value;
            least = KC_MIN(least, value);
            most = KC_MAX(most, value);
        }
        summary.constant_genes += least == most;
        summary.empty_genes += least > most;
        summary.least = KC_MIN(summary.least, least);
        summary.most = KC_MAX(summary.most, most);
    }
    return summary;
}
