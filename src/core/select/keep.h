/* Filters a batch of edges in place. */
#ifndef KC_CORE_SELECT_KEEP_H
#define KC_CORE_SELECT_KEEP_H

#include "core/model/edges.h"

#include <string.h>

/* Asked once for each edge, in order. `labels` is NULL if the edge has none. */
typedef bool (*kc_edge_test)(void *context, const kc_edge *edge, const uint8_t *labels);

static inline void kc_edges_keep(kc_edges *edges, kc_edge_test passes, void *context)
{
    size_t kept = 0, read_offset = 0, write_offset = 0;
    for (size_t i = 0; i < edges->count; i++) {
        const uint8_t *labels = kc_edges_next_labels(edges, &edges->items[i], &read_offset);
        if (!passes(context, &edges->items[i], labels))
            continue;
        if (labels) {
            memmove(edges->labels.data + write_offset, labels, edges->label_bytes);
            write_offset += edges->label_bytes;
        }
        edges->items[kept++] = edges->items[i];
    }
    edges->count = kept;
    edges->labels.length = write_offset;
}

#endif
