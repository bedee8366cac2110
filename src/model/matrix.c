#include "model/matrix.h"

#include <string.h>

kc_status kc_matrix_select_genes(kc_matrix *subset, const kc_matrix *matrix, const int32_t *genes,
                                 int32_t count, kc_error *error)
{
    kc_status status;
    size_t samples = (size_t)matrix->samples.count;
    *subset = (kc_matrix){0};
    KC_TRY(kc_names_copy(&subset->samples, &matrix->samples, error));
    KC_TRY(KC_ALLOCATE(subset->values, (size_t)count * samples, error));
    for (int32_t i = 0; i < count; i++) {
        const char *name = kc_names_get(&matrix->genes, genes[i]);
        KC_TRY(kc_names_add(&subset->genes, name, strlen(name), error));
        memcpy(kc_matrix_row(subset, i), kc_matrix_row(matrix, genes[i]), samples * sizeof(float));
    }
cleanup:
    if (status != KC_OK)
        kc_matrix_free(subset);
    return status;
}

void kc_matrix_free(kc_matrix *matrix)
{
    kc_names_free(&matrix->genes);
    kc_names_free(&matrix->samples);
    free(matrix->values);
    matrix->values = NULL;
}
