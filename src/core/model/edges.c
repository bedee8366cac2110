#include "core/model/edges.h"

#include <string.h>

_Static_assert(sizeof(kc_edge) == 20, "edges are compared and copied as bytes, so have no padding");

kc_status kc_edges_reserve(kc_edges *edges, size_t more_edges, size_t more_rows, kc_error *error)
{
    KC_CHECK(kc_memory_reserve(&edges->items, &edges->capacity, edges->count + more_edges,
                               sizeof *edges->items, error));
    return kc_bytes_reserve(&edges->labels, more_rows * edges->label_bytes, error);
}

kc_status kc_edges_add(kc_edges *edges, const kc_edge *edge, const uint8_t *labels, kc_error *error)
{
    KC_CHECK(kc_edges_reserve(edges, 1, 0, error));
    if (kc_edge_has_labels(edge))
        KC_CHECK(kc_bytes_append(&edges->labels, labels, edges->label_bytes, error));
    edges->items[edges->count++] = *edge;
    return KC_OK;
}

kc_status kc_edges_append(kc_edges *edges, const kc_edges *more, kc_error *error)
{
    if (more->count == 0)
        return KC_OK;
    KC_CHECK(kc_edges_reserve(edges, more->count, 0, error));
    KC_CHECK(kc_bytes_append(&edges->labels, more->labels.data, more->labels.length, error));
    memcpy(edges->items + edges->count, more->items, more->count * sizeof *more->items);
    edges->count += more->count;
    return KC_OK;
}

static bool same_bytes(const void *a, const void *b, size_t length)
{
    return length == 0 || memcmp(a, b, length) == 0;
}

bool kc_edges_equal(const kc_edges *a, const kc_edges *b)
{
    return a->count == b->count && a->labels.length == b->labels.length &&
           same_bytes(a->items, b->items, a->count * sizeof *a->items) &&
           same_bytes(a->labels.data, b->labels.data, a->labels.length);
}

void kc_edges_clear(kc_edges *edges)
{
    edges->count = 0;
    edges->labels.length = 0;
}

void kc_edges_free(kc_edges *edges)
{
    free(edges->items);
    kc_bytes_free(&edges->labels);
    *edges = (kc_edges){.label_bytes = edges->label_bytes};
}
