#include "analysis/preserve/correlations.h"

#include "core/allowance.h"
#include "core/parallel.h"
#include "core/wide.h"
#include "kernels/product.h"

#include <math.h>

enum { BLOCK = KC_PRODUCT_WIDTH };

typedef struct {
    kc_correlations *correlations;
    size_t samples;
    kc_product_row *blocks; /* for each block of genes, a row for each sample */
} job;

kc_status kc_correlations_create(kc_correlations *correlations, int32_t genes, kc_error *error)
{
    *correlations =
        (kc_correlations){genes, KC_ROUND_UP((size_t)genes, KC_CORRELATION_LANES), NULL};
    KC_CHECK(kc_allowance_require((size_t)genes * correlations->stride * sizeof(float), error));
    return KC_ALLOCATE(correlations->values, (size_t)genes * correlations->stride, error);
}

/* To mean 0 and length 1, down a column of a block. */
static void standardise(const float *values, const int32_t *by_name, size_t samples,
                        kc_product_row *block, int32_t column)
{
    double sum = 0, present = 0, squares = 0;
    for (size_t s = 0; s < samples; s++)
        if (!isnan(values[by_name[s]])) {
            sum += values[by_name[s]];
            present++;
        }
    double mean = sum / present;
    for (size_t s = 0; s < samples; s++)
        if (!isnan(values[by_name[s]]))
            squares += (values[by_name[s]] - mean) * (values[by_name[s]] - mean);
    for (size_t s = 0; s < samples && squares > 0; s++)
        if (!isnan(values[by_name[s]]))
            block[s][column] = (float)((values[by_name[s]] - mean) / sqrt(squares));
}

/* A block's genes with themselves and all earlier ones. */
KC_ALSO_WIDE static kc_status multiply(void *context, int64_t block, int thread, kc_error *error)
{
    const job *self = context;
    const kc_correlations *out = self->correlations;
    int32_t first = (int32_t)block * BLOCK, end = KC_MIN(first + BLOCK, out->genes);
    kc_product_row part[KC_PRODUCT_ROWS];
    (void)thread, (void)error;
    for (int32_t gene = 0; gene < end; gene += KC_PRODUCT_ROWS) {
        kc_product(part, &self->blocks[(size_t)(gene / BLOCK) * self->samples][gene % BLOCK], 1,
                   BLOCK, self->blocks + (size_t)block * self->samples, self->samples);
        for (int32_t a = gene; a < KC_MIN(gene + KC_PRODUCT_ROWS, end); a++)
            for (int32_t b = KC_MAX(first, a + 1); b < end; b++)
                kc_correlations_row(out, a)[b] = kc_correlations_row(out, b)[a] =
                    part[a - gene][b - first];
    }
    return KC_OK;
}

kc_status kc_correlations_find(kc_correlations *correlations, const kc_matrix *matrix,
                               const int32_t *by_name, const int32_t *genes, int32_t count,
                               int threads, kc_error *error)
{
    job self = {correlations, (size_t)matrix->samples.count, NULL};
    int64_t blocks = KC_DIVIDE_UP(count, BLOCK);
    KC_CHECK(kc_correlations_create(correlations, count, error));
    KC_CHECK(KC_ALLOCATE(self.blocks, (size_t)blocks * self.samples, error));
    for (int32_t i = 0; i < count; i++)
        standardise(kc_matrix_row(matrix, genes[i]), by_name, self.samples,
                    self.blocks + (size_t)(i / BLOCK) * self.samples, i % BLOCK);
    kc_status status = kc_parallel_for(threads, blocks, multiply, &self, error);
    free(self.blocks);
    return status;
}
