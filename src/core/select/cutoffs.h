/* The exact boundary of a selection: the weakest edge kept, overall or for each gene. */
#ifndef KC_CORE_SELECT_CUTOFFS_H
#define KC_CORE_SELECT_CUTOFFS_H

#include "core/model/edges.h"
#include "core/model/names.h"
#include "core/select/selection.h"

/* Batches of edges that can be read many times. `read` replaces `edges`; labels are not needed. */
typedef struct {
    int64_t batches;
    kc_status (*read)(void *context, int64_t batch, kc_edges *edges, kc_error *error);
    void *context;
} kc_edge_source;

typedef struct kc_cutoffs kc_cutoffs;

size_t kc_cutoffs_least_memory(kc_selection selection, int32_t genes);

/* Any set of edges that includes the selected ones gives the same cut-offs. Less memory only
 * takes more passes over the source. */
kc_status kc_cutoffs_find(kc_cutoffs **cutoffs, kc_selection selection, const kc_names *genes,
                          kc_edge_source source, size_t memory, kc_error *error) KC_MUST_USE;

/* Whether the selection keeps this edge. Safe on any thread. */
bool kc_cutoffs_admit(const kc_cutoffs *cutoffs, const kc_edge *edge);

/* Accepts NULL. */
void kc_cutoffs_free(kc_cutoffs *cutoffs);

#endif
