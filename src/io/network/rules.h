/* What every stored edge obeys. The writer refuses, and the reader reports, any other. */
#ifndef KC_IO_NETWORK_RULES_H
#define KC_IO_NETWORK_RULES_H

#include "kernels/spec.h"

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

/* `before` is the edge in the row above, or a zeroed one. */
static inline bool kc_edge_is_sound(const kc_edge *edge, const kc_edge *before, int32_t genes,
                                    int32_t samples, bool is_joined)
{
    uint64_t pair = (uint64_t)edge->source << 32 | (uint32_t)edge->target;
    uint64_t pair_before = (uint64_t)before->source << 32 | (uint32_t)before->target;
    /* Without branches, as the outcome of each part is hard to predict. */
    int follows =
        (pair > pair_before) | ((pair == pair_before) & (edge->cluster > before->cluster));
    return follows & (edge->target >= 0) & (edge->target < edge->source) & (edge->source < genes) &
           (is_joined & (edge->clusters == 1) ? edge->cluster == 0 : edge->cluster >= 1) &
           (edge->cluster <= edge->clusters) & (edge->clusters <= KC_MAX_CLUSTERS) &
           (edge->size <= samples) & (fabsf(edge->r) <= 1);
}

#endif
