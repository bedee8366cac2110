#include "core/model/matrix.h"

#include <stdio.h>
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

static kc_status add_numbers(kc_names *names, int32_t count, kc_error *error)
{
    char name[16];
    for (int32_t i = 0; i < count; i++)
        KC_CHECK(kc_names_add(names, name, (size_t)snprintf(name, sizeof name, "%010d", i), error));
    return KC_OK;
}

kc_status kc_matrix_thin(kc_matrix *subset, const kc_matrix *matrix, int32_t most, kc_error *error)
{
    int32_t count = KC_MIN(most, matrix->genes.count), *genes;
    KC_CHECK(KC_ALLOCATE(genes, count, error));
    for (int32_t i = 0; i < count; i++)
        genes[i] = (int32_t)((int64_t)i * matrix->genes.count / count);
    kc_status status = kc_matrix_select_genes(subset, matrix, genes, count, error);
    free(genes);
    return status;
}

kc_status kc_matrix_create_numbered(kc_matrix *matrix, int32_t genes, int32_t samples,
                                    kc_error *error)
{
    *matrix = (kc_matrix){0};
    KC_CHECK(add_numbers(&matrix->genes, genes, error));
    KC_CHECK(add_numbers(&matrix->samples, samples, error));
    return KC_ALLOCATE(matrix->values, (size_t)genes * (size_t)samples, error);
}

void kc_matrix_free(kc_matrix *matrix)
{
    kc_names_free(&matrix->genes);
    kc_names_free(&matrix->samples);
    free(matrix->values);
    matrix->values = NULL;
}
