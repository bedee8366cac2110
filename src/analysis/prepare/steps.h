/* The steps of kc_prepare. Each rounds its results to float32 and logs what it did. */
#ifndef KC_ANALYSIS_PREPARE_STEPS_H
#define KC_ANALYSIS_PREPARE_STEPS_H

#include "analysis/prepare/prepare.h"

/* All have one signature. `threads` is at least 1. */
typedef kc_status kc_prepare_step(kc_dataset *dataset, const kc_prepare_params *params, int threads,
                                  kc_error *error);

/* These take sparse values too. */
kc_prepare_step kc_prepare_select_samples, kc_prepare_recover_counts, kc_prepare_drop_empty_cells;
kc_prepare_step kc_prepare_merge, kc_prepare_pool, kc_prepare_filter_expression;

kc_prepare_step kc_prepare_equal_depth, kc_prepare_equal_detection, kc_prepare_log2;
kc_prepare_step kc_prepare_cpm, kc_prepare_size_factors, kc_prepare_remove_depth;
kc_prepare_step kc_prepare_filter_missing, kc_prepare_filter_variance;
kc_prepare_step kc_prepare_kstest, kc_prepare_quantile, kc_prepare_remove_batch;

#endif
