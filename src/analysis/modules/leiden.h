/* The Leiden algorithm (Traag, Waltman and van Eck, 2019) on weighted modularity, from igraph. */
#ifndef KC_ANALYSIS_MODULES_LEIDEN_H
#define KC_ANALYSIS_MODULES_LEIDEN_H

#include "analysis/graph/graph.h"

typedef struct {
    double resolution; /* for kc_modules_find, NaN takes the method's own */
    int32_t rounds;    /* at most, or 0 for the default; it stops after one that gains nothing */
    int64_t seed;
} kc_leiden_options;

typedef struct {
    double modularity, resolution;
    int32_t rounds;
} kc_leiden_outcome;

/* Fails with the remedy if igraph is not installed. */
kc_status kc_leiden_load(kc_error *error) KC_MUST_USE;

/* Gives each vertex a label below the number of vertices. The graph must have a link, and no
 * padding. Call it from one thread at a time. */
kc_status kc_leiden(const kc_graph *graph, const kc_leiden_options *options, int32_t *labels,
                    kc_leiden_outcome *outcome, kc_error *error) KC_MUST_USE;

#endif
