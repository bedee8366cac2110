#include "io/matrix/subset.h"

#include "io/text/clean.h"

kc_status kc_dataset_omit(kc_dataset *dataset, const char *what, kc_span name, const char *reason,
                          kc_error *error)
{
    kc_omissions *list = &dataset->omissions;
    int32_t last = list->reasons.count - 1;
    if (last < 0 || strcmp(kc_names_get(&list->reasons, last), reason) != 0)
        KC_CHECK(kc_names_add(&list->reasons, reason, strlen(reason), error));
    KC_CHECK(kc_memory_reserve(&list->items, &list->capacity, (size_t)list->names.count + 1,
                               sizeof *list->items, error));
    list->items[list->names.count] = (kc_omission){what, list->reasons.count - 1};
    return kc_names_add(&list->names, name.data, name.length, error);
}

static kc_status omit_others(kc_dataset *dataset, const char *what, const kc_names *names,
                             const bool *keep, const char *reason, kc_error *error)
{
    for (int32_t i = 0; reason && i < names->count; i++)
        if (!keep[i])
            KC_CHECK(kc_dataset_omit(dataset, what, kc_clean_span(names, i), reason, error));
    return KC_OK;
}

/* Gives back the memory of the values that went. */
static void shrink(kc_matrix *matrix)
{
    size_t count = (size_t)matrix->genes.count * (size_t)matrix->samples.count;
    float *values = matrix->values ? reallocarray(matrix->values, count + 1, sizeof *values) : NULL;
    matrix->values = values ? values : matrix->values;
}

kc_status kc_dataset_keep_genes(kc_dataset *dataset, const bool *keep, const char *reason,
                                kc_error *error)
{
    kc_matrix *matrix = &dataset->matrix;
    KC_CHECK(omit_others(dataset, "gene", &matrix->genes, keep, reason, error));
    size_t row_bytes = (size_t)matrix->samples.count * sizeof(float);
    if (dataset->sparse)
        KC_CHECK(kc_sparse_keep(dataset->sparse, true, keep, matrix->genes.count, error));
    for (int32_t gene = 0, kept = 0; matrix->values && gene < matrix->genes.count; gene++) {
        if (keep[gene] && kept < gene)
            memcpy(kc_matrix_row(matrix, kept), kc_matrix_row(matrix, gene), row_bytes);
        kept += keep[gene];
    }
    kc_clean_keep(&matrix->genes, keep);
    shrink(matrix);
    return KC_OK;
}

kc_status kc_dataset_keep_samples(kc_dataset *dataset, const bool *keep, const char *reason,
                                  kc_error *error)
{
    kc_matrix *matrix = &dataset->matrix;
    KC_CHECK(omit_others(dataset, "sample", &matrix->samples, keep, reason, error));
    if (dataset->sparse)
        KC_CHECK(kc_sparse_keep(dataset->sparse, false, keep, matrix->samples.count, error));
    float *kept = matrix->values;
    for (int32_t gene = 0; matrix->values && gene < matrix->genes.count; gene++) {
        const float *row = kc_matrix_row(matrix, gene);
        for (int32_t sample = 0; sample < matrix->samples.count; sample++)
            if (keep[sample])
                *kept++ = row[sample];
    }
    kc_annotations_keep(&dataset->annotations, keep, matrix->samples.count);
    kc_clean_keep(&matrix->samples, keep);
    shrink(matrix);
    return KC_OK;
}
