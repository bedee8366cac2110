#include "io/network/access.h"

#include "core/parallel.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

void kc_access_set_damaged(const kc_network_reader *reader, const char *part, const char *fault,
                           kc_error *error)
{
    kc_error_set(error, "%s: damaged network: %s %s; copy the file again, or make it anew",
                 reader->file->path, part, fault);
}

kc_status kc_access_load(kc_network_reader *reader, int id, int64_t row, kc_error *error)
{
    kc_column_cache *cache = &reader->caches[id];
    const kc_column *column = &reader->file->columns[id];
    if (row >= cache->begin && row < cache->end)
        return KC_OK;
    if (row < 0 || row >= column->rows)
        return kc_access_damaged(reader, column->path, "is too short", error);
    if (!cache->data)
        KC_CHECK(KC_ALLOCATE(cache->data, column->chunk.bytes, error));
    int64_t chunk = row / column->chunk_rows;
    size_t packed_bytes;
    bool intact = kc_container_read_chunk(column, chunk, reader->packed, &packed_bytes);
    if (!intact && errno != 0 && errno != EINVAL)
        return kc_fail(error, "%s: cannot read: %s", reader->file->path, strerror(errno));
    cache->begin = cache->end = chunk * column->chunk_rows;
    if (intact)
        KC_CHECK(kc_chunk_unpack(&reader->codec, column->chunk, reader->packed, packed_bytes,
                                 cache->data, &intact, error));
    if (!intact) {
        char fault[80];
        snprintf(fault, sizeof fault, "fails its checksum at row %" PRId64, cache->begin);
        return kc_access_damaged(reader, column->path, fault, error);
    }
    cache->end = KC_MIN(cache->begin + column->chunk_rows, column->rows);
    return KC_OK;
}

kc_status kc_access_copy(kc_network_reader *reader, int id, int64_t begin, int64_t end, void *out,
                         size_t stride, kc_error *error)
{
    size_t row_bytes = reader->file->columns[id].row_bytes;
    for (char *to = out; begin < end;) {
        KC_CHECK(kc_access_load(reader, id, begin, error));
        const char *from = kc_access_at(reader, id, begin);
        size_t count = (size_t)(KC_MIN(end, reader->caches[id].end) - begin);
        if (stride == row_bytes)
            memcpy(to, from, count * row_bytes);
        else
            for (size_t i = 0; i < count; i++)
                memcpy(to + i * stride, from + i * row_bytes, row_bytes);
        to += count * stride;
        begin += (int64_t)count;
    }
    return KC_OK;
}

int32_t kc_access_owner(const int64_t *offsets, int32_t genes, int64_t row)
{
    int32_t low = 0, high = genes - 1;
    while (low < high) {
        int32_t middle = low + (high - low) / 2;
        if (offsets[middle + 1] <= row)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

typedef struct {
    kc_network_reader *original, **clones;
    kc_network_task task;
    void *context;
} reader_loop;

static kc_status run_with_clone(void *context, int64_t index, int thread, kc_error *error)
{
    reader_loop *loop = context;
    if (thread > 0 && !loop->clones[thread])
        KC_CHECK(kc_network_reader_clone(&loop->clones[thread], loop->original, error));
    return loop->task(loop->context, thread > 0 ? loop->clones[thread] : loop->original, index,
                      thread, error);
}

kc_status kc_network_reader_parallel(kc_network_reader *reader, int threads, int64_t count,
                                     kc_network_task task, void *context, kc_error *error)
{
    reader_loop loop = {.original = reader, .task = task, .context = context};
    threads = threads > 0 ? threads : kc_parallel_cores();
    if (!(loop.clones = kc_memory_zeroed((size_t)threads, sizeof(kc_network_reader *), error)))
        return KC_FAILED;
    kc_status status = kc_parallel_for(threads, count, run_with_clone, &loop, error);
    for (int thread = 0; thread < threads; thread++)
        kc_network_reader_close(loop.clones[thread]);
    free(loop.clones);
    return status;
}
