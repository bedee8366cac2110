/* Divides cells into pools of similar ones. */
#ifndef KC_ANALYSIS_PREPARE_POOL_DIVISION_H
#define KC_ANALYSIS_PREPARE_POOL_DIVISION_H

#include "analysis/prepare/cell_states.h"

/* A zeroed one may be freed. */
typedef struct {
    int32_t count;
    int32_t *cells;  /* of one pool after another */
    int32_t *starts; /* of each pool among them, and then their end */
} kc_pools;

/* Only cells with the same label share a pool. One has from `size` to under twice as many, unless
 * its label has fewer. Names break ties. Free the pools also after a failure. */
kc_status kc_pools_divide(kc_pools *pools, const kc_cell_states *states, const kc_names *cells,
                          const kc_names *labels, int32_t size, kc_error *error) KC_MUST_USE;

void kc_pools_free(kc_pools *pools);

#endif
