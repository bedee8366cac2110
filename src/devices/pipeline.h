/* One slot's way from a range of pairs to its edges: slices, the screen, and lists of pairs. */
#ifndef KC_DEVICES_PIPELINE_H
#define KC_DEVICES_PIPELINE_H

#include "devices/audit.h"
#include "devices/fault.h"

typedef struct {
    const kc_backend_ops *calls;
    void *backend;
    int slot;
    const kc_gene_table *table;
    const kc_backend_plan *plan;
    const kc_canary_pairs *canaries;
    kc_fault_kind fault; /* in the chunk at hand */
    kc_pair *list;       /* room for plan->list_pairs and the canaries */
    int listed, list_limit;
    double bytes_per_pair; /* of edges, in the last list */

    size_t most_bytes; /* of edges, in the chunk at hand */
    bool full;         /* the chunk was given up for lack of room, which is no error */
    int64_t done;      /* its pairs before this one are scored, unless it is sliced */
    int64_t ruled_out;

    kc_edges by_slice; /* a chunk's edges before they are put in order */
    int64_t screened_out;
} kc_pipeline;

/* As kc_device_score_some, without the audit's sample. */
kc_status kc_pipeline_score(kc_pipeline *pipeline, kc_pair_range *range, size_t most_bytes,
                            kc_edges *edges, kc_error *error) KC_MUST_USE;

/* Appends the edges of the pairs that are listed, checks the canaries, and empties the list. */
kc_status kc_pipeline_score_list(kc_pipeline *pipeline, kc_edges *edges,
                                 kc_error *error) KC_MUST_USE;

/* As kc_device_score_pairs, without the audit's sample. */
kc_status kc_pipeline_score_pairs(kc_pipeline *pipeline, const kc_pair *pairs, size_t count,
                                  kc_edges *edges, kc_error *error) KC_MUST_USE;

#endif
