#include "analysis/prepare/steps.h"

#include "core/parallel.h"

kc_status kc_prepare(kc_dataset *dataset, const kc_prepare_params *params, int threads,
                     kc_error *error)
{
    const struct {
        bool wanted;
        kc_prepare_step *run;
    } steps[] = {
        {params->merge_by != NULL, kc_prepare_merge},
        {params->cpm, kc_prepare_cpm},
        {params->filter_expression, kc_prepare_filter_expression},
        {params->size_factors, kc_prepare_size_factors},
        {params->log2, kc_prepare_log2},
        {params->kstest, kc_prepare_kstest},
        {params->filter_missing, kc_prepare_filter_missing},
        {params->quantile, kc_prepare_quantile},
        {params->remove_depth, kc_prepare_remove_depth},
        {params->batch != NULL, kc_prepare_remove_batch},
        {params->filter_variance || params->top_variance, kc_prepare_filter_variance},
    };
    for (size_t i = 0; i < KC_COUNT_OF(steps); i++)
        if (steps[i].wanted)
            KC_CHECK(
                steps[i].run(dataset, params, threads > 0 ? threads : kc_parallel_cores(), error));
    return KC_OK;
}
