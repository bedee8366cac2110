/* Every step of one pair, from the reference back end, for explaining a result. */
#ifndef KC_SERIAL_TRACE_H
#define KC_SERIAL_TRACE_H

#include "core/model/gene_table.h"

typedef struct {
    int32_t usable;                       /* samples left after masking and pre-outliers */
    int32_t clusters;                     /* 0 with too few samples, or with no fit */
    float criterion[KC_MAX_CLUSTERS + 1]; /* by K; NaN if not tried, infinite if dropped */
    float margin;                         /* as in kc_edge */
    int32_t size[KC_MAX_CLUSTERS + 1];    /* by cluster number, from 1; without post-outliers */
    float r[KC_MAX_CLUSTERS + 1];         /* likewise; NaN below minsamp or with a constant gene */
    uint8_t cluster_of[KC_MAX_SAMPLES];   /* in the user's order; 0 for a sample in none */
    char code[KC_MAX_SAMPLES];            /* KC_CODE_*, with MEMBER for members of any cluster */
} kc_pair_trace;

kc_status kc_trace_pair(const kc_gene_table *table, kc_pair pair, kc_pair_trace *trace,
                        kc_error *error) KC_MUST_USE;

#endif
