#include "io/text/blocks.h"

#include "core/parallel.h"

#include <libdeflate.h>

enum { BLOCKS_A_THREAD = 4 };

typedef struct {
    kc_block_maker make;
    const void *context;
    bool gzip;
    int64_t first;
    kc_bytes *blocks;
} block_batch;

/* Gzip members may simply follow each other, so each block becomes one. */
static kc_status compress_block(kc_bytes *block, kc_error *error)
{
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(1);
    if (!compressor)
        return kc_fail(error, "out of memory for compression");
    kc_bytes packed = {0};
    size_t bound = libdeflate_gzip_compress_bound(compressor, block->length);
    kc_status status = kc_bytes_reserve(&packed, bound, error);
    if (status == KC_OK) {
        packed.length =
            libdeflate_gzip_compress(compressor, block->data, block->length, packed.data, bound);
        kc_bytes_free(block);
        *block = packed;
    }
    libdeflate_free_compressor(compressor);
    return status;
}

static kc_status make_block(void *context, int64_t index, int thread, kc_error *error)
{
    (void)thread;
    const block_batch *batch = context;
    kc_bytes block = batch->blocks[index]; /* a copy, as neighbours share a cache line */
    block.length = 0;
    kc_status status = batch->make(batch->context, batch->first + index, &block, error);
    if (status == KC_OK && batch->gzip)
        status = compress_block(&block, error);
    batch->blocks[index] = block;
    return status;
}

kc_status kc_blocks_write(kc_block_maker make, const void *context, int64_t count, bool gzip,
                          int threads, kc_output *output, kc_error *error)
{
    kc_status status = KC_OK;
    block_batch batch = {.make = make, .context = context, .gzip = gzip};
    int64_t capacity = BLOCKS_A_THREAD * (threads ? threads : kc_parallel_cores());
    KC_CHECK(KC_ALLOCATE(batch.blocks, capacity, error));
    for (; batch.first < count; batch.first += capacity) {
        int64_t size = KC_MIN(capacity, count - batch.first);
        KC_TRY(kc_parallel_for(threads, size, make_block, &batch, error));
        for (int64_t i = 0; i < size; i++)
            KC_TRY(kc_output_write(output, batch.blocks[i].data, batch.blocks[i].length, error));
    }
cleanup:
    for (int64_t i = 0; i < capacity; i++)
        kc_bytes_free(&batch.blocks[i]);
    free(batch.blocks);
    return status;
}
