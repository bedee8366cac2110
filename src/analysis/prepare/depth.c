#include "analysis/prepare/depth.h"

#include "analysis/prepare/column.h"
#include "analysis/prepare/steps.h"
#include "analysis/prepare/summary.h"
#include "core/log.h"
#include "core/parallel.h"
#include "core/stats/elementary.h"
#include "core/stats/sort.h"
#include "io/text/clean.h"

#include <float.h>
#include <math.h>

/* Fewer genes without a zero give no sure median. */
enum { LEAST_COMPLETE = 20 };
enum { LARGEST_LOG = 64 };

typedef struct {
    const kc_matrix *matrix;
    bool of_logs;      /* the values are to be logged first */
    const bool *empty; /* samples that are passed over, or NULL */
    int32_t *by_name;  /* the samples */
    double *means;     /* of each gene; NaN for one that is not used */
    double *medians;
} median_job;

static double value_at(const median_job *job, int32_t gene, int32_t sample)
{
    float value = kc_matrix_row(job->matrix, gene)[sample];
    return job->empty && job->empty[sample] ? NAN
           : job->of_logs && !isnan(value)  ? kc_stats_log(value)
                                            : value;
}

static bool has_zero(const median_job *job, int32_t gene)
{
    const float *row = kc_matrix_row(job->matrix, gene);
    for (int32_t i = 0; i < job->matrix->samples.count; i++)
        if (row[i] == 0 && !(job->empty && job->empty[i]))
            return true;
    return false;
}

static kc_status find_mean(void *context, int64_t gene, int thread, kc_error *error)
{
    (void)thread, (void)error;
    const median_job *job = context;
    double sum = 0, count = 0;
    for (int32_t i = 0; !isnan(job->means[gene]) && i < job->matrix->samples.count; i++) {
        double value = value_at(job, (int32_t)gene, job->by_name[i]);
        count += !isnan(value);
        sum += isnan(value) ? 0 : value;
    }
    job->means[gene] = count ? sum / count : NAN;
    return KC_OK;
}

static kc_status find_medians(void *context, int64_t group, int thread, kc_error *error)
{
    (void)thread;
    const median_job *job = context;
    kc_status status = KC_OK;
    int32_t first = (int32_t)group * KC_COLUMN_GROUP;
    double *differences;
    KC_CHECK(KC_ALLOCATE(differences, job->matrix->genes.count, error));
    for (int32_t i = first; i < KC_MIN(first + KC_COLUMN_GROUP, job->matrix->samples.count); i++) {
        size_t count = 0;
        for (int32_t gene = 0; gene < job->matrix->genes.count; gene++)
            if (!isnan(job->means[gene])) {
                differences[count] = value_at(job, gene, i) - job->means[gene];
                count += !isnan(differences[count]);
            }
        KC_TRY(kc_sort_doubles(differences, count, error));
        job->medians[i] = count ? (differences[(count - 1) / 2] + differences[count / 2]) / 2 : NAN;
    }
cleanup:
    free(differences);
    return status;
}

/* Over the genes with no zero, if they are enough; `*complete` counts them. Otherwise over all,
 * unless logs are taken, which leaves `medians` NULL. */
static kc_status find_median_differences(median_job *job, int32_t *complete, int threads,
                                         kc_error *error)
{
    kc_status status;
    int32_t genes = job->matrix->genes.count, samples = job->matrix->samples.count;
    KC_TRY(kc_names_sort(&job->matrix->samples, &job->by_name, error));
    KC_TRY(KC_ALLOCATE(job->means, genes, error));
    *complete = 0;
    for (int32_t gene = 0; gene < genes; gene++) {
        job->means[gene] = has_zero(job, gene) ? NAN : 0;
        *complete += job->means[gene] == 0;
    }
    if (*complete < LEAST_COMPLETE && job->of_logs)
        goto cleanup;
    if (*complete < LEAST_COMPLETE)
        memset(job->means, 0, (size_t)genes * sizeof *job->means);
    KC_TRY(KC_ALLOCATE(job->medians, samples, error));
    KC_TRY(kc_parallel_for(threads, genes, find_mean, job, error));
    KC_TRY(
        kc_parallel_for(threads, KC_DIVIDE_UP(samples, KC_COLUMN_GROUP), find_medians, job, error));
cleanup:
    free(job->by_name);
    free(job->means);
    return status;
}

kc_status kc_depth_find_offsets(const kc_matrix *matrix, double **offsets, int threads,
                                kc_error *error)
{
    int32_t complete;
    median_job job = {.matrix = matrix};
    kc_status status = find_median_differences(&job, &complete, threads, error);
    for (int32_t i = 0; status == KC_OK && i < matrix->samples.count; i++)
        job.medians[i] = isnan(job.medians[i]) ? 0 : job.medians[i];
    *offsets = job.medians;
    return status;
}

static bool are_logs_of_counts(const float *least, int count, kc_log_scale *scale)
{
    double first = kc_stats_exp(least[0] * scale->unit), last = 0;
    scale->alpha = first < 0.95 ? first : first - floor(first - 0.05);
    for (int i = 1; i < count; i++) {
        double step = kc_stats_exp(least[i] * scale->unit) - first;
        if (!(step < 1e5 && fabs(step - rint(step)) < 0.1 && rint(step) > last))
            return false;
        last = rint(step);
    }
    scale->alpha = first > 1.05 && fabs(scale->alpha - 1) < 0.05 ? 1 : scale->alpha;
    return count >= 6;
}

kc_log_scale kc_depth_find_scale(const kc_matrix *matrix)
{
    enum { DISTINCT = 14 };
    static const double units[] = {KC_STATS_LN_2, 1, KC_STATS_LN_10};
    float least[DISTINCT + 1], bound = INFINITY;
    int count = 0;
    int64_t at_least = 0;
    for (size_t i = 0; i < (size_t)matrix->genes.count * (size_t)matrix->samples.count; i++) {
        float value = matrix->values[i];
        if (!(value < bound))
            continue;
        int at = 0;
        while (at < count && least[at] < value)
            at++;
        bool is_new = at == count || least[at] > value;
        at_least = at ? at_least : is_new ? 1 : at_least + 1;
        if (!is_new)
            continue;
        memmove(least + at + 1, least + at, (size_t)(count - at) * sizeof *least);
        least[at] = value;
        count += count < DISTINCT;
        bound = count == DISTINCT ? least[DISTINCT - 1] : INFINITY;
    }
    for (size_t i = 0; count && i < KC_COUNT_OF(units); i++) {
        kc_log_scale scale = {.unit = units[i], .of_counts = true};
        if (are_logs_of_counts(least, count, &scale))
            return scale;
    }
    bool has_floor =
        count && (least[0] == 0 || (least[0] > -64 && at_least > matrix->samples.count));
    return has_floor ? (kc_log_scale){KC_STATS_LN_2, kc_stats_exp(least[0] * KC_STATS_LN_2), false}
                     : (kc_log_scale){0};
}

static void log_range(const char *what, const double *values, int32_t count)
{
    double least = INFINITY, most = -INFINITY;
    for (int32_t i = 0; i < count; i++)
        least = fmin(least, values[i]), most = fmax(most, values[i]);
    kc_log_info("%s range from %.6g to %.6g", what, least, most);
}

/* In the order of the genes' names. `*zeros` counts those values. */
static kc_status add_up_samples(const kc_matrix *matrix, const char *flag, double *totals,
                                int64_t *zeros, kc_error *error)
{
    kc_status status = KC_OK;
    int32_t *genes;
    KC_CHECK(kc_names_sort(&matrix->genes, &genes, error));
    for (int32_t g = 0; g < matrix->genes.count; g++) {
        const float *row = kc_matrix_row(matrix, genes[g]);
        for (int32_t i = 0; i < matrix->samples.count; i++) {
            if (row[i] < 0)
                KC_TRY(kc_fail(error,
                               "%s needs counts, but gene '%.*s' is %g in sample '%.*s'; leave "
                               "it out for values that are logged or centred",
                               flag, KC_SHOW(kc_clean_span(&matrix->genes, genes[g])), row[i],
                               KC_SHOW(kc_clean_span(&matrix->samples, i))));
            totals[i] += isnan(row[i]) ? 0 : row[i];
            *zeros += row[i] == 0;
        }
    }
cleanup:
    free(genes);
    return status;
}

/* A sample whose divisor is 0 becomes missing. */
static void divide_samples(kc_matrix *matrix, double scale, const double *divisors)
{
    kc_name_list empty = {0};
    for (int32_t gene = 0; gene < matrix->genes.count; gene++) {
        float *row = kc_matrix_row(matrix, gene);
        for (int32_t i = 0; i < matrix->samples.count; i++) {
            double scaled = row[i] * scale / divisors[i];
            row[i] = scaled <= FLT_MAX ? (float)scaled : NAN;
        }
    }
    for (int32_t i = 0; i < matrix->samples.count; i++)
        if (divisors[i] == 0)
            kc_name_list_add(&empty, kc_clean_span(&matrix->samples, i));
    if (empty.count)
        kc_log_warning("samples with no counts, whose values are now missing: %s",
                       kc_name_list_text(&empty));
}

kc_status kc_prepare_cpm(kc_dataset *dataset, const kc_prepare_params *params, int threads,
                         kc_error *error)
{
    (void)params, (void)threads;
    double *totals;
    int64_t zeros = 0;
    KC_CHECK(KC_ALLOCATE(totals, dataset->matrix.samples.count, error));
    kc_status status = add_up_samples(&dataset->matrix, "--cpm", totals, &zeros, error);
    if (status == KC_OK) {
        log_range("counts per million: the samples' totals", totals, dataset->matrix.samples.count);
        divide_samples(&dataset->matrix, 1e6, totals);
    }
    free(totals);
    return status;
}

/* Anders and Huber (2010). Sparse counts have too few genes for their median, and get totals. */
kc_status kc_prepare_size_factors(kc_dataset *dataset, const kc_prepare_params *params, int threads,
                                  kc_error *error)
{
    (void)params;
    kc_status status;
    kc_matrix *matrix = &dataset->matrix;
    int32_t samples = matrix->samples.count, complete;
    int64_t zeros = 0;
    size_t filled = 0;
    double *factors = NULL, *sorted = NULL;
    bool *empty = NULL;
    median_job job = {.matrix = matrix, .of_logs = true};
    KC_TRY(KC_ALLOCATE(factors, samples, error));
    KC_TRY(KC_ALLOCATE(sorted, samples, error));
    KC_TRY(KC_ALLOCATE(empty, samples, error));
    KC_TRY(add_up_samples(matrix, "--size-factors", factors, &zeros, error));
    for (int32_t i = 0; i < samples; i++) {
        empty[i] = factors[i] == 0;
        sorted[filled] = factors[i];
        filled += !empty[i];
    }
    job.empty = empty;
    if (2 * zeros <= (int64_t)matrix->genes.count * samples)
        KC_TRY(find_median_differences(&job, &complete, threads, error));
    KC_TRY(kc_sort_doubles(sorted, filled, error));
    for (int32_t i = 0; i < samples; i++)
        if (!empty[i])
            factors[i] = job.medians && !isnan(job.medians[i])
                             ? kc_stats_exp(job.medians[i])
                             : 2 * factors[i] / (sorted[(filled - 1) / 2] + sorted[filled / 2]);
    log_range(job.medians ? "size factors, by the median of ratios,"
                          : "size factors, by the samples' totals,",
              factors, samples);
    divide_samples(matrix, 1, factors);
cleanup:
    free(job.medians);
    free(factors);
    free(sorted);
    free(empty);
    return status;
}

typedef struct {
    kc_matrix *matrix;
    kc_log_scale scale;
    const double *offsets; /* NULL to undo the logs */
} offset_job;

/* Zeros less their samples' offsets would all rise and fall together, so it is x that is scaled. */
static kc_status rescale_gene(void *context, int64_t gene, int thread, kc_error *error)
{
    (void)thread, (void)error;
    const offset_job *job = context;
    double unit = job->scale.unit, alpha = job->scale.alpha;
    float *row = kc_matrix_row(job->matrix, (int32_t)gene);
    for (int32_t i = 0; i < job->matrix->samples.count; i++) {
        if (isnan(row[i]))
            continue;
        double x = unit ? fmax(kc_stats_exp(row[i] * unit) - alpha, 0) : 0;
        double result = !job->offsets ? rint(x)
                        : unit
                            ? kc_stats_log(x * kc_stats_exp(-job->offsets[i] * unit) + alpha) / unit
                            : row[i] - job->offsets[i];
        row[i] = fabs(result) <= FLT_MAX ? (float)result : NAN;
    }
    return KC_OK;
}

kc_status kc_prepare_remove_depth(kc_dataset *dataset, const kc_prepare_params *params, int threads,
                                  kc_error *error)
{
    kc_status status;
    kc_matrix *matrix = &dataset->matrix;
    double *offsets = NULL;
    offset_job job = {matrix, kc_depth_find_scale(matrix), NULL};
    float most = kc_matrix_summarise(matrix).most;
    if (most > LARGEST_LOG)
        return kc_fail(
            error,
            "--remove-depth needs logged values, but these reach %g; add --log2 --log2-alpha 1",
            most);
    if (job.scale.of_counts) {
        kc_log_info(
            "depth removed: the values are logs of counts, which are scaled and logged again");
        KC_CHECK(kc_parallel_for(threads, matrix->genes.count, rescale_gene, &job, error));
        KC_CHECK(kc_prepare_size_factors(dataset, params, threads, error));
        return kc_depth_take_logs(matrix, 1, NULL, threads, error);
    }
    KC_TRY(kc_depth_find_offsets(matrix, &offsets, threads, error));
    job.offsets = offsets;
    KC_TRY(kc_parallel_for(threads, matrix->genes.count, rescale_gene, &job, error));
    log_range("depth removed: the samples' median offsets", offsets, matrix->samples.count);
cleanup:
    free(offsets);
    return status;
}
