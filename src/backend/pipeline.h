/* One slot's way from a range of pairs to its edges: slices, the screen, and lists of pairs. */
#ifndef KC_BACKEND_PIPELINE_H
#define KC_BACKEND_PIPELINE_H

#include "backend/audit.h"
#include "backend/fault.h"

typedef struct {
    const kc_engine *calls;
    void *engine;
    int slot;
    const kc_engine_plan *plan;
    const kc_riders *riders;
    kc_fault_kind fault; /* in the chunk at hand */
    kc_pair *list;       /* room for plan->list_pairs and the riders */
    int listed;
    kc_edges by_slice; /* a chunk's edges before they are put in order */
    int64_t screened_out;
} kc_pipeline;

/* Appends the edges of the range to the empty `edges`. */
kc_status kc_pipeline_score(kc_pipeline *pipeline, kc_pair_range range, kc_edges *edges,
                            kc_error *error) KC_MUST_USE;

#endif
