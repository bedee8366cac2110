/* Holds the candidates for a selection on disk until all are known, then yields those selected. */
#ifndef KC_IO_NETWORK_SPOOL_H
#define KC_IO_NETWORK_SPOOL_H

#include "core/model/edges.h"
#include "core/model/matrix.h"
#include "core/output.h"
#include "core/select/selection.h"

typedef struct kc_spool kc_spool;

size_t kc_spool_least_memory(kc_selection selection, int32_t genes);

/* `memory` is what it may take beyond the least. The matrix must outlive it. */
kc_status kc_spool_create(kc_spool **spool, kc_selection selection, const kc_matrix *matrix,
                          const kc_output *output, size_t memory, kc_error *error) KC_MUST_USE;

/* Takes edges that follow all earlier ones. */
kc_status kc_spool_add(kc_spool *spool, const kc_edges *edges, kc_error *error) KC_MUST_USE;

/* After the last addition: the next selected edges, which the spool owns; NULL at the end. */
kc_status kc_spool_next(kc_spool *spool, const kc_edges **edges, kc_error *error) KC_MUST_USE;

/* Accepts NULL. */
void kc_spool_free(kc_spool *spool);

#endif
