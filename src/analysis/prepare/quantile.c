/* Quantile normalisation (Bolstad and others, 2003), with ties and missing values treated as by
 * preprocessCore. */
#include "analysis/prepare/steps.h"

#include "analysis/prepare/column.h"
#include "core/log.h"

typedef struct {
    kc_matrix *matrix;
    double *target;
    double *sums;     /* a target's worth for each group of samples in the current wave */
    bool *has_values; /* for each sample */
    int32_t first;    /* sample of the wave */
} quantile_job;

/* Adds the sample's quantiles at i / (genes - 1) to its group's sums. */
static void add_quantiles(void *context, int32_t sample, const kc_column_entry *sorted,
                          int32_t count)
{
    const quantile_job *job = context;
    int64_t genes = job->matrix->genes.count, steps = KC_MAX(genes - 1, 1);
    double *sums = job->sums + (sample - job->first) / KC_COLUMN_GROUP * genes;
    job->has_values[sample] = count > 0;
    for (int64_t i = 0; count > 0 && i < genes; i++) {
        int64_t below = i * (count - 1) / steps, rest = i * (count - 1) % steps;
        double low = kc_column_value(sorted[below]),
               high = kc_column_value(sorted[below + (rest > 0)]);
        sums[i] += low + (high - low) * ((double)rest / (double)steps);
    }
}

/* A value with mid-rank r, from 0, becomes the target at r / (count - 1); a lone one, its middle.
 */
static void assign_target(void *context, int32_t sample, const kc_column_entry *sorted,
                          int32_t count)
{
    const quantile_job *job = context;
    int64_t last = job->matrix->genes.count - 1, steps = 2 * KC_MAX(count - 1, 1);
    for (int32_t first = 0, end; first < count; first = end) {
        end = kc_column_run_end(sorted, count, first);
        int64_t position = last * (count > 1 ? first + end - 1 : 1);
        int64_t below = position / steps, rest = position % steps;
        double low = job->target[below], high = job->target[below + (rest > 0)];
        float value = (float)(low + (high - low) * ((double)rest / (double)steps));
        for (int32_t i = first; i < end; i++)
            kc_matrix_row(job->matrix, sorted[i].gene)[sample] = value;
    }
}

kc_status kc_prepare_quantile(kc_dataset *dataset, const kc_prepare_params *params, int threads,
                              kc_error *error)
{
    (void)params;
    kc_status status;
    quantile_job job = {.matrix = &dataset->matrix};
    size_t genes = (size_t)job.matrix->genes.count;
    int32_t samples = job.matrix->samples.count, used = 0;
    int32_t groups = KC_MIN(threads, KC_DIVIDE_UP(samples, KC_COLUMN_GROUP));
    KC_TRY(KC_ALLOCATE(job.target, genes, error));
    KC_TRY(KC_ALLOCATE(job.sums, (size_t)groups * genes, error));
    KC_TRY(KC_ALLOCATE(job.has_values, samples, error));
    /* The groups' sums are added in the groups' order, however many make a wave. */
    for (; job.first < samples; job.first += groups * KC_COLUMN_GROUP) {
        KC_TRY(kc_column_visit(job.matrix, job.first,
                               KC_MIN(job.first + groups * KC_COLUMN_GROUP, samples), threads,
                               add_quantiles, &job, error));
        for (size_t i = 0; i < (size_t)groups * genes; i++) {
            job.target[i % genes] += job.sums[i];
            job.sums[i] = 0;
        }
    }
    for (int32_t i = 0; i < samples; i++)
        used += job.has_values[i];
    for (size_t i = 0; used && i < genes; i++)
        job.target[i] /= used;
    KC_TRY(kc_column_visit(job.matrix, 0, samples, threads, assign_target, &job, error));
    kc_log_info("quantile normalisation: %d samples now share one distribution", used);
cleanup:
    free(job.target);
    free(job.sums);
    free(job.has_values);
    return status;
}
