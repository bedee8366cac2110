#include "core/model/params.h"

#include <inttypes.h>
#include <math.h>
#include <stddef.h>

const char *const kc_clusmethod_names[] = {"none", "gmm", NULL};
const char *const kc_corrmethod_names[] = {"pearson", "spearman", NULL};
const char *const kc_gmm_model_names[] = {"split", "kinc", NULL};
const char *const kc_crit_names[] = {"AIC", "BIC", "ICL", NULL};

kc_params kc_params_default(void)
{
    return (kc_params){.clusmethod = KC_CLUSTER_NONE,
                       .corrmethod = KC_CORRELATION_PEARSON,
                       .gmm_model = KC_MODEL_SPLIT,
                       .crit = KC_CRITERION_ICL,
                       .minsamp = 30,
                       .minclus = 1,
                       .maxclus = 5,
                       .preout = true,
                       .postout = true,
                       .minexpr = -INFINITY,
                       .maxexpr = INFINITY,
                       .mincorr = 0.5,
                       .maxcorr = 1};
}

static bool within(double value, double low, double high)
{
    return value >= low && value <= high;
}

kc_status kc_params_check(const kc_params *params, kc_error *error)
{
    if (!within(params->clusmethod, 0, KC_CLUSTER_GMM) ||
        !within(params->corrmethod, 0, KC_CORRELATION_SPEARMAN) ||
        !within(params->gmm_model, 0, KC_MODEL_KINC) || !within(params->crit, 0, KC_CRITERION_ICL))
        return kc_fail_usage(error, "unknown --clusmethod, --corrmethod, --gmm-model or --crit");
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
                       "in rows (or use --transpose), or take a subset",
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
