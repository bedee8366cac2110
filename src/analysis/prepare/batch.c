/* Removes batches and covariates as limma's removeBatchEffect does: fits each gene by least squares
 * on its values that are not missing, and subtracts their part of the fit. */
#include "analysis/prepare/batch.h"

#include "analysis/prepare/design.h"
#include "analysis/prepare/steps.h"
#include "core/log.h"
#include "core/parallel.h"
#include "io/text/clean.h"

#include <math.h>
#include <stdio.h>

enum { GENES_A_TASK = 256 };

/* A term with less of its sum of squares left by the earlier ones is taken to depend on them. */
#define DEPENDENT_SHARE 1e-10

struct kc_batch_model {
    const kc_matrix *matrix;
    kc_design design;
    double *gram;    /* the terms' products over all samples; the lower triangle */
    double *factors; /* of that */
};

static const double *term_of(const kc_batch_model *model, int32_t term)
{
    return model->design.columns + (size_t)term * (size_t)model->matrix->samples.count;
}

static void add_sample(const kc_batch_model *model, int32_t sample, double weight, double *gram)
{
    int32_t terms = model->design.terms;
    for (int32_t i = 0; i < terms; i++) {
        double value = weight * term_of(model, i)[sample];
        for (int32_t k = 0; value != 0 && k <= i; k++)
            gram[i * terms + k] += value * term_of(model, k)[sample];
    }
}

/* L D L', in place, with D on the diagonal. A dependent term gets 0 there, and so no coefficient.
 */
static void factorise(const kc_batch_model *model, double *gram)
{
    int32_t terms = model->design.terms;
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
                row[k] = rest > DEPENDENT_SHARE * model->gram[i * terms + i] ? rest : 0;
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

size_t kc_batch_model_scratch(const kc_batch_model *model)
{
    size_t terms = (size_t)model->design.terms;
    return (size_t)model->matrix->samples.count + terms * terms;
}

bool kc_batch_model_remove(const kc_batch_model *model, float *row, double *scratch)
{
    double *centred = scratch, *factors = scratch + model->matrix->samples.count;
    int32_t terms = model->design.terms, samples = model->matrix->samples.count, missing = 0;
    double coefficients[KC_MAX_DESIGN_TERMS] = {0}, origin = NAN;
    for (int32_t i = 0; i < samples; i++) {
        origin = isnan(origin) ? row[i] : origin; /* so that a constant gene stays constant */
        centred[i] = isnan(row[i]) ? 0 : row[i] - origin;
        if (isnan(row[i]) && missing++ == 0)
            memcpy(factors, model->gram, (size_t)terms * (size_t)terms * sizeof *factors);
        if (isnan(row[i]))
            add_sample(model, i, -1, factors);
    }
    if (missing)
        factorise(model, factors);
    for (int32_t term = 0; term < terms; term++)
        for (int32_t i = 0; i < samples; i++)
            coefficients[term] += term_of(model, term)[i] * centred[i];
    solve(missing ? factors : model->factors, terms, coefficients);
    for (int32_t i = 0; i < samples; i++) {
        double effect = 0;
        for (int32_t term = model->design.first_batch_term; term < terms; term++)
            effect += coefficients[term] * term_of(model, term)[i];
        row[i] = isnan(row[i]) ? NAN : (float)(row[i] - effect);
        if (isinf(row[i]))
            return false;
    }
    return true;
}

static kc_status correct_genes(void *context, int64_t task, int thread, kc_error *error)
{
    (void)thread;
    const kc_batch_model *model = context;
    kc_status status = KC_OK;
    int32_t first = (int32_t)task * GENES_A_TASK;
    double *scratch;
    KC_CHECK(KC_ALLOCATE(scratch, kc_batch_model_scratch(model), error));
    for (int32_t gene = first; gene < KC_MIN(first + GENES_A_TASK, model->matrix->genes.count);
         gene++)
        if (!kc_batch_model_remove(model, kc_matrix_row(model->matrix, gene), scratch))
            KC_TRY(kc_fail(error, "gene '%.*s' grows too large for float32; rescale the values",
                           KC_SHOW(kc_clean_span(&model->matrix->genes, gene))));
cleanup:
    free(scratch);
    return status;
}

static kc_status fit_design(kc_batch_model **made, const kc_dataset *dataset,
                            const kc_prepare_params *params, kc_error *error)
{
    KC_CHECK(KC_ALLOCATE(*made, 1, error));
    kc_batch_model *model = *made;
    model->matrix = &dataset->matrix;
    KC_CHECK(kc_design_build(&model->design, dataset, params, error));
    size_t square = (size_t)model->design.terms * (size_t)model->design.terms;
    KC_CHECK(KC_ALLOCATE(model->gram, square, error));
    KC_CHECK(KC_ALLOCATE(model->factors, square, error));
    for (int32_t i = 0; i < model->matrix->samples.count; i++)
        add_sample(model, i, 1, model->gram);
    memcpy(model->factors, model->gram, square * sizeof *model->gram);
    factorise(model, model->factors);
    return KC_OK;
}

static int32_t count_independent(const kc_batch_model *model, int32_t first)
{
    int32_t count = 0;
    for (int32_t i = first; i < model->design.terms; i++)
        count += model->factors[i * model->design.terms + i] > 0;
    return count;
}

kc_status kc_batch_model_create(kc_batch_model **model, const kc_dataset *dataset,
                                const kc_prepare_params *params, kc_error *error)
{
    kc_status status;
    kc_batch_model *unprotected = NULL;
    char names[512];
    snprintf(names, sizeof names, "%s%s%s", params->batch ? params->batch : "",
             params->batch && params->covariates ? "," : "",
             params->covariates ? params->covariates : "");
    KC_TRY(fit_design(model, dataset, params, error));
    KC_TRY(fit_design(
        &unprotected, dataset,
        &(kc_prepare_params){.batch = params->batch, .covariates = params->covariates}, error));
    int32_t removed = count_independent(*model, (*model)->design.first_batch_term);
    if (removed < count_independent(unprotected, 1))
        KC_TRY(kc_fail(error,
                       "the effect of '%s' cannot be told from what --protect keeps; protect less, "
                       "or leave the effect in",
                       names));
    if (count_independent(*model, 0) >= dataset->matrix.samples.count)
        KC_TRY(kc_fail(error,
                       "the model of '%s' has a term for every sample, so no variation would be "
                       "left; name a column whose values repeat",
                       names));
    if (removed == 0)
        kc_log_warning("all samples are alike in %s, so nothing was removed", names);
    else if (params->covariates)
        kc_log_info("removed the effect of %s, with %d terms", names, removed);
    else
        kc_log_info("removed the effect of the %d batches of %s", removed + 1, names);
cleanup:
    kc_batch_model_free(unprotected);
    return status;
}

void kc_batch_model_free(kc_batch_model *model)
{
    if (!model)
        return;
    free(model->design.columns);
    free(model->gram);
    free(model->factors);
    free(model);
}

kc_status kc_prepare_remove_batch(kc_dataset *dataset, const kc_prepare_params *params, int threads,
                                  kc_error *error)
{
    kc_batch_model *model = NULL;
    kc_status status = kc_batch_model_create(&model, dataset, params, error);
    if (status == KC_OK)
        status = kc_parallel_for(threads, KC_DIVIDE_UP(dataset->matrix.genes.count, GENES_A_TASK),
                                 correct_genes, model, error);
    kc_batch_model_free(model);
    return status;
}
