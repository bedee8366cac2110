/* Removes a batch effect as limma's removeBatchEffect does: fits each gene by least squares on its
 * values that are not missing, and subtracts the batches' part of the fit. */
#include "analysis/prepare/steps.h"

#include "analysis/prepare/design.h"
#include "core/log.h"
#include "core/parallel.h"
#include "io/text/clean.h"

#include <math.h>

enum { GENES_A_TASK = 256 };

/* A term with less of its sum of squares left by the earlier ones is taken to depend on them. */
#define DEPENDENT_SHARE 1e-10

typedef struct {
    kc_matrix *matrix;
    kc_design design;
    double *gram;    /* the terms' products over all samples; the lower triangle */
    double *factors; /* of that */
} batch_job;

static const double *term_of(const batch_job *job, int32_t term)
{
    return job->design.columns + (size_t)term * (size_t)job->matrix->samples.count;
}

static void add_sample(const batch_job *job, int32_t sample, double weight, double *gram)
{
    int32_t terms = job->design.terms;
    for (int32_t i = 0; i < terms; i++) {
        double value = weight * term_of(job, i)[sample];
        for (int32_t k = 0; value != 0 && k <= i; k++)
            gram[i * terms + k] += value * term_of(job, k)[sample];
    }
}

/* L D L', in place, with D on the diagonal. A dependent term gets 0 there, and so no coefficient.
 */
static void factorise(const batch_job *job, double *gram)
{
    int32_t terms = job->design.terms;
    for (int32_t i = 0; i < terms; i++) {
        double *row = gram + i * terms;
        for (int32_t k = 0; k <= i; k++) {
            const double *other = gram + k * terms;
            double rest = row[k];
            for (int32_t m = 0; m < k; m++)
                rest -= row[m] * other[m] * gram[m * terms + m];
            if (k < i)
                row[k] = other[k] > 0 ? rest / other[k] : 0;
            else
                row[k] = rest > DEPENDENT_SHARE * job->gram[i * terms + i] ? rest : 0;
        }
    }
}

static void solve(const double *factors, int32_t terms, double *vector)
{
    for (int32_t i = 0; i < terms; i++)
        for (int32_t k = 0; k < i; k++)
            vector[i] -= factors[i * terms + k] * vector[k];
    for (int32_t i = terms - 1; i >= 0; i--) {
        vector[i] = factors[i * terms + i] > 0 ? vector[i] / factors[i * terms + i] : 0;
        for (int32_t k = i + 1; k < terms; k++)
            vector[i] -= factors[k * terms + i] * vector[k];
    }
}

/* Returns false if a result does not fit in float32. */
static bool correct_gene(const batch_job *job, float *row, double *factors, double *centred)
{
    int32_t terms = job->design.terms, samples = job->matrix->samples.count, missing = 0;
    double coefficients[KC_MAX_DESIGN_TERMS] = {0}, origin = NAN;
    for (int32_t i = 0; i < samples; i++) {
        origin = isnan(origin) ? row[i] : origin; /* so that a constant gene stays constant */
        centred[i] = isnan(row[i]) ? 0 : row[i] - origin;
        if (isnan(row[i]) && missing++ == 0)
            memcpy(factors, job->gram, (size_t)terms * (size_t)terms * sizeof *factors);
        if (isnan(row[i]))
            add_sample(job, i, -1, factors);
    }
    if (missing)
        factorise(job, factors);
    for (int32_t term = 0; term < terms; term++)
        for (int32_t i = 0; i < samples; i++)
            coefficients[term] += term_of(job, term)[i] * centred[i];
    solve(missing ? factors : job->factors, terms, coefficients);
    for (int32_t i = 0; i < samples; i++) {
        double effect = 0;
        for (int32_t term = job->design.first_batch_term; term < terms; term++)
            effect += coefficients[term] * term_of(job, term)[i];
        row[i] = isnan(row[i]) ? NAN : (float)(row[i] - effect);
        if (isinf(row[i]))
            return false;
    }
    return true;
}

static kc_status correct_genes(void *context, int64_t task, int thread, kc_error *error)
{
    (void)thread;
    const batch_job *job = context;
    kc_status status = KC_OK;
    size_t square = (size_t)job->design.terms * (size_t)job->design.terms;
    int32_t first = (int32_t)task * GENES_A_TASK;
    double *scratch;
    KC_CHECK(KC_ALLOCATE(scratch, square + (size_t)job->matrix->samples.count, error));
    for (int32_t gene = first; gene < KC_MIN(first + GENES_A_TASK, job->matrix->genes.count);
         gene++)
        if (!correct_gene(job, kc_matrix_row(job->matrix, gene), scratch, scratch + square))
            KC_TRY(kc_fail(error, "gene '%.*s' grows too large for float32; rescale the values",
                           KC_SHOW(kc_clean_span(&job->matrix->genes, gene))));
cleanup:
    free(scratch);
    return status;
}

static kc_status check_model(const batch_job *job, const char *name, kc_error *error)
{
    int32_t terms = job->design.terms, independent = 0;
    for (int32_t i = 0; i < terms; i++) {
        independent += job->factors[i * terms + i] > 0;
        if (i >= job->design.first_batch_term && job->factors[i * terms + i] == 0)
            return kc_fail(error,
                           "the batches of '%s' cannot be told from what --protect keeps; protect "
                           "less, or leave the batch effect in",
                           name);
    }
    if (independent >= job->matrix->samples.count)
        return kc_fail(error,
                       "the model of '%s' has a term for every sample, so no variation would be "
                       "left; name a column whose values repeat",
                       name);
    return KC_OK;
}

kc_status kc_prepare_remove_batch(kc_dataset *dataset, const kc_prepare_params *params, int threads,
                                  kc_error *error)
{
    kc_status status;
    batch_job job = {.matrix = &dataset->matrix};
    KC_TRY(kc_design_build(&job.design, dataset, params, error));
    size_t square = (size_t)job.design.terms * (size_t)job.design.terms;
    KC_TRY(KC_ALLOCATE(job.gram, square, error));
    KC_TRY(KC_ALLOCATE(job.factors, square, error));
    for (int32_t i = 0; i < job.matrix->samples.count; i++)
        add_sample(&job, i, 1, job.gram);
    memcpy(job.factors, job.gram, square * sizeof *job.gram);
    factorise(&job, job.factors);
    KC_TRY(check_model(&job, params->batch, error));
    KC_TRY(kc_parallel_for(threads, KC_DIVIDE_UP(job.matrix->genes.count, GENES_A_TASK),
                           correct_genes, &job, error));
    int32_t batches = job.design.terms - job.design.first_batch_term + 1;
    if (batches > 1)
        kc_log_info("removed the effect of the %d batches of %s", batches, params->batch);
    else
        kc_log_warning("all samples are in one batch of %s, so nothing was removed", params->batch);
cleanup:
    free(job.design.columns);
    free(job.gram);
    free(job.factors);
    return status;
}
