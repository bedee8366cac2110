/* One connected component's links, the distances between them, and their dendrogram. */
#ifndef KC_ANALYSIS_MODULES_LINKS_COMPONENT_H
#define KC_ANALYSIS_MODULES_LINKS_COMPONENT_H

#include "analysis/modules/links/links.h"

/* Heights are compared to five decimals. */
#define KC_HEIGHT_STEPS 1e5

/* Arrays by vertex or by entry span the whole graph, and serve one component after another. */
typedef struct {
    const kc_graph *graph;
    const int32_t *vertices; /* rising */
    int32_t vertex_count, links;
    int32_t
        *link_of; /* by entry of the graph's lists; links count from 0, in order of their ends */
    int32_t (*ends)[2];
    int32_t *passed;   /* by vertex: how many of its neighbours have been measured */
    int32_t *shared;   /* by vertex; 0 between calls */
    int32_t *touched;  /* room for every vertex */
    double *distances; /* by vertex; see kc_component_measure */
} kc_link_component;

/* The clusters that hold these two links become one. */
typedef struct {
    int32_t first, second;
    double height; /* in whole steps */
} kc_link_join;

/* Call it for each vertex in turn. Afterwards, for each neighbour k of `vertex`, the first
 * passed[k] neighbours of k have their distance from `vertex` set, and the next is `vertex`. The
 * caller then adds one to passed[k]. */
void kc_component_measure(kc_link_component *component, int32_t vertex);

/* Each makes a new array of joins, in the order in which they happen. Single linkage takes memory
 * in proportion to the links, and may list joins that change nothing; the others take its square.
 * Free the array also after a failure. */
kc_status kc_component_link_singly(kc_link_component *component, kc_link_join **joins,
                                   int64_t *count, kc_error *error) KC_MUST_USE;
kc_status kc_component_agglomerate(kc_link_component *component, kc_linkage linkage,
                                   kc_link_join **joins, int64_t *count,
                                   kc_error *error) KC_MUST_USE;

/* Cuts where the partition density is highest. Each link gets its cluster's number, counted on
 * from `*groups`, or KC_NO_GROUP if it is alone or the density is never above 0. */
kc_status kc_component_cut(const kc_link_component *component, kc_link_join *joins, int64_t count,
                           int32_t *group_of, int32_t *groups, kc_error *error) KC_MUST_USE;

#endif
