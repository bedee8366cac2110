#include "core/model/params.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#define NAME_OF(name) #name,
#define PARAM(field) .offset = offsetof(kc_params, field)

const char *const kc_clusmethod_names[] = {"none", "gmm", NULL};
const char *const kc_corrmethod_names[] = {KC_MEASURES(NAME_OF) NULL};
const char *const kc_gmm_model_names[] = {"split", "kinc", NULL};
const char *const kc_gmm_search_names[] = {"all", "quick", NULL};
const char *const kc_crit_names[] = {"AIC", "BIC", "ICL", NULL};

/* clang-format off */
const kc_option kc_params_options[] = {
    {.name = "clusmethod", .kind = KC_OPTION_CHOICE, PARAM(clusmethod),
     .choices = kc_clusmethod_names, .initial = "none",
     .help = "gmm splits each pair's samples into clusters, and correlates each"},
    {.name = "corrmethod", .kind = KC_OPTION_CHOICE, PARAM(corrmethod),
     .choices = kc_corrmethod_names, .initial = "pearson", .help = "the correlation"},
    {.name = "gmm-model", .kind = KC_OPTION_CHOICE, PARAM(gmm_model),
     .choices = kc_gmm_model_names, .initial = "split",
     .help = "kinc reproduces KINC's clusters; split is faster and finds more modes"},
    {.name = "gmm-search", .kind = KC_OPTION_CHOICE, PARAM(gmm_search), .is_stored_if_set = true,
     .choices = kc_gmm_search_names, .initial = "all",
     .help = "quick tries no more clusters once the criterion has clearly turned"},
    {.name = "crit", .kind = KC_OPTION_CHOICE, PARAM(crit), .choices = kc_crit_names,
     .initial = "ICL", .help = "the criterion that picks their number"},
    {.name = "minsamp", .kind = KC_OPTION_INT, PARAM(minsamp), .placeholder = "N", .min = 1,
     .max = INFINITY, .initial = "30", .help = "fewest samples in a pair or a cluster"},
    {.name = "minclus", .kind = KC_OPTION_INT, PARAM(minclus), .placeholder = "K", .min = 1,
     .max = KC_MAX_CLUSTERS, .initial = "1", .help = "fewest clusters to try"},
    {.name = "maxclus", .kind = KC_OPTION_INT, PARAM(maxclus), .placeholder = "K", .min = 1,
     .max = KC_MAX_CLUSTERS, .initial = "5", .help = "most clusters to try"},
    {.name = "preout", .kind = KC_OPTION_BOOL, PARAM(preout), .initial = "true",
     .help = "remove each pair's outliers, by Tukey's fences"},
    {.name = "postout", .kind = KC_OPTION_BOOL, PARAM(postout), .initial = "true",
     .help = "remove outliers again within each cluster"},
    {.name = "minexpr", .kind = KC_OPTION_REAL, PARAM(minexpr), .placeholder = "X",
     .min = -INFINITY, .max = INFINITY, .initial = "-inf",
     .help = "leave out samples in which either gene is below this"},
    {.name = "maxexpr", .kind = KC_OPTION_REAL, PARAM(maxexpr), .placeholder = "X",
     .min = -INFINITY, .max = INFINITY, .initial = "inf",
     .help = "leave out samples in which either gene is above this"},
    {.name = "mincorr", .kind = KC_OPTION_REAL, PARAM(mincorr), .placeholder = "R", .max = 1,
     .initial = "0.5", .help = "least |r| of an edge; by default 0 with --top-n or --top-k"},
    {.name = "maxcorr", .kind = KC_OPTION_REAL, PARAM(maxcorr), .placeholder = "R", .max = 1,
     .initial = "1", .help = "greatest |r| of an edge"},
    {0},
};

const kc_option kc_joined_options[] = {
    {"joined", KC_OPTION_BOOL, PARAM(is_joined), .is_stored_if_set = true},
    {"whole-preout", KC_OPTION_BOOL, PARAM(whole_preout), .is_stored_if_set = true},
    {"cluster-mincorr", KC_OPTION_REAL, PARAM(cluster_mincorr), .is_stored_if_set = true},
    {0},
};
/* clang-format on */

kc_params kc_params_default(void)
{
    kc_params params = {0};
    kc_error never;
    for (const kc_option *option = kc_params_options; option->name; option++)
        if (kc_options_set(option, option->initial, (char *)&params + option->offset, &never) !=
            KC_OK)
            abort();
    return params;
}

int kc_params_first_format(const kc_params *params)
{
    return params->gmm_search || params->is_joined
               ? 2
               : kc_measure_of(params->corrmethod)->first_format;
}

kc_params kc_params_of_clusters(const kc_params *params)
{
    kc_params clusters = *params;
    clusters.is_joined = clusters.whole_preout = false;
    clusters.mincorr = fmax(params->mincorr, params->cluster_mincorr);
    clusters.cluster_mincorr = 0;
    return clusters;
}

kc_params kc_params_of_whole(const kc_params *params)
{
    kc_params whole = kc_params_of_clusters(params);
    if (params->is_joined) {
        whole.clusmethod = KC_CLUSTER_NONE;
        whole.preout = params->whole_preout;
        whole.mincorr = params->mincorr;
        kc_params_normalise(&whole);
    }
    return whole;
}

static bool within(double value, double low, double high)
{
    return value >= low && value <= high;
}

kc_status kc_params_check(const kc_params *params, kc_error *error)
{
    if (!within(params->clusmethod, 0, KC_CLUSTER_GMM) ||
        !within(params->corrmethod, 0, KC_MEASURE_COUNT - 1) ||
        !within(params->gmm_model, 0, KC_MODEL_KINC) ||
        !within(params->gmm_search, 0, KC_SEARCH_QUICK) ||
        !within(params->crit, 0, KC_CRITERION_ICL))
        return kc_fail_usage(
            error, "unknown --clusmethod, --corrmethod, --gmm-model, --gmm-search or --crit");
    if (params->is_joined &&
        (params->clusmethod != KC_CLUSTER_GMM || params->whole_preout > params->preout ||
         !within(params->cluster_mincorr, 0, 1)))
        return kc_fail(error, "the whole pairs and the clusters do not go together");
    if (params->minsamp < 1)
        return kc_fail_usage(error, "--minsamp is %d; it must be 1 or more", params->minsamp);
    if (!within(params->minclus, 1, KC_MAX_CLUSTERS) ||
        !within(params->maxclus, 1, KC_MAX_CLUSTERS))
        return kc_fail_usage(error, "--minclus and --maxclus must lie between 1 and %d",
                             KC_MAX_CLUSTERS);
    if (params->minclus > params->maxclus)
        return kc_fail_usage(error, "--minclus %d is above --maxclus %d; change one of them",
                             params->minclus, params->maxclus);
    if (!within(params->mincorr, 0, 1) || !within(params->maxcorr, 0, 1))
        return kc_fail_usage(error,
                             "--mincorr and --maxcorr bound |r|, so must lie between 0 and 1");
    if (params->mincorr > params->maxcorr)
        return kc_fail_usage(error, "--mincorr %g is above --maxcorr %g; change one of them",
                             params->mincorr, params->maxcorr);
    if (!(params->minexpr <= params->maxexpr))
        return kc_fail_usage(error, "--minexpr %g is above --maxexpr %g; change one of them",
                             params->minexpr, params->maxexpr);
    return KC_OK;
}

void kc_params_normalise(kc_params *params)
{
    if (params->clusmethod == KC_CLUSTER_NONE) {
        kc_params unused = kc_params_default();
        params->gmm_model = unused.gmm_model;
        params->gmm_search = unused.gmm_search;
        params->crit = unused.crit;
        params->minclus = unused.minclus;
        params->maxclus = unused.maxclus;
        params->postout = unused.postout;
    }
    /* Adding zero turns -0 into 0. */
    params->minexpr += 0.0;
    params->maxexpr += 0.0;
    params->mincorr += 0.0;
    params->maxcorr += 0.0;
}

kc_status kc_params_check_shape(const kc_params *params, int64_t genes, int64_t samples,
                                kc_error *error)
{
    if (genes < 2)
        return kc_fail(error, "too few genes: a network needs 2 or more, and there is %" PRId64,
                       genes);
    if (samples > KC_MAX_SAMPLES)
        return kc_fail(error,
                       "too many samples: %" PRId64 ", and the limit is %d; check that genes are "
                       "in rows (or use --transpose), or take fewer with --samples, --merge-by or "
                       "--pool of kincc prepare",
                       samples, KC_MAX_SAMPLES);
    if (samples < 2)
        return kc_fail(error,
                       "too few samples: a correlation needs 2 or more, and there is %" PRId64,
                       samples);
    if (samples < params->minsamp)
        return kc_fail(error,
                       "too few samples: %" PRId64 ", and --minsamp is %d, so no pair could give "
                       "an edge; lower --minsamp or add samples",
                       samples, params->minsamp);
    return KC_OK;
}
