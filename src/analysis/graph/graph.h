/* A network as weighted lists of neighbours. Vertices are numbered in order of gene name, and each
 * list rises, so nothing computed from it can depend on the order of the matrix. */
#ifndef KC_ANALYSIS_GRAPH_GRAPH_H
#define KC_ANALYSIS_GRAPH_GRAPH_H

#include "analysis/edge_pass/scan.h"

/* A zeroed one is empty. */
typedef struct {
    int32_t vertices;
    int64_t links;    /* pairs with an edge whose r is not 0 */
    int32_t *gene_of; /* by vertex: its number in the network */
    int32_t *degrees;
    int64_t *starts; /* of each vertex's list, and the end of the last */
    int32_t *neighbours;
    float *weights; /* |r| of the pair's strongest edge */
} kc_graph;

/* Lists are padded to a multiple of `multiple`, with the vertex itself at weight 0. `filter` may be
 * NULL; if not, its `visit` clears `keep` for the edges to leave out, and may put another
 * weight in place of r. */
kc_status kc_graph_read(kc_graph *graph, kc_pass_input *input, const kc_edge_pass *filter,
                        int multiple, kc_error *error) KC_MUST_USE;

/* The links that are among the `count` strongest of either end; of equals, the first by name. */
kc_status kc_graph_keep_strongest(kc_graph *kept, const kc_graph *graph, int32_t count,
                                  kc_error *error) KC_MUST_USE;

/* Numbers each vertex's connected component from 0, in order of their first vertices. */
kc_status kc_graph_components(const kc_graph *graph, int32_t *component_of, int32_t *count,
                              kc_error *error) KC_MUST_USE;

void kc_graph_free(kc_graph *graph);

#endif
