/* What a network file says about itself. */
#ifndef KC_IO_NETWORK_INFO_H
#define KC_IO_NETWORK_INFO_H

#include "core/model/names.h"
#include "core/model/params.h"
#include "core/select/selection.h"

#define KC_NETWORK_FORMAT "kincc-network"
/* A file states the lowest version that describes it. */
enum { KC_NETWORK_FORMAT_VERSION = 2, KC_NETWORK_MAX_EXTRAS = 4096 };

/* An imported network's edges were computed by KINC, so they keep none of our promises. */
typedef enum { KC_ORIGIN_COMPUTED, KC_ORIGIN_IMPORTED } kc_network_origin;

extern const char *const kc_network_origin_names[];

typedef struct {
    int32_t format_version;
    int32_t spec_version; /* the KC_SPEC_VERSION that computed the edges */
    int32_t origin;       /* KC_ORIGIN_* */
    kc_params params;
    kc_selection selection;
    kc_names genes, samples;
    kc_names history; /* a line for each step since the edges were computed; any may drop some */
    kc_names extras;  /* the names of further columns, each a float64 for every edge */
    int64_t edges, file_bytes;
    char digest[33]; /* as the file states it */
} kc_network_info;

static inline bool kc_network_has_mixtures(const kc_network_info *info)
{
    return info->params.clusmethod == KC_CLUSTER_GMM;
}

#endif
