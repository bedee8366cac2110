#include "io/matrix/subset.h"

#include "io/text/clean.h"

void kc_dataset_keep_genes(kc_dataset *dataset, const bool *keep)
{
    kc_matrix *matrix = &dataset->matrix;
    size_t row_bytes = (size_t)matrix->samples.count * sizeof(float);
    for (int32_t gene = 0, kept = 0; gene < matrix->genes.count; gene++) {
        if (keep[gene] && kept < gene)
            memcpy(kc_matrix_row(matrix, kept), kc_matrix_row(matrix, gene), row_bytes);
        kept += keep[gene];
    }
    kc_clean_keep(&matrix->genes, keep);
}

void kc_dataset_keep_samples(kc_dataset *dataset, const bool *keep)
{
    kc_matrix *matrix = &dataset->matrix;
    float *kept = matrix->values;
    for (int32_t gene = 0; gene < matrix->genes.count; gene++) {
        const float *row = kc_matrix_row(matrix, gene);
        for (int32_t sample = 0; sample < matrix->samples.count; sample++)
            if (keep[sample])
                *kept++ = row[sample];
    }
    kc_annotations_keep(&dataset->annotations, keep, matrix->samples.count);
    kc_clean_keep(&matrix->samples, keep);
}
