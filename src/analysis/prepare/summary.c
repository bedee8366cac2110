#include "analysis/prepare/summary.h"

#include <math.h>

typedef struct {
    float least, most;
} range;

static inline void add_value(kc_matrix_summary *summary, range *gene, float value)
{
    if (isnan(value)) {
        summary->missing++;
        return;
    }
    summary->zeros += value == 0;
    summary->negative += value < 0;
    summary->fractional += fabsf(value) < 0x1p23f && value != (float)(int32_t)value;
    summary->sum += value;
    gene->least = KC_MIN(gene->least, value);
    gene->most = KC_MAX(gene->most, value);
}

static void add_gene(kc_matrix_summary *summary, range gene)
{
    summary->constant_genes += gene.least == gene.most;
    summary->empty_genes += gene.least > gene.most;
    summary->least = KC_MIN(summary->least, gene.least);
    summary->most = KC_MAX(summary->most, gene.most);
}

kc_matrix_summary kc_matrix_summarise(const kc_matrix *matrix)
{
    kc_matrix_summary summary = {.least = INFINITY, .most = -INFINITY};
    for (int32_t gene = 0; gene < matrix->genes.count; gene++) {
        const float *row = kc_matrix_row(matrix, gene);
        range own = {INFINITY, -INFINITY};
        for (int32_t i = 0; i < matrix->samples.count; i++)
            add_value(&summary, &own, row[i]);
        add_gene(&summary, own);
    }
    return summary;
}

typedef struct {
    kc_matrix_summary summary;
    struct {
        range range;
        int32_t entries;
    } * genes;
} sparse_tally;

static kc_status add_sample(void *context, int32_t sample, kc_sparse_entry *entries, int32_t count,
                            kc_error *error)
{
    (void)sample, (void)error;
    sparse_tally *tally = context;
    for (int32_t i = 0; i < count; i++) {
        tally->genes[entries[i].gene].entries++;
        add_value(&tally->summary, &tally->genes[entries[i].gene].range, entries[i].value);
    }
    return KC_OK;
}

kc_status kc_dataset_summarise(const kc_dataset *dataset, kc_matrix_summary *summary,
                               kc_error *error)
{
    const kc_matrix *matrix = &dataset->matrix;
    if (!dataset->sparse) {
        *summary = kc_matrix_summarise(matrix);
        return KC_OK;
    }
    sparse_tally tally = {.summary = {.least = INFINITY, .most = -INFINITY}};
    KC_CHECK(KC_ALLOCATE(tally.genes, matrix->genes.count, error));
    for (int32_t gene = 0; gene < matrix->genes.count; gene++)
        tally.genes[gene].range = (range){INFINITY, -INFINITY};
    kc_status status = kc_sparse_visit(dataset->sparse, NULL, add_sample, &tally, error);
    for (int32_t gene = 0; gene < matrix->genes.count; gene++) {
        int32_t zeros = matrix->samples.count - tally.genes[gene].entries;
        if (zeros) {
            add_value(&tally.summary, &tally.genes[gene].range, 0);
            tally.summary.zeros += zeros - 1;
        }
        add_gene(&tally.summary, tally.genes[gene].range);
    }
    *summary = tally.summary;
    free(tally.genes);
    return status;
}
