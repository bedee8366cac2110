/* The linear model of a batch effect: an intercept, the protected annotations, then the batches
 * and the covariates. */
#ifndef KC_ANALYSIS_PREPARE_DESIGN_H
#define KC_ANALYSIS_PREPARE_DESIGN_H

#include "analysis/prepare/prepare.h"

enum { KC_MAX_DESIGN_TERMS = 500 };

typedef struct {
    int32_t terms;
    int32_t first_batch_term;
    double *columns; /* each term's value in every sample, term after term */
    size_t capacity;
} kc_design;

/* Free `columns` in any case. */
kc_status kc_design_build(kc_design *design, const kc_dataset *dataset,
                          const kc_prepare_params *params, kc_error *error) KC_MUST_USE;

#endif
