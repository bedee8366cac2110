/* What must hold before a file's edges are computed again. */
#ifndef KC_ANALYSIS_INSPECT_RECOMPUTE_H
#define KC_ANALYSIS_INSPECT_RECOMPUTE_H

#include "core/select/keep.h"
#include "io/network/reader.h"

/* Whether this build can be expected to give the file's bits. */
static inline bool kc_recompute_is_possible(const kc_network_info *info)
{
    return info->origin == KC_ORIGIN_COMPUTED && info->spec_version == KC_SPEC_VERSION;
}

/* The same, as an error that says why not. */
static inline kc_status kc_recompute_check(const kc_network_info *info, const char *path,
                                           kc_error *error)
{
    if (kc_recompute_is_possible(info))
        return KC_OK;
    if (info->origin != KC_ORIGIN_COMPUTED)
        return kc_fail(error,
                       "%s: its edges were imported from KINC, so kincc cannot retrace them; build "
                       "the network with kincc similarity",
                       path);
    return kc_fail(error,
                   "%s: computed by numeric spec %d, and this kincc has spec %d; use a release "
                   "whose --version names spec %d, or compare a new run with kincc diff",
                   path, info->spec_version, KC_SPEC_VERSION, info->spec_version);
}

/* Whether a later step may have dropped edges, so that an absent one proves nothing. */
static inline bool kc_recompute_is_filtered(const kc_network_info *info)
{
    return info->history.count > 0;
}

static inline bool kc_recompute_is_in_part(void *of_clusters, const kc_edge *edge,
                                           const uint8_t *labels)
{
    (void)edge;
    return (labels != NULL) == *(const bool *)of_clusters;
}

/* A joined network is computed again in two parts. This leaves one part's edges, as its own run
 * gave them. */
static inline void kc_recompute_keep_part(const kc_network_info *info, bool of_clusters,
                                          kc_edges *edges)
{
    if (!info->params.is_joined)
        return;
    kc_edges_keep(edges, kc_recompute_is_in_part, &of_clusters);
    for (size_t i = 0; i < edges->count; i++)
        edges->items[i].cluster = (unsigned char)kc_edge_index(&edges->items[i]);
}

static inline kc_params kc_recompute_params(const kc_network_info *info, bool of_clusters)
{
    return of_clusters ? kc_params_of_clusters(&info->params) : kc_params_of_whole(&info->params);
}

#endif
