#include "analysis/prepare/steps.h"

#include "core/parallel.h"
#include "io/matrix/samples.h"

static kc_status take_steps(kc_dataset *dataset, const kc_prepare_params *params,
                            kc_prepare_step *last, int threads, kc_error *error)
{
    bool takes_cells = params->pool != KC_POOL_NONE || params->equal_depth;
    const struct {
        kc_prepare_step *run;
        bool wanted, needs_dense;
    } steps[] = {
        {kc_prepare_select_samples, params->samples.count > 0, false},
        {kc_prepare_recover_counts, params->recover_counts || takes_cells, false},
        {kc_prepare_merge, params->merge_by != NULL, false},
        {kc_prepare_drop_empty_cells, takes_cells, false},
        {kc_prepare_pool, params->pool != KC_POOL_NONE, false},
        {kc_prepare_cpm, params->cpm, true},
        {kc_prepare_filter_expression, params->filter_expression, false},
        {kc_prepare_equal_depth, params->equal_depth, true},
        {kc_prepare_size_factors, params->size_factors, true},
        {kc_prepare_log2, params->log2, true},
        {kc_prepare_kstest, params->kstest, true},
        {kc_prepare_filter_missing, params->filter_missing, true},
        {kc_prepare_quantile, params->quantile, true},
        {kc_prepare_remove_depth, params->remove_depth, true},
        {kc_prepare_remove_batch, (params->batch || params->covariates) && !params->equal_depth,
         true},
        {kc_prepare_filter_variance, params->filter_variance || params->top_variance, true},
    };
    for (size_t i = 0; i == 0 || steps[i - 1].run != last; i++) {
        if (!steps[i].wanted)
            continue;
        if (steps[i].needs_dense)
            KC_CHECK(kc_dataset_make_dense(dataset, error));
        KC_CHECK(steps[i].run(dataset, params, threads > 0 ? threads : kc_parallel_cores(), error));
    }
    return KC_OK;
}

kc_status kc_prepare(kc_dataset *dataset, const kc_prepare_params *params, int threads,
                     kc_error *error)
{
    return take_steps(dataset, params, kc_prepare_filter_variance, threads, error);
}

kc_status kc_prepare_until_pooled(kc_dataset *dataset, const kc_prepare_params *params, int threads,
                                  kc_error *error)
{
    return take_steps(dataset, params, kc_prepare_pool, threads, error);
}
