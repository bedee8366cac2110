/* One group's edges, as the engine hands them over, on disk and indexed by source. */
#ifndef KC_ANALYSIS_CONTRAST_LINKS_H
#define KC_ANALYSIS_CONTRAST_LINKS_H

#include "core/scratch.h"
#include "engine/sink.h"

/* Start with {.edges.output = ...}. */
typedef struct {
    kc_scratch edges;
    int32_t genes;
    int64_t *starts; /* the first row of each source, and the end */
} kc_links;

kc_edge_sink kc_links_sink(kc_links *links);

/* Replaces `edges` with those of sources begin to end - 1. Safe on any thread. */
kc_status kc_links_read(const kc_links *links, int32_t begin, int32_t end, kc_edges *edges,
                        kc_error *error) KC_MUST_USE;

/* Appends to `pairs`, in order, those of `links` that `except` lacks. */
kc_status kc_links_subtract(const kc_links *links, const kc_links *except, kc_scratch *pairs,
                            kc_error *error) KC_MUST_USE;

void kc_links_free(kc_links *links);

#endif
