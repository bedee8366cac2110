/* Sheds edges that a selection can no longer keep, by cut-offs that rise as stronger ones pass.
 * The writer selects exactly whatever was shed before it, so any process may have a filter of its
 * own, start afresh after a restart, or go without. */
#ifndef KC_CORE_SELECT_TOP_FILTER_H
#define KC_CORE_SELECT_TOP_FILTER_H

#include "core/model/edges.h"
#include "core/model/pairs.h"
#include "core/select/selection.h"

typedef struct kc_top_filter kc_top_filter;

/* The bytes with which a filter works best. With less it sheds less. */
size_t kc_top_filter_memory(kc_selection selection, int32_t genes);

kc_status kc_top_filter_create(kc_top_filter **top_filter, kc_selection selection, int32_t genes,
                               size_t memory, kc_error *error) KC_MUST_USE;

/* Takes the final (settled and trusted) edges of the pairs in `range`, and removes the hopeless.
 * Ranges may come in any order, overlap or repeat, from any number of threads at once. */
kc_status kc_top_filter_pass(kc_top_filter *top_filter, kc_pair_range range, kc_edges *edges,
                             kc_error *error) KC_MUST_USE;

/* Whether a pass would remove this edge, by the cut-offs so far. */
bool kc_top_filter_is_hopeless(kc_top_filter *top_filter, const kc_edge *edge);

/* No edge whose stored |r| is below this will be kept. It never falls. */
float kc_top_filter_floor(kc_top_filter *top_filter);

/* Accepts NULL. */
void kc_top_filter_free(kc_top_filter *top_filter);

#endif
