#include "analysis/prepare/design.h"

#include "analysis/prepare/labels.h"

#include <math.h>

/* Points `*column` at a new term of zeros. */
static kc_status add_term(kc_design *design, int32_t samples, double **column, kc_error *error)
{
    if (design->terms == KC_MAX_DESIGN_TERMS)
        return kc_fail(error,
                       "--batch, --covariates and --protect have more than the limit of %d levels; "
                       "is one of them a name for each sample?",
                       KC_MAX_DESIGN_TERMS);
    KC_CHECK(kc_memory_reserve(&design->columns, &design->capacity,
                               (size_t)(design->terms + 1) * (size_t)samples, sizeof(double),
                               error));
    *column = design->columns + (size_t)design->terms++ * (size_t)samples;
    memset(*column, 0, (size_t)samples * sizeof **column);
    return KC_OK;
}

/* Contrasts that sum to zero: a term for each level in use but the last, which is -1 in all. */
static kc_status add_levels(kc_design *design, const kc_annotation *annotation, int32_t samples,
                            kc_error *error)
{
    kc_status status = KC_OK;
    int32_t last = 0;
    bool *in_use;
    KC_CHECK(KC_ALLOCATE(in_use, annotation->levels.count, error));
    for (int32_t i = 0; i < samples; i++) {
        in_use[annotation->codes[i]] = true;
        last = KC_MAX(last, annotation->codes[i]);
    }
    for (int32_t level = 0; level < last; level++) {
        double *column;
        if (!in_use[level])
            continue;
        KC_TRY(add_term(design, samples, &column, error));
        for (int32_t i = 0; i < samples; i++)
            column[i] = (annotation->codes[i] == level) - (annotation->codes[i] == last);
    }
cleanup:
    free(in_use);
    return status;
}

/* Centred and scaled, which changes no fit and keeps the equations well conditioned. */
static kc_status add_covariate(kc_design *design, const kc_annotation *annotation, int32_t samples,
                               kc_error *error)
{
    double *column, mean = 0, spread = 0;
    KC_CHECK(add_term(design, samples, &column, error));
    for (int32_t i = 0; i < samples; i++)
        mean += annotation->numbers[annotation->codes[i]] / samples;
    for (int32_t i = 0; i < samples; i++) {
        column[i] = annotation->numbers[annotation->codes[i]] / 2 - mean / 2;
        spread = KC_MAX(spread, fabs(column[i]));
    }
    for (int32_t i = 0; spread > 0 && i < samples; i++)
        column[i] /= spread;
    return KC_OK;
}

static kc_status add_listed(kc_design *design, const kc_dataset *dataset, const char *list,
                            kc_error *error)
{
    kc_column_list columns = {0};
    KC_CHECK(kc_column_list_parse(&columns, &dataset->annotations, list, error));
    KC_CHECK(kc_column_list_check_complete(&columns, &dataset->matrix.samples, error));
    for (int i = 0; i < columns.count; i++)
        KC_CHECK((columns.items[i]->numbers ? add_covariate : add_levels)(
            design, columns.items[i], dataset->matrix.samples.count, error));
    return KC_OK;
}

kc_status kc_design_build(kc_design *design, const kc_dataset *dataset,
                          const kc_prepare_params *params, kc_error *error)
{
    int32_t samples = dataset->matrix.samples.count;
    kc_column_list batch = {0};
    double *intercept;
    *design = (kc_design){0};
    if (params->batch)
        KC_CHECK(kc_column_list_add(&batch, &dataset->annotations, params->batch, error));
    KC_CHECK(kc_column_list_check_complete(&batch, &dataset->matrix.samples, error));
    KC_CHECK(add_term(design, samples, &intercept, error));
    for (int32_t i = 0; i < samples; i++)
        intercept[i] = 1;
    KC_CHECK(add_listed(design, dataset, params->protect, error));
    design->first_batch_term = design->terms;
    if (params->batch)
        KC_CHECK(add_levels(design, batch.items[0], samples, error));
    return add_listed(design, dataset, params->covariates, error);
}
