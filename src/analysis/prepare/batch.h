/* The linear model of --batch, --covariates and --protect. */
#ifndef KC_ANALYSIS_PREPARE_BATCH_H
#define KC_ANALYSIS_PREPARE_BATCH_H

#include "analysis/prepare/prepare.h"

typedef struct kc_batch_model kc_batch_model;

/* Logs what it will remove. Free it also after a failure. */
kc_status kc_batch_model_create(kc_batch_model **model, const kc_dataset *dataset,
                                const kc_prepare_params *params, kc_error *error) KC_MUST_USE;

/* The doubles of scratch space that a gene takes. */
size_t kc_batch_model_scratch(const kc_batch_model *model);

/* Subtracts the effects from one gene. False if a result does not fit in float32. */
bool kc_batch_model_remove(const kc_batch_model *model, float *row, double *scratch);

/* Accepts NULL. */
void kc_batch_model_free(kc_batch_model *model);

#endif
