/* What must hold before a file's edges are computed again. */
#ifndef KC_ANALYSIS_INSPECT_RECOMPUTE_H
#define KC_ANALYSIS_INSPECT_RECOMPUTE_H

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

#endif
