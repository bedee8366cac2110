/* Text that is written in blocks. With a gzip level above 0, each block is compressed by itself:
 * gzip members may simply follow each other. */
#ifndef KC_IO_TEXT_BLOCKS_H
#define KC_IO_TEXT_BLOCKS_H

#include "core/memory.h"
#include "core/output.h"

#include <stdint.h>

/* The level for a table of edges or genes: 0 unless the output's name ends in .gz. */
int kc_blocks_gzip_level(const kc_output *output);

/* Turns a block into the bytes to write. Runs on any thread. */
kc_status kc_blocks_encode(kc_bytes *text, int gzip_level, kc_output *output,
                           kc_error *error) KC_MUST_USE;

/* Encodes and writes a block at the output's own level, and empties it. */
kc_status kc_blocks_put(kc_bytes *text, kc_output *output, kc_error *error) KC_MUST_USE;

/* Appends one block to `text`, which is empty. Runs on any thread. */
typedef kc_status (*kc_block_maker)(const void *context, int64_t block, kc_bytes *text,
                                    kc_error *error);

/* Makes blocks in parallel and writes them in order. The bytes do not depend on `threads`, which
 * may be 0 for every core. */
kc_status kc_blocks_write(kc_block_maker make, const void *context, int64_t count, int gzip_level,
                          int threads, kc_output *output, kc_error *error) KC_MUST_USE;

#endif
