#include "io/text/blocks.h"

#include "core/ordered.h"

#include <libdeflate.h>
#include <string.h>

enum { BLOCKS_A_THREAD = 2, TABLE_GZIP_LEVEL = 2 };

typedef struct {
    kc_block_maker make;
    const void *context;
    int gzip_level;
    kc_output *output;
    kc_bytes *blocks;
    int64_t window;
} block_writer;

int kc_blocks_gzip_level(const kc_output *output)
{
    const char *suffix = strrchr(output->path, '.');
    return suffix && strcmp(suffix, ".gz") == 0 ? TABLE_GZIP_LEVEL : 0;
}

/* By way of the room behind the text. */
static kc_status compress(kc_bytes *text, int level, kc_error *error)
{
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(level);
    if (!compressor)
        return kc_fail(error, "out of memory for compression; free some or use fewer threads");
    size_t bound = libdeflate_gzip_compress_bound(compressor, text->length);
    kc_status status = kc_bytes_reserve(text, bound, error);
    if (status == KC_OK) {
        unsigned char *packed = text->data + text->length;
        text->length =
            libdeflate_gzip_compress(compressor, text->data, text->length, packed, bound);
        memmove(text->data, packed, text->length);
    }
    libdeflate_free_compressor(compressor);
    return status;
}

kc_status kc_blocks_encode(kc_bytes *text, int gzip_level, kc_output *output, kc_error *error)
{
    if (gzip_level > 0 && text->length > 0)
        KC_CHECK(compress(text, gzip_level, error));
    kc_output_count_bytes(output, text->length);
    return KC_OK;
}

kc_status kc_blocks_put(kc_bytes *text, kc_output *output, kc_error *error)
{
    KC_CHECK(kc_blocks_encode(text, kc_blocks_gzip_level(output), output, error));
    KC_CHECK(kc_output_write(output, text->data, text->length, error));
    text->length = 0;
    return KC_OK;
}

static kc_status make_block(void *context, int64_t number, int thread, kc_error *error)
{
    const block_writer *self = context;
    kc_bytes block = self->blocks[number % self->window]; /* neighbours share a cache line */
    (void)thread;
    block.length = 0;
    kc_status status = self->make(self->context, number, &block, error);
    if (status == KC_OK)
        status = kc_blocks_encode(&block, self->gzip_level, self->output, error);
    self->blocks[number % self->window] = block;
    return status;
}

static kc_status write_block(void *context, int64_t number, kc_error *error)
{
    const block_writer *self = context;
    const kc_bytes *block = &self->blocks[number % self->window];
    return kc_output_write(self->output, block->data, block->length, error);
}

kc_status kc_blocks_write(kc_block_maker make, const void *context, int64_t count, int gzip_level,
                          int threads, kc_output *output, kc_error *error)
{
    threads = threads ? threads : kc_parallel_cores();
    block_writer self = {make, context, gzip_level, output,
                         .window = (int64_t)BLOCKS_A_THREAD * threads};
    KC_CHECK(KC_ALLOCATE(self.blocks, self.window, error));
    kc_ordered_plan plan = {&self, make_block, write_block, threads, self.window};
    kc_status status = kc_ordered_run(plan, count, error);
    for (int64_t i = 0; i < self.window; i++)
        kc_bytes_free(&self.blocks[i]);
    free(self.blocks);
    return status;
}
