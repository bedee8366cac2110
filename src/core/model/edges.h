/* Batches of edges, as workers make them and files hold them. */
#ifndef KC_CORE_MODEL_EDGES_H
#define KC_CORE_MODEL_EDGES_H

#include "core/memory.h"
#include "kernels/spec.h"

#include <stdbool.h>
#include <stdint.h>

/* Edges in order of source, target and cluster. Each one whose pair has several clusters has a
 * row of labels, and the rows are in the edges' order. A row is two bitmaps of equal length over
 * the samples in the user's order, lowest bit first: the edge's members, then the samples that
 * were removed as outliers from any cluster of the pair. */
typedef struct {
    kc_edge *items;
    size_t count, capacity;
    kc_bytes labels;
    size_t label_bytes; /* in one row */
} kc_edges;

static inline size_t kc_edges_label_bytes(int32_t samples)
{
    return 2 * KC_DIVIDE_UP((size_t)samples, 8);
}

static inline kc_edges kc_edges_empty(int32_t samples)
{
    return (kc_edges){.label_bytes = kc_edges_label_bytes(samples)};
}

static inline bool kc_edge_has_labels(const kc_edge *edge)
{
    return edge->clusters > 1;
}

/* The cluster's number as users see it. */
static inline int kc_edge_index(const kc_edge *edge)
{
    return KC_MAX(edge->cluster, 1);
}

static inline bool kc_edge_same_pair(const kc_edge *a, const kc_edge *b)
{
    return a->source == b->source && a->target == b->target;
}

/* For a walk in order, with `*offset` starting at 0: the edge's row of labels, or NULL. */
static inline const uint8_t *kc_edges_next_labels(const kc_edges *edges, const kc_edge *edge,
                                                  size_t *offset)
{
    if (!kc_edge_has_labels(edge))
        return NULL;
    *offset += edges->label_bytes;
    return edges->labels.data + *offset - edges->label_bytes;
}

/* Makes room for this many more edges and rows of labels. */
kc_status kc_edges_reserve(kc_edges *edges, size_t more_edges, size_t more_rows,
                           kc_error *error) KC_MUST_USE;

/* `labels` is read only if the edge has them. */
kc_status kc_edges_add(kc_edges *edges, const kc_edge *edge, const uint8_t *labels,
                       kc_error *error) KC_MUST_USE;

kc_status kc_edges_append(kc_edges *edges, const kc_edges *more, kc_error *error) KC_MUST_USE;

/* True if every bit agrees. */
bool kc_edges_equal(const kc_edges *a, const kc_edges *b);

/* Empties the batch and keeps its memory. */
void kc_edges_clear(kc_edges *edges);
void kc_edges_free(kc_edges *edges);

#endif
