/* Sheds edges that a selection can no longer keep, by cut-offs that rise as stronger ones pass.
 * The writer selects exactly whatever was shed before it, so any process may have a sieve of its
 * own, start afresh after a restart, or go without. */
#ifndef KC_SELECT_SIEVE_H
#define KC_SELECT_SIEVE_H

#include "model/edges.h"
#include "model/pairs.h"
#include "select/selection.h"

typedef struct kc_sieve kc_sieve;

/* The bytes with which a sieve works best. With less it sheds less. */
size_t kc_sieve_memory(kc_selection selection, int32_t genes);

kc_status kc_sieve_create(kc_sieve **sieve, kc_selection selection, int32_t genes, size_t memory,
                          kc_error *error) KC_MUST_USE;

/* Takes the final (settled and trusted) edges of the pairs in `range`, and removes the hopeless.
 * Ranges may come in any order, overlap or repeat, from any number of threads at once. */
kc_status kc_sieve_pass(kc_sieve *sieve, kc_pair_range range, kc_edges *edges,
                        kc_error *error) KC_MUST_USE;

/* Whether a pass would remove this edge, by the cut-offs so far. */
bool kc_sieve_is_hopeless(kc_sieve *sieve, const kc_edge *edge);

/* No edge whose stored |r| is below this will be kept. It never falls. */
float kc_sieve_floor(kc_sieve *sieve);

/* Accepts NULL. */
void kc_sieve_free(kc_sieve *sieve);

#endif
