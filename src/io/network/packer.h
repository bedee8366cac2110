/* Hashes and compresses chunks on threads, and writes them in the order in which they came, so
 * that the number of threads never shows in the file. */
#ifndef KC_IO_NETWORK_PACKER_H
#define KC_IO_NETWORK_PACKER_H

#include "core/output.h"
#include "io/network/format.h"

/* A column being written, with the rows of its next chunk. */
typedef struct {
    kc_column *column;
    void *buffer; /* KC_CHUNK_BYTES; each flush swaps it for another */
    int64_t filled;
} kc_column_tail;

typedef struct kc_packer kc_packer;

size_t kc_packer_memory(int threads);

/* The caller counts as one of the threads. `output` is the file that the columns are in. Free
 * the packer also after a failure. */
kc_status kc_packer_create(kc_packer **packer, kc_output *output, int threads,
                           kc_error *error) KC_MUST_USE;

/* Hands over the tail's rows, if any. Only a column's last chunk may be short. */
kc_status kc_packer_flush(kc_packer *packer, kc_column_tail *tail, kc_error *error) KC_MUST_USE;

/* Copies rows to the tail, flushing it whenever it is full. */
kc_status kc_packer_put(kc_packer *packer, kc_column_tail *tail, const void *rows, int64_t count,
                        kc_error *error) KC_MUST_USE;

/* Returns when all that was flushed is written, and the columns' rows and hashes are final. */
kc_status kc_packer_drain(kc_packer *packer, kc_error *error) KC_MUST_USE;

/* Accepts NULL. */
void kc_packer_free(kc_packer *packer);

#endif
