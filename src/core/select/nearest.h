/* From each gene's best partners to edges in order. A pair is an edge if either gene has the other,
 * and its rank is the better of the two places. */
#ifndef KC_CORE_SELECT_NEAREST_H
#define KC_CORE_SELECT_NEAREST_H

#include "core/model/edges.h"
#include "core/model/pair_set.h"
#include "core/model/partners.h"
#include "core/select/selection.h"

/* The places of a gene: a list for r or a positive score, then one for a negative score. */
typedef struct {
    int32_t lists, wanted;
} kc_places;

static inline kc_places kc_nearest_places(kc_selection selection, int32_t genes)
{
    return (kc_places){selection.sign == KC_PARTNERS_BOTH ? 2 : 1,
                       KC_MIN(selection.top_k, genes - 1)};
}

static inline size_t kc_places_bytes(kc_places places)
{
    return (size_t)places.lists * (size_t)places.wanted * sizeof(kc_partner);
}

/* A zeroed one may be freed. */
typedef struct {
    int32_t genes;
    kc_places places;
    kc_partner *partners; /* one gene's places after another's */
    size_t *choosers;     /* the places that hold a later gene, grouped by that gene */
    size_t *ends;         /* of each group */
    kc_bytes row, ranks;
} kc_nearest;

size_t kc_nearest_bytes(kc_selection selection, int32_t genes);

kc_status kc_nearest_create(kc_nearest *nearest, kc_selection selection, int32_t genes,
                            kc_error *error) KC_MUST_USE;

/* Fills the places of a range of KC_PAIRS_BY_GENE. Safe on any bytes. */
kc_status kc_nearest_fill(kc_nearest *nearest, kc_pair_range range, const kc_bytes *places,
                          kc_error *error) KC_MUST_USE;

/* Call it once the places are filled. Safe on any bytes in them. */
kc_status kc_nearest_index(kc_nearest *nearest, kc_error *error) KC_MUST_USE;

/* Replaces `edges` with the next batch, from gene `*source` on, which it moves on; and `*ranks`
 * with theirs, which last until the next call. */
kc_status kc_nearest_next(kc_nearest *nearest, int32_t *source, kc_edges *edges,
                          const int32_t **ranks, kc_error *error) KC_MUST_USE;

void kc_nearest_free(kc_nearest *nearest);

#endif
