/* Builds the index by gene out of core. Edges come in order of source; they are dealt into buckets
 * of targets on disk, and the buckets are sorted by counting, a window of the index at a time. */
#ifndef KC_IO_NETWORK_INDEXER_H
#define KC_IO_NETWORK_INDEXER_H

#include "io/network/packer.h"

typedef struct kc_indexer kc_indexer;

/* Whatever the number of edges. */
size_t kc_indexer_least_memory(int32_t genes);

kc_status kc_indexer_create(kc_indexer **indexer, int32_t genes, const kc_output *output,
                            kc_error *error) KC_MUST_USE;

kc_status kc_indexer_add(kc_indexer *indexer, const int32_t *sources, const int32_t *targets,
                         int64_t count, kc_error *error) KC_MUST_USE;

/* Fills the offsets and the steps among `tails`, which is indexed by kc_column_id. `memory` is
 * what it may take beyond the least. */
kc_status kc_indexer_write(kc_indexer *indexer, kc_packer *packer, kc_column_tail *tails,
                           int threads, size_t memory, kc_error *error) KC_MUST_USE;

/* Accepts NULL. */
void kc_indexer_free(kc_indexer *indexer);

#endif
