/* Filters on genes. */
#include "analysis/prepare/steps.h"

#include "core/log.h"
#include "core/parallel.h"
#include "io/matrix/samples.h"
#include "io/matrix/subset.h"

#include <math.h>
#include <stdio.h>

typedef bool gene_test(const float *row, int32_t samples, const kc_prepare_params *params);

/* Also frees `keep`. */
static kc_status apply(kc_dataset *dataset, bool *keep, const char *flag, const char *reason,
                       kc_error *error)
{
    int32_t before = dataset->matrix.genes.count;
    kc_status status = kc_dataset_keep_genes(dataset, keep, reason, error);
    free(keep);
    KC_CHECK(status);
    if (dataset->matrix.genes.count == 0)
        return kc_fail(error, "none of the %d genes passes %s; loosen it", before, flag);
    kc_log_info("%s: kept %d of %d genes", flag, dataset->matrix.genes.count, before);
    return KC_OK;
}

typedef struct {
    const kc_matrix *matrix;
    gene_test *passes;
    const kc_prepare_params *params;
    bool *keep;
} filter_job;

static kc_status test_gene(void *context, int64_t gene, int thread, kc_error *error)
{
    (void)thread, (void)error;
    const filter_job *job = context;
    job->keep[gene] = job->passes(kc_matrix_row(job->matrix, (int32_t)gene),
                                  job->matrix->samples.count, job->params);
    return KC_OK;
}

static kc_status filter(kc_dataset *dataset, gene_test *passes, const kc_prepare_params *params,
                        const char *flag, const char *reason, int threads, kc_error *error)
{
    filter_job job = {&dataset->matrix, passes, params, NULL};
    KC_CHECK(KC_ALLOCATE(job.keep, job.matrix->genes.count, error));
    if (kc_parallel_for(threads, job.matrix->genes.count, test_gene, &job, error) == KC_OK)
        return apply(dataset, job.keep, flag, reason, error);
    free(job.keep);
    return KC_FAILED;
}

typedef struct {
    int32_t reaching, peaks;
} expression;

/* The bound is rounded as the values were, so that 0.7 reaches 0.7. */
static void tally_value(expression *gene, float value, const kc_prepare_params *params)
{
    gene->reaching += value >= (float)params->min_expression;
    gene->peaks += value >= (float)params->min_peak;
}

static bool is_enough(expression gene, const kc_prepare_params *params)
{
    return gene.reaching >= params->min_samples || (params->min_peak > 0 && gene.peaks >= 2);
}

static bool is_expressed(const float *row, int32_t samples, const kc_prepare_params *params)
{
    expression gene = {0};
    for (int32_t i = 0; i < samples; i++)
        tally_value(&gene, row[i], params);
    return is_enough(gene, params);
}

typedef struct {
    const kc_prepare_params *params;
    expression *genes;
} sparse_tally;

static kc_status tally_sample(void *context, int32_t sample, kc_sparse_entry *entries,
                              int32_t count, kc_error *error)
{
    (void)sample, (void)error;
    const sparse_tally *tally = context;
    for (int32_t i = 0; i < count; i++)
        tally_value(&tally->genes[entries[i].gene], entries[i].value, tally->params);
    return KC_OK;
}

/* For a bound above 0. */
static kc_status filter_sparse(kc_dataset *dataset, const kc_prepare_params *params,
                               const char *reason, kc_error *error)
{
    kc_status status;
    sparse_tally tally = {params, NULL};
    bool *keep;
    KC_TRY(KC_ALLOCATE(tally.genes, dataset->matrix.genes.count, error));
    KC_TRY(kc_dataset_visit(dataset, NULL, tally_sample, &tally, error));
    KC_TRY(KC_ALLOCATE(keep, dataset->matrix.genes.count, error));
    for (int32_t gene = 0; gene < dataset->matrix.genes.count; gene++)
        keep[gene] = is_enough(tally.genes[gene], params);
    KC_TRY(apply(dataset, keep, "--min-expression", reason, error));
cleanup:
    free(tally.genes);
    return status;
}

static bool is_complete_enough(const float *row, int32_t samples, const kc_prepare_params *params)
{
    int32_t missing = 0;
    for (int32_t i = 0; i < samples; i++)
        missing += isnan(row[i]) != 0;
    return (double)missing / samples <= params->max_missing;
}

/* With n - 1 in the denominator. 0 for a constant gene, and for one with fewer than two values. */
static double variance_of(const float *row, int32_t samples)
{
    double sum = 0, squares = 0;
    int32_t count = 0;
    for (int32_t i = 0; i < samples; i++) {
        count += !isnan(row[i]);
        sum += isnan(row[i]) ? 0 : row[i];
    }
    if (count < 2)
        return 0;
    double mean = sum / count;
    for (int32_t i = 0; i < samples; i++)
        squares += isnan(row[i]) ? 0 : (row[i] - mean) * (row[i] - mean);
    return squares / (count - 1);
}

static bool varies(const float *row, int32_t samples, const kc_prepare_params *params)
{
    return variance_of(row, samples) > params->min_variance;
}

kc_status kc_prepare_filter_expression(kc_dataset *dataset, const kc_prepare_params *params,
                                       int threads, kc_error *error)
{
    char reason[160];
    snprintf(reason, sizeof reason,
             params->min_peak > 0 ? "it reaches %g in fewer than %d samples, and %g in fewer than 2"
                                  : "it reaches %g in fewer than %d samples",
             params->min_expression, params->min_samples, params->min_peak);
    if (dataset->sparse && (float)params->min_expression > 0)
        return filter_sparse(dataset, params, reason, error);
    KC_CHECK(kc_dataset_make_dense(dataset, error));
    return filter(dataset, is_expressed, params, "--min-expression", reason, threads, error);
}

kc_status kc_prepare_filter_missing(kc_dataset *dataset, const kc_prepare_params *params,
                                    int threads, kc_error *error)
{
    return filter(dataset, is_complete_enough, params, "--max-missing",
                  "too many of its values are missing", threads, error);
}

typedef struct {
    double variance;
    const char *name;
    int32_t gene;
} ranked_gene;

/* Names break ties, so that the order of the rows does not matter. */
static int compare_ranked(const void *left, const void *right)
{
    const ranked_gene *a = left, *b = right;
    return a->variance == b->variance  ? strcmp(a->name, b->name)
           : a->variance > b->variance ? -1
                                       : 1;
}

kc_status kc_prepare_filter_variance(kc_dataset *dataset, const kc_prepare_params *params,
                                     int threads, kc_error *error)
{
    const kc_matrix *matrix = &dataset->matrix;
    if (params->filter_variance)
        KC_CHECK(filter(dataset, varies, params, "--min-variance",
                        params->min_variance > 0 ? "it varies too little" : "it does not vary",
                        threads, error));
    if (params->top_variance == 0)
        return KC_OK;
    int32_t genes = matrix->genes.count;
    ranked_gene *ranked;
    bool *keep;
    KC_CHECK(KC_ALLOCATE(ranked, genes, error));
    for (int32_t gene = 0; gene < genes; gene++)
        ranked[gene] =
            (ranked_gene){variance_of(kc_matrix_row(matrix, gene), matrix->samples.count),
                          kc_names_get(&matrix->genes, gene), gene};
    qsort(ranked, (size_t)genes, sizeof *ranked, compare_ranked);
    kc_status status = KC_ALLOCATE(keep, genes, error);
    for (int32_t i = 0; status == KC_OK && i < KC_MIN(genes, params->top_variance); i++)
        keep[ranked[i].gene] = true;
    free(ranked);
    return status == KC_OK
               ? apply(dataset, keep, "--top-variance", "it is not among the most variable", error)
               : status;
}
