#include "workflow/steps/prepare_options.h"

#include <float.h>
#include <string.h>

#define FIELD(field) .offset = offsetof(kc_prepare_options, params.field)

/* clang-format off */
const kc_option kc_prepare_option_table[] = {
    {.name = "samples", .kind = KC_OPTION_TEXTS, FIELD(samples), .placeholder = "COLUMN=LABEL,...",
     .help = "keep the samples that match; also with !=, < and >, and more than once"},
    {.name = "merge-by", .kind = KC_OPTION_TEXT, FIELD(merge_by), .placeholder = "COLUMNS",
     .help = "merge the samples that share these annotations; auto merges near copies, such as "
             "lanes, and none keeps them"},
    {.name = "pool", .kind = KC_OPTION_TEXT, .offset = offsetof(kc_prepare_options, pool),
     .placeholder = "N|auto|none", .help = "pool similar cells, N or a few more at a time; auto "
                                           "pools 1,000 cells or more into at most about 2,000"},
    {.name = "pool-within", .kind = KC_OPTION_TEXT, FIELD(pool_within), .placeholder = "COLUMNS",
     .help = "never pool cells that differ in these annotations"},
    {.name = "cpm", .kind = KC_OPTION_SWITCH, FIELD(cpm),
     .help = "scale each sample to counts per million"},
    {.name = "min-expression", .kind = KC_OPTION_REAL, FIELD(min_expression), .placeholder = "X",
     .min = -FLT_MAX, .max = FLT_MAX, .help = "keep genes that reach this value, before any log2"},
    {.name = "min-samples", .kind = KC_OPTION_INT, FIELD(min_samples), .placeholder = "N",
     .initial = "1", .min = 1, .max = KC_READ_MAX_SAMPLES,
     .help = "the samples in which a gene must reach --min-expression"},
    {.name = "min-peak", .kind = KC_OPTION_REAL, FIELD(min_peak), .placeholder = "X",
     .max = FLT_MAX, .help = "also keep genes that reach this value in two samples"},
    {.name = "equal-depth", .kind = KC_OPTION_SWITCH, FIELD(equal_depth),
     .help = "give each cell or pool the counts that it would have at one common depth"},
    {.name = "size-factors", .kind = KC_OPTION_SWITCH, FIELD(size_factors),
     .help = "divide each sample's counts by its size factor, as DESeq2 does"},
    {.name = "log2", .kind = KC_OPTION_SWITCH, FIELD(log2),
     .help = "take log2(x + alpha); what has no logarithm becomes missing"},
    {.name = "log2-alpha", .kind = KC_OPTION_REAL, FIELD(log2_alpha), .placeholder = "ALPHA",
     .initial = "0", .max = FLT_MAX, .help = "1 keeps zeros, as zeros"},
    {.name = "kstest", .kind = KC_OPTION_SWITCH, FIELD(kstest),
     .help = "leave out samples whose values are distributed unlike those of all"},
    {.name = "ks-threshold", .kind = KC_OPTION_REAL, FIELD(ks_threshold), .placeholder = "D",
     .initial = "0.15", .max = 1, .help = "the Kolmogorov-Smirnov distance that a sample stays under"},
    {.name = "max-missing", .kind = KC_OPTION_REAL, FIELD(max_missing), .placeholder = "SHARE",
     .max = 1, .help = "keep genes that are missing in at most this share of the samples"},
    {.name = "quantile", .kind = KC_OPTION_SWITCH, FIELD(quantile),
     .help = "give all samples one distribution"},
    {.name = "remove-depth", .kind = KC_OPTION_SWITCH, FIELD(remove_depth),
     .help = "subtract each sample's median offset from logged values"},
    {.name = "batch", .kind = KC_OPTION_TEXT, FIELD(batch), .placeholder = "COLUMN",
     .help = "remove the effect of this annotation from each gene"},
    {.name = "covariates", .kind = KC_OPTION_TEXT, FIELD(covariates), .placeholder = "LIST",
     .help = "remove the effects of these annotations too, be they numbers or labels"},
    {.name = "protect", .kind = KC_OPTION_TEXT, FIELD(protect), .placeholder = "LIST",
     .help = "annotations whose effects those two must leave in"},
    {.name = "min-variance", .kind = KC_OPTION_REAL, FIELD(min_variance), .placeholder = "V",
     .max = DBL_MAX, .help = "keep genes whose variance is above this; 0 drops constant ones"},
    {.name = "top-variance", .kind = KC_OPTION_INT, FIELD(top_variance), .placeholder = "N",
     .min = 1, .max = INT32_MAX, .help = "keep the N genes that vary most"},
    {0},
};
/* clang-format on */

static kc_status settle_pool(kc_prepare_options *options, kc_error *error)
{
    static const kc_option size = {"pool", KC_OPTION_INT, .min = 1, .max = KC_READ_MAX_SAMPLES};
    kc_prepare_params *params = &options->params;
    if (!options->pool || strcmp(options->pool, "none") == 0)
        params->pool = KC_POOL_NONE;
    else if (strcmp(options->pool, "auto") == 0)
        params->pool = KC_POOL_AUTO;
    else if (kc_options_set(&size, options->pool, &params->pool, error) != KC_OK)
        return kc_fail_usage(error, "--pool: '%s' is not a number of cells, auto or none",
                             options->pool);
    if ((params->pool || params->pool_within) && params->merge_by)
        return kc_fail_usage(error, "--merge-by and --pool both join samples; choose one");
    return KC_OK;
}

kc_status kc_prepare_options_settle(kc_prepare_options *options, const kc_arguments *arguments,
                                    kc_error *error)
{
    kc_prepare_params *params = &options->params;
    static const char *const needs[][2] = {{"min-samples", "min-expression"},
                                           {"min-peak", "min-expression"},
                                           {"log2-alpha", "log2"},
                                           {"ks-threshold", "kstest"}};
    for (size_t i = 0; i < KC_COUNT_OF(needs); i++)
        if (kc_options_given(arguments, needs[i][0]) && !kc_options_given(arguments, needs[i][1]))
            return kc_fail_usage(error, "--%s needs --%s", needs[i][0], needs[i][1]);
    if (params->protect && !params->batch && !params->covariates)
        return kc_fail_usage(error, "--protect needs --batch or --covariates");
    if (params->equal_depth && params->cpm)
        return kc_fail_usage(error, "--equal-depth needs counts, and takes the place of --cpm");
    if (params->log2_alpha > 0 && params->log2_alpha < DBL_MIN)
        return kc_fail_usage(error, "--log2-alpha is too small to tell from 0");
    if (params->merge_by && strcmp(params->merge_by, "none") == 0)
        params->merge_by = NULL;
    params->filter_expression = kc_options_given(arguments, "min-expression");
    params->filter_missing = kc_options_given(arguments, "max-missing");
    params->filter_variance = kc_options_given(arguments, "min-variance");
    return settle_pool(options, error);
}
