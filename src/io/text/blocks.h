/* Text that is made in blocks, in parallel, and written in order. */
#ifndef KC_IO_TEXT_BLOCKS_H
#define KC_IO_TEXT_BLOCKS_H

#include "core/memory.h"
#include "core/output.h"

#include <stdint.h>

/* Appends one block to `text`, which is empty. Runs on any thread. */
typedef kc_status (*kc_block_maker)(const void *context, int64_t block, kc_bytes *text,
                                    kc_error *error);

/* The bytes do not depend on `threads`, which may be 0 for every core. */
kc_status kc_blocks_write(kc_block_maker make, const void *context, int64_t count, bool gzip,
                          int threads, kc_output *output, kc_error *error) KC_MUST_USE;

#endif
