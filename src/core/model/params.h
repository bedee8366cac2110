/* The scientific options: with the matrix, all that decides a network. */
#ifndef KC_CORE_MODEL_PARAMS_H
#define KC_CORE_MODEL_PARAMS_H

#include "core/model/measure.h"
#include "core/options.h"

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    int32_t clusmethod; /* KC_CLUSTER_* */
    int32_t corrmethod; /* KC_MEASURE_* */
    int32_t gmm_model;  /* KC_MODEL_* */
    int32_t gmm_search; /* KC_SEARCH_* */
    int32_t crit;       /* KC_CRITERION_* */
    int32_t minsamp, minclus, maxclus;
    bool preout, postout;
    double minexpr, maxexpr;
    double mincorr, maxcorr;

    /* A joined network has whole pairs beside the clusters of pairs that were split, and two
     * options differ between them. No run of the engine has both. */
    bool is_joined, whole_preout;
    double cluster_mincorr;
} kc_params;

/* What users type for each constant, in its order, ended by NULL. */
extern const char *const kc_clusmethod_names[];
extern const char *const kc_corrmethod_names[];
extern const char *const kc_gmm_model_names[];
extern const char *const kc_gmm_search_names[];
extern const char *const kc_crit_names[];

/* Every field, with its flag and its default. Network files store them in this order. */
extern const kc_option kc_params_options[];
extern const kc_option kc_joined_options[]; /* which are no flags */

kc_params kc_params_default(void);

/* A usage error, naming the flags, if a value is out of range or contradicts another. */
kc_status kc_params_check(const kc_params *params, kc_error *error) KC_MUST_USE;

/* The lowest version of the formats of networks and journals that can hold them. */
int kc_params_first_format(const kc_params *params);

/* Those that gave a joined network's whole pairs, or its clusters. Any other's are its own. */
kc_params kc_params_of_whole(const kc_params *params);
kc_params kc_params_of_clusters(const kc_params *params);

/* Resets the options that have no effect, so that one network has one description. */
void kc_params_normalise(kc_params *params);

/* An error if a matrix of this shape cannot be scored with these options. */
kc_status kc_params_check_shape(const kc_params *params, int64_t genes, int64_t samples,
                                kc_error *error) KC_MUST_USE;

#endif
