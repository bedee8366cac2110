#include "core/model/balance.h"

#include "core/parallel.h"
#include "core/stats/components.h"
#include "core/stats/dot.h"
#include "core/wide.h"
#include "kernels/screen.h"

#include <math.h>

/* These are part of the numeric spec. */
#define CLIP 3.0                /* in standard deviations */
#define LEAST_SQUARE_SHARE 1e-6 /* of the first component's, for another to count */
enum { DAMPED = 50 };
/* From here on chance scores are so small that the screen's rounding would hide the best, so the
 * genes are rounded to its levels. That moves a score by under a thousandth. */
enum { LEAST_ROUNDED_SAMPLES = 512 };

enum { TASK_GENES = 64 };

typedef struct {
    const kc_matrix *matrix;
    const kc_params *params;
    kc_matrix *balanced;
    const int32_t *samples; /* by name, as the columns are until the end */
    double *rows;           /* one for each thread */
    int32_t padded;
} balancer;

/* Gaps become the mean, which becomes 0. A constant gene becomes all zeros. */
static void gather_centred(const balancer *self, const float *values, double *row)
{
    int32_t count = self->matrix->samples.count, present = 0;
    double least = self->params->minexpr, most = self->params->maxexpr, origin = 0;
    for (int32_t s = 0; s < count; s++) {
        double value = values[self->samples[s]];
        bool counts = value >= least && value <= most;
        origin = counts && present == 0 ? value : origin;
        row[s] = counts ? value - origin : 0;
        present += counts;
    }
    double mean = kc_sum(row, self->padded) / KC_MAX(present, 1);
    for (int32_t s = 0; s < count; s++) {
        double value = values[self->samples[s]];
        row[s] -= value >= least && value <= most ? mean : 0;
    }
}

KC_ALSO_WIDE static kc_status standardise(void *context, int64_t task, int thread, kc_error *error)
{
    const balancer *self = context;
    int32_t count = self->matrix->samples.count, padded = self->padded;
    double *row = self->rows + (size_t)thread * (size_t)padded;
    (void)error;
    for (int64_t gene = task * TASK_GENES;
         gene < KC_MIN((task + 1) * TASK_GENES, self->matrix->genes.count); gene++) {
        gather_centred(self, kc_matrix_row(self->matrix, (int32_t)gene), row);
        double bound = CLIP * sqrt(kc_dot(row, row, padded) / count);
        for (int32_t s = 0; s < count; s++)
            row[s] = KC_MAX(-bound, KC_MIN(row[s], bound));
        double mean = kc_sum(row, padded) / count;
        for (int32_t s = 0; s < count; s++)
            row[s] -= mean;
        double length = sqrt(kc_dot(row, row, padded)), scale = length > 0 ? 1 / length : 0;
        float *unit = kc_matrix_row(self->balanced, (int32_t)gene);
        for (int32_t s = 0; s < count; s++)
            unit[s] = (float)(row[s] * scale);
    }
    return KC_OK;
}

/* Rounds where that is due, and puts the samples back in the user's order. */
KC_ALSO_WIDE static kc_status finish(void *context, int64_t task, int thread, kc_error *error)
{
    const balancer *self = context;
    int32_t count = self->matrix->samples.count;
    double *row = self->rows + (size_t)thread * (size_t)self->padded;
    (void)error;
    for (int64_t gene = task * TASK_GENES;
         gene < KC_MIN((task + 1) * TASK_GENES, self->matrix->genes.count); gene++) {
        float *values = kc_matrix_row(self->balanced, (int32_t)gene);
        double farthest = 0;
        for (int32_t s = 0; s < count; s++)
            farthest = KC_MAX(farthest, fabs(row[s] = values[s]));
        double step = count >= LEAST_ROUNDED_SAMPLES && farthest > 0 ? KC_TOP_LEVEL / farthest : 0;
        for (int32_t s = 0; s < count; s++)
            values[self->samples[s]] = (float)(step ? rint(row[s] * step) : row[s]) + 0.0f;
    }
    return KC_OK;
}

/* Each component is scaled by the fourth root of the first undamped one's squares over its own. */
static void choose_shares(const double *squares, double shares[KC_COMPONENTS])
{
    int damped = 0;
    while (damped < DAMPED && squares[damped + 1] > LEAST_SQUARE_SHARE * squares[0])
        damped++;
    for (int c = 0; c < KC_COMPONENTS; c++)
        shares[c] = c < damped ? 1 - sqrt(sqrt(squares[damped] / squares[c])) : 0;
}

size_t kc_balance_bytes(const kc_matrix *matrix)
{
    size_t genes = (size_t)matrix->genes.count + KC_PRODUCT_ROWS;
    return genes * ((size_t)matrix->samples.count + 1) * sizeof(float) +
           kc_components_bytes(matrix->genes.count, matrix->samples.count);
}

kc_status kc_balance(kc_matrix *balanced, const kc_matrix *matrix, const kc_params *params,
                     int threads, kc_error *error)
{
    kc_status status;
    int32_t genes = matrix->genes.count, samples = matrix->samples.count, *gene_order = NULL,
            *sample_order = NULL;
    int64_t tasks = KC_DIVIDE_UP(genes, TASK_GENES);
    balancer self = {matrix, params, balanced, .padded = KC_ROUND_UP(samples, KC_DOT_STRANDS)};
    kc_components components = {0};
    double shares[KC_COMPONENTS];
    *balanced = (kc_matrix){matrix->genes, matrix->samples, NULL};
    KC_TRY(kc_names_sort(&matrix->genes, &gene_order, error));
    KC_TRY(kc_names_sort(&matrix->samples, &sample_order, error));
    KC_TRY(
        KC_ALLOCATE(balanced->values, ((size_t)genes + KC_PRODUCT_ROWS) * (size_t)samples, error));
    KC_TRY(KC_ALLOCATE(self.rows, (size_t)threads * (size_t)self.padded, error));
    self.samples = sample_order;
    kc_component_table table = {balanced->values, genes, samples, gene_order};
    KC_TRY(kc_parallel_for(threads, tasks, standardise, &self, error));
    KC_TRY(kc_components_find(&components, table, threads, error));
    choose_shares(components.squares, shares);
    KC_TRY(kc_components_subtract(&components, shares, table, threads, error));
    KC_TRY(kc_parallel_for(threads, tasks, finish, &self, error));
cleanup:
    kc_components_free(&components);
    free(gene_order);
    free(sample_order);
    free(self.rows);
    return status;
}

kc_params kc_balance_params(void)
{
    kc_params params = kc_params_default();
    params.minsamp = 2;
    params.preout = false;
    params.mincorr = 0;
    return params;
}
