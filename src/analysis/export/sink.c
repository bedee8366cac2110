#include "analysis/export/sink.h"

#include <errno.h>
#include <fcntl.h>
#include <libdeflate.h>
#include <string.h>

enum { GZIP_LEVEL = 2, WRITEBACK_BYTES = 32 << 20 };

kc_sink kc_sink_make(kc_output *output)
{
    const char *suffix = strrchr(output->path, '.');
    return (kc_sink){.output = output,
                     .gzip = suffix && strcmp(suffix, ".gz") == 0,
                     .lock = PTHREAD_MUTEX_INITIALIZER,
                     .turn_passed = PTHREAD_COND_INITIALIZER};
}

static kc_status compress_piece(kc_sink_piece *piece, kc_error *error)
{
    piece->packed.length = 0;
    if (piece->text.length == 0)
        return KC_OK;
    if (!piece->compressor && !(piece->compressor = libdeflate_alloc_compressor(GZIP_LEVEL)))
        return kc_fail(error, "out of memory for compression; free some or use fewer threads");
    size_t bound = libdeflate_gzip_compress_bound(piece->compressor, piece->text.length);
    KC_CHECK(kc_bytes_reserve(&piece->packed, bound, error));
    piece->packed.length = libdeflate_gzip_compress(piece->compressor, piece->text.data,
                                                    piece->text.length, piece->packed.data, bound);
    return KC_OK;
}

kc_status kc_sink_write(kc_sink *sink, int64_t number, kc_sink_piece *piece, kc_status status,
                        kc_error *error)
{
    const kc_bytes *bytes = sink->gzip ? &piece->packed : &piece->text;
    if (status == KC_OK && sink->gzip)
        status = compress_piece(piece, error);
    pthread_mutex_lock(&sink->lock);
    while (sink->turn != number)
        pthread_cond_wait(&sink->turn_passed, &sink->lock);
    if (status == KC_OK && !sink->is_broken)
        status = kc_output_write(sink->output, bytes->data, bytes->length, error);
    sink->is_broken |= status != KC_OK;
    sink->dirty_bytes += bytes->length;
    bool starts_writeback = sink->dirty_bytes >= WRITEBACK_BYTES && sink->output->temporary;
    if (starts_writeback)
        sink->dirty_bytes = 0;
    sink->turn++;
    pthread_cond_broadcast(&sink->turn_passed);
    pthread_mutex_unlock(&sink->lock);
    if (starts_writeback) /* only a hint, so that the final sync has little left to do */
        sync_file_range(fileno(sink->output->stream), 0, 0, SYNC_FILE_RANGE_WRITE);
    piece->text.length = 0;
    return status;
}

kc_status kc_sink_flush(kc_sink *sink, kc_error *error)
{
    if (fflush(sink->output->stream) != 0 || ferror(sink->output->stream))
        return kc_output_fail(sink->output->path, errno ? errno : EIO, error);
    return KC_OK;
}

void kc_sink_piece_free(kc_sink_piece *piece)
{
    kc_bytes_free(&piece->text);
    kc_bytes_free(&piece->packed);
    libdeflate_free_compressor(piece->compressor);
    piece->compressor = NULL;
}
