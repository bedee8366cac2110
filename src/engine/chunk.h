/* One slot's work on a chunk: scores its pairs, settles their edges, and reduces them to records.
 */
#ifndef KC_ENGINE_CHUNK_H
#define KC_ENGINE_CHUNK_H

#include "core/select/top_filter.h"
#include "engine/message.h"

/* Edges are cut into records of about this many bytes, so that readers need little memory. */
enum { KC_RECORD_EDGE_BYTES = 1 << 20 };

/* A record of a histogram holds these. */
typedef struct {
    uint32_t key; /* twice the cell, and 1 more for a negative r */
    uint32_t count;
} kc_cell_count;

/* Fill the first part, and zero the rest. */
typedef struct {
    const kc_order *order;
    const kc_gene_table *table;
    const kc_set_device *member;
    kc_device *device;
    int slot;
    kc_top_filter *top_filter; /* or NULL */

    bool is_device_at_fault; /* for the latest failure */
    kc_edges edges;
    kc_bytes pairs, cells;
    kc_strata *strata; /* for its bands alone */
    uint32_t *counts;  /* by key */
} kc_chunk_scorer;

/* Replaces `result` with the answer to a KC_MESSAGE_CHUNK. It may cover only a leading part. */
kc_status kc_chunk_score(kc_chunk_scorer *scorer, const kc_bytes *chunk, kc_bytes *result,
                         kc_error *error) KC_MUST_USE;

void kc_chunk_scorer_free(kc_chunk_scorer *scorer);

/* The most listed pairs whose edges are sure to fit in so many bytes. */
int64_t kc_chunk_most_listed(const kc_run_job *job, size_t bytes);

#endif
