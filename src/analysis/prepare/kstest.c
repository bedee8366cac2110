/* Outlier samples: the Kolmogorov-Smirnov distance of each from the pool of all values. */
#include "analysis/prepare/steps.h"

#include "analysis/prepare/column.h"
#include "core/log.h"
#include "io/matrix/subset.h"
#include "io/text/clean.h"

#include <math.h>

enum { HALF_BITS = 16, HALVES = 1 << HALF_BITS };

/* The pool is sorted in half the matrix's memory: the upper half of a value's key picks a bucket,
 * and only the lower half is stored. */
typedef struct {
    int64_t *starts; /* of each bucket, and the end of the last */
    uint16_t *lows;
    double *distances; /* for each sample */
} ks_job;

static int compare_lows(const void *left, const void *right)
{
    return *(const uint16_t *)left - *(const uint16_t *)right;
}

/* `counts` is zero before and after. */
static void sort_bucket(uint16_t *lows, int64_t length, int64_t *counts)
{
    if (length < HALVES / 32) {
        qsort(lows, (size_t)length, sizeof *lows, compare_lows);
        return;
    }
    for (int64_t i = 0; i < length; i++)
        counts[lows[i]]++;
    for (int32_t low = 0; low < HALVES; low++)
        for (; counts[low] > 0; counts[low]--)
            *lows++ = (uint16_t)low;
}

static kc_status sort_pool(ks_job *job, const kc_matrix *matrix, kc_error *error)
{
    size_t cells = (size_t)matrix->genes.count * (size_t)matrix->samples.count;
    int64_t *counts;
    KC_CHECK(KC_ALLOCATE(job->starts, HALVES + 1, error));
    KC_CHECK(KC_ALLOCATE(job->lows, cells, error));
    KC_CHECK(KC_ALLOCATE(counts, HALVES, error));
    for (size_t i = 0; i < cells; i++)
        counts[kc_column_key(matrix->values[i]) >> HALF_BITS] += !isnan(matrix->values[i]);
    for (int32_t bucket = 0; bucket < HALVES; bucket++)
        job->starts[bucket + 1] = job->starts[bucket] + counts[bucket];
    for (size_t i = 0; i < cells; i++) {
        uint32_t key = kc_column_key(matrix->values[i]), bucket = key >> HALF_BITS;
        if (!isnan(matrix->values[i]))
            job->lows[job->starts[bucket] + --counts[bucket]] = (uint16_t)key;
    }
    for (int32_t bucket = 0; bucket < HALVES; bucket++)
        sort_bucket(job->lows + job->starts[bucket], job->starts[bucket + 1] - job->starts[bucket],
                    counts);
    free(counts);
    return KC_OK;
}

/* How many of the pool's values have a key below this one. */
static int64_t count_below(const ks_job *job, uint32_t key)
{
    int64_t low = job->starts[key >> HALF_BITS], high = job->starts[(key >> HALF_BITS) + 1];
    while (low < high) {
        int64_t middle = low + (high - low) / 2;
        if (job->lows[middle] < (uint16_t)key)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The gap is largest just before or just after one of the sample's values. It is found in integers,
 * which the limits on a matrix keep below 2^53. */
static void measure_sample(void *context, int32_t sample, const kc_column_entry *sorted,
                           int32_t count)
{
    const ks_job *job = context;
    int64_t pool = job->starts[HALVES], widest = 0;
    for (int32_t first = 0, end; first < count; first = end) {
        end = kc_column_run_end(sorted, count, first);
        int64_t before = count_below(job, sorted[first].key) * count - first * pool;
        int64_t after = end * pool - count_below(job, sorted[first].key + 1) * count;
        widest = KC_MAX(widest, KC_MAX(before, after));
    }
    job->distances[sample] = count ? (double)widest / (double)(pool * count) : 1;
}

kc_status kc_prepare_kstest(kc_dataset *dataset, const kc_prepare_params *params, int threads,
                            kc_error *error)
{
    kc_status status;
    const kc_matrix *matrix = &dataset->matrix;
    int32_t samples = matrix->samples.count, kept = 0;
    ks_job job = {0};
    bool *keep = NULL;
    double widest_kept = 0;
    KC_TRY(KC_ALLOCATE(job.distances, samples, error));
    KC_TRY(KC_ALLOCATE(keep, samples, error));
    KC_TRY(sort_pool(&job, matrix, error));
    KC_TRY(kc_column_visit(matrix, 0, samples, threads, measure_sample, &job, error));
    for (int32_t i = 0; i < samples; i++) {
        keep[i] = job.distances[i] < params->ks_threshold;
        kept += keep[i];
        if (keep[i])
            widest_kept = KC_MAX(widest_kept, job.distances[i]);
        else
            kc_log_info("KS test: left out %s, with D = %.4f", kc_names_get(&matrix->samples, i),
                        job.distances[i]);
    }
    if (kept < 2)
        KC_TRY(kc_fail(error,
                       "too few samples: only %d of %d have a KS distance under %g; raise "
                       "--ks-threshold, or scale the samples with --cpm",
                       kept, samples, params->ks_threshold));
    KC_TRY(kc_dataset_keep_samples(dataset, keep, "its values are distributed unlike those of all",
                                   error));
    kc_log_info("KS test: kept %d of %d samples, with D up to %.4f", kept, samples, widest_kept);
cleanup:
    free(job.starts);
    free(job.lows);
    free(job.distances);
    free(keep);
    return status;
}
