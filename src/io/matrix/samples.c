#include "io/matrix/samples.h"

#include <float.h>
#include <math.h>

enum { TILE = 16 };

/* Several columns at once, as neighbours by name often share cache lines. */
static void gather_columns(const kc_matrix *matrix, const int32_t *genes, const int32_t *samples,
                           int32_t width, kc_sparse_entry *entries, int32_t *counts)
{
    size_t room = (size_t)matrix->genes.count;
    for (size_t place = 0; place < room; place++) {
        const float *row = kc_matrix_row(matrix, genes[place]);
        for (int32_t i = 0; i < width; i++) {
            entries[(size_t)i * room + (size_t)counts[i]] =
                (kc_sparse_entry){genes[place], row[samples[i]]};
            counts[i] += row[samples[i]] != 0;
        }
    }
}

kc_status kc_dataset_visit(const kc_dataset *dataset, const bool *wanted, kc_sample_visitor *visit,
                           void *context, kc_error *error)
{
    if (dataset->sparse)
        return kc_sparse_visit(dataset->sparse, wanted, visit, context, error);
    kc_status status;
    const kc_matrix *matrix = &dataset->matrix;
    size_t room = (size_t)matrix->genes.count;
    int32_t *genes = NULL, *samples = NULL, count = 0;
    kc_sparse_entry *entries = NULL;
    KC_TRY(kc_names_sort(&matrix->genes, &genes, error));
    KC_TRY(kc_names_sort(&matrix->samples, &samples, error));
    KC_TRY(KC_ALLOCATE(entries, TILE * room, error));
    for (int32_t i = 0; i < matrix->samples.count; i++)
        if (!wanted || wanted[samples[i]])
            samples[count++] = samples[i];
    for (int32_t first = 0; first < count; first += TILE) {
        int32_t width = KC_MIN(TILE, count - first), counts[TILE] = {0};
        gather_columns(matrix, genes, samples + first, width, entries, counts);
        for (int32_t i = 0; i < width; i++)
            KC_TRY(
                visit(context, samples[first + i], entries + (size_t)i * room, counts[i], error));
    }
cleanup:
    free(genes);
    free(samples);
    free(entries);
    return status;
}

kc_status kc_dataset_visit_some(const kc_dataset *dataset, int32_t most, kc_sample_visitor *visit,
                                void *context, kc_error *error)
{
    kc_status status;
    int64_t samples = dataset->matrix.samples.count, count = KC_MIN(samples, most);
    int32_t *by_name = NULL;
    bool *wanted = NULL;
    KC_TRY(kc_names_sort(&dataset->matrix.samples, &by_name, error));
    KC_TRY(KC_ALLOCATE(wanted, samples, error));
    for (int64_t i = 0; i < count; i++)
        wanted[by_name[i * samples / count]] = true;
    KC_TRY(kc_dataset_visit(dataset, wanted, visit, context, error));
cleanup:
    free(by_name);
    free(wanted);
    return status;
}

typedef struct {
    kc_sparse *sparse;
    kc_sample_visitor *change;
    void *context;
} rewriting;

static kc_status rewrite_sample(void *context, int32_t sample, kc_sparse_entry *entries,
                                int32_t count, kc_error *error)
{
    const rewriting *self = context;
    if (self->change)
        KC_CHECK(self->change(self->context, sample, entries, count, error));
    for (int32_t i = 0; i < count; i++)
        KC_CHECK(kc_sparse_add(self->sparse, entries[i].gene, sample, entries[i].value, error));
    return KC_OK;
}

kc_status kc_dataset_make_sparse(kc_dataset *dataset, kc_sample_visitor *change, void *context,
                                 kc_error *error)
{
    kc_status status;
    kc_matrix *matrix = &dataset->matrix;
    rewriting self = {NULL, change, context};
    if (dataset->sparse && !change)
        return KC_OK;
    KC_TRY(kc_sparse_create(&self.sparse, &matrix->genes, &matrix->samples, false, error));
    KC_TRY(kc_dataset_visit(dataset, NULL, rewrite_sample, &self, error));
    KC_TRY(kc_sparse_finish(self.sparse, error));
    kc_dataset_replace_values(dataset, NULL);
    dataset->sparse = self.sparse;
    self.sparse = NULL;
cleanup:
    kc_sparse_free(self.sparse);
    return status;
}

kc_status kc_dataset_check_room(const kc_dataset *dataset, int64_t samples, size_t value_bytes,
                                kc_error *error)
{
    int64_t values = dataset->matrix.genes.count * samples;
    size_t needed = (size_t)values * value_bytes;
    if (values <= KC_READ_MAX_CELLS && (!dataset->max_memory || needed <= dataset->max_memory))
        return KC_OK;
    return kc_fail(error,
                   "%d genes by %lld samples need %zu MiB, which is more than %s; take fewer "
                   "samples with --samples, --merge-by or --pool",
                   dataset->matrix.genes.count, (long long)samples, needed >> 20,
                   values <= KC_READ_MAX_CELLS ? "the run may use" : "a dense matrix may have");
}

static kc_status fill_column(void *matrix, int32_t sample, kc_sparse_entry *entries, int32_t count,
                             kc_error *error)
{
    (void)error;
    for (int32_t i = 0; i < count; i++)
        kc_matrix_row(matrix, entries[i].gene)[sample] = entries[i].value;
    return KC_OK;
}

kc_status kc_dataset_make_dense(kc_dataset *dataset, kc_error *error)
{
    kc_matrix dense = dataset->matrix;
    if (!dataset->sparse)
        return KC_OK;
    KC_CHECK(kc_dataset_check_room(dataset, dense.samples.count, sizeof(float), error));
    KC_CHECK(
        KC_ALLOCATE(dense.values, (size_t)dense.genes.count * (size_t)dense.samples.count, error));
    kc_status status = kc_dataset_visit(dataset, NULL, fill_column, &dense, error);
    kc_dataset_replace_values(dataset, dense.values);
    return status;
}

typedef struct {
    const int32_t *group_of;
    size_t genes;
    double *sums; /* one group after another */
    int32_t *sizes;
} summing;

static kc_status add_to_group(void *context, int32_t sample, kc_sparse_entry *entries,
                              int32_t count, kc_error *error)
{
    (void)error;
    const summing *self = context;
    double *sums = self->sums + (size_t)self->group_of[sample] * self->genes;
    self->sizes[self->group_of[sample]]++;
    for (int32_t i = 0; i < count; i++)
        sums[entries[i].gene] += entries[i].value;
    return KC_OK;
}

kc_status kc_dataset_sum_groups(const kc_dataset *dataset, const int32_t *group_of, int32_t groups,
                                bool averages, float **values, kc_error *error)
{
    kc_status status;
    size_t genes = (size_t)dataset->matrix.genes.count, width = (size_t)groups;
    summing self = {.group_of = group_of, .genes = genes};
    KC_TRY(kc_dataset_check_room(dataset, groups, sizeof(double) + sizeof(float), error));
    KC_TRY(KC_ALLOCATE(self.sums, genes * width, error));
    KC_TRY(KC_ALLOCATE(self.sizes, width, error));
    KC_TRY(kc_dataset_visit(dataset, NULL, add_to_group, &self, error));
    KC_TRY(KC_ALLOCATE(*values, genes * width, error));
    for (size_t first = 0; first < width; first += TILE)
        for (size_t gene = 0; gene < genes; gene++)
            for (size_t group = first; group < KC_MIN(first + TILE, width); group++) {
                double value = self.sums[group * genes + gene] / (averages ? self.sizes[group] : 1);
                (*values)[gene * width + group] = fabs(value) <= FLT_MAX ? (float)value : NAN;
            }
cleanup:
    free(self.sums);
    free(self.sizes);
    return status;
}
