/* Which of a network's edges to take. */
#ifndef KC_ANALYSIS_EXPORT_FILTER_H
#define KC_ANALYSIS_EXPORT_FILTER_H

#include "analysis/export/test_filter.h"
#include "core/select/selection.h"
#include "kernels/spec.h"

#include <math.h>

enum { KC_SIGN_ANY, KC_SIGN_POSITIVE, KC_SIGN_NEGATIVE };
enum { KC_MATCH_EITHER, KC_MATCH_BOTH };

typedef struct {
    double mincorr, maxcorr; /* of the exact |r| */
    int32_t sign;            /* KC_SIGN_*, of the exact r; 0 has neither */
    int32_t min_size, max_size;
    double min_margin, max_margin;
    const bool *genes;           /* a mark for each gene; NULL for all */
    int32_t match;               /* KC_MATCH_*: which of an edge's genes must be marked */
    const kc_test_filter *tests; /* of which an edge must pass one; NULL for all */
    kc_selection selection;      /* among the edges that pass the rest */
} kc_edge_filter;

static inline kc_edge_filter kc_edge_filter_all(void)
{
    return (kc_edge_filter){.maxcorr = 1, .max_size = KC_MAX_SAMPLES, .max_margin = INFINITY};
}

#endif
