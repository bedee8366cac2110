/* Where a few genes' edges are, from the index. */
#ifndef KC_ANALYSIS_EXPORT_NEIGHBOURHOOD_H
#define KC_ANALYSIS_EXPORT_NEIGHBOURHOOD_H

#include "analysis/export/filter.h"
#include "io/network/reader.h"

/* A zeroed one is empty. */
typedef struct {
    bool *batches;  /* marks those that may hold an edge of the marked genes */
    bool *genes;    /* marks those that such an edge may touch */
    kc_pair *pairs; /* those of the edges, in order; NULL if there are too many to list */
    size_t pair_count, pair_capacity;
} kc_neighbourhood;

/* Of the filter it heeds the genes and the match. Free the result also after a failure. */
kc_status kc_neighbourhood_find(kc_neighbourhood *found, kc_network_reader *reader,
                                const kc_edge_filter *filter, kc_error *error) KC_MUST_USE;

void kc_neighbourhood_free(kc_neighbourhood *neighbourhood);

#endif
