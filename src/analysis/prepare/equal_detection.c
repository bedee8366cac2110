/* Equal depth where no counts can be had. A cell's depth is then the number of genes that it shows,
 * and each gene gets the same distribution in each band of depth as it has over all. That also
 * removes what truly goes with depth. */
#include "analysis/prepare/steps.h"

#include "analysis/prepare/single_cells.h"
#include "core/log.h"
#include "core/parallel.h"
#include "core/random.h"
#include "io/matrix/samples.h"
#include "io/text/clean.h"

#include <xxhash.h>

enum { LEAST_IN_BAND = KC_LEAST_FOR_BANDS / 2, MOST_BANDS = 50 };

typedef struct {
    double value;
    uint64_t tie;
    int32_t sample;
} ranked;

typedef struct {
    kc_dataset *dataset;
    int32_t *by_name;
    ranked *depths; /* by sample, and then rising */
    int32_t *cells; /* in each sample */
} equaliser;

static int compare_ranked(const void *left, const void *right)
{
    const ranked *a = left, *b = right;
    return a->value != b->value ? (a->value > b->value) - (a->value < b->value)
                                : (a->tie > b->tie) - (a->tie < b->tie);
}

static kc_status add_cell(void *context, int32_t cell, kc_sparse_entry *entries, int32_t count,
                          kc_error *error)
{
    (void)entries, (void)error;
    const equaliser *self = context;
    const kc_dataset *cells = self->dataset->cells;
    int32_t sample = !cells ? cell
                            : kc_names_find(&self->dataset->matrix.samples, self->by_name,
                                            kc_annotation_text(cells->annotations.columns, cell));
    if (sample >= 0)
        self->depths[sample].value += (count - self->depths[sample].value) / ++self->cells[sample];
    return KC_OK;
}

static kc_status equalise_gene(void *context, int64_t gene, int thread, kc_error *error)
{
    (void)thread;
    const equaliser *self = context;
    const kc_matrix *matrix = &self->dataset->matrix;
    int64_t samples = matrix->samples.count, bands = KC_MIN(samples / LEAST_IN_BAND, MOST_BANDS);
    float *row = kc_matrix_row(matrix, (int32_t)gene);
    kc_span name = kc_clean_span(&matrix->genes, (int32_t)gene);
    kc_random random = {XXH3_64bits(name.data, name.length)};
    ranked *banded;
    KC_CHECK(KC_ALLOCATE(banded, 2 * samples, error));
    ranked *all = banded + samples;
    for (int64_t i = 0; i < samples; i++) {
        int32_t sample = self->depths[i].sample;
        all[i] = banded[i] = (ranked){row[sample], kc_random_next(&random), sample};
    }
    qsort(all, (size_t)samples, sizeof *all, compare_ranked);
    for (int64_t band = 0; band < bands; band++) {
        int64_t first = band * samples / bands, count = (band + 1) * samples / bands - first;
        qsort(banded + first, (size_t)count, sizeof *banded, compare_ranked);
        for (int64_t i = 0; i < count; i++)
            row[banded[first + i].sample] =
                (float)all[(i * samples + kc_random_below(&random, samples)) / count].value;
    }
    free(banded);
    return KC_OK;
}

kc_status kc_prepare_equal_detection(kc_dataset *dataset, const kc_prepare_params *params,
                                     int threads, kc_error *error)
{
    kc_status status;
    int32_t samples = dataset->matrix.samples.count;
    equaliser self = {.dataset = dataset};
    if (params->batch || params->covariates)
        return kc_fail(error, "without counts, --equal-depth cannot remove batches or covariates; "
                              "do that in a second run");
    KC_TRY(kc_names_sort(&dataset->matrix.samples, &self.by_name, error));
    KC_TRY(KC_ALLOCATE(self.depths, samples, error));
    KC_TRY(KC_ALLOCATE(self.cells, samples, error));
    for (int32_t place = 0; place < samples; place++)
        self.depths[self.by_name[place]] = (ranked){0, (uint64_t)place, self.by_name[place]};
    KC_TRY(
        kc_dataset_visit(dataset->cells ? dataset->cells : dataset, NULL, add_cell, &self, error));
    qsort(self.depths, (size_t)samples, sizeof *self.depths, compare_ranked);
    if (samples < KC_LEAST_FOR_BANDS)
        KC_TRY(kc_fail(error,
                       "without counts, --equal-depth needs %d samples; pool less, or give "
                       "the counts",
                       KC_LEAST_FOR_BANDS));
    KC_TRY(kc_parallel_for(threads, dataset->matrix.genes.count, equalise_gene, &self, error));
    kc_log_info("gave each gene one distribution in cells that show from %.0f to %.0f genes",
                self.depths[0].value, self.depths[samples - 1].value);
cleanup:
    free(self.by_name);
    free(self.depths);
    free(self.cells);
    return status;
}
