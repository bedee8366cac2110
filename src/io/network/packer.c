#include "io/network/packer.h"

#include "core/ordered.h"
#include "io/network/container.h"

#include <errno.h>
#include <string.h>

enum { JOBS_PER_THREAD = 4, CODEC_BYTES = 512 << 10 };

typedef struct {
    kc_column *column;
    int64_t rows;
    uint8_t *raw, *packed;
    size_t packed_bytes;
    kc_hash hash;
} chunk_job;

struct kc_packer {
    kc_output *output;
    kc_ordered *queue;
    int threads;
    kc_chunk_codec *codecs; /* for each thread */
    chunk_job *jobs;        /* a ring */
    int64_t capacity, added;
};

static int64_t ring_capacity(int threads)
{
    return threads > 1 ? JOBS_PER_THREAD * (threads + 2) : 1;
}

size_t kc_packer_memory(int threads)
{
    return (size_t)ring_capacity(threads) * (KC_CHUNK_BYTES + KC_CHUNK_PACKED_BYTES) +
           (size_t)threads * CODEC_BYTES;
}

static kc_status pack_job(void *context, int64_t number, int thread, kc_error *error)
{
    const kc_packer *packer = context;
    chunk_job *job = &packer->jobs[number % packer->capacity];
    const kc_column *column = job->column;
    size_t used = (size_t)job->rows * column->row_bytes;
    memset(job->raw + used, 0, column->chunk.bytes - used);
    if (column->in_digest)
        job->hash = kc_format_hash(job->raw, used);
    return kc_chunk_pack(&packer->codecs[thread], column->chunk, job->raw, job->packed,
                         &job->packed_bytes, error);
}

static kc_status write_job(void *context, int64_t number, kc_error *error)
{
    const kc_packer *packer = context;
    const chunk_job *job = &packer->jobs[number % packer->capacity];
    if (!kc_container_append_chunk(job->column, job->rows, job->packed, job->packed_bytes))
        return kc_output_fail(packer->output->path, errno ? errno : EIO, error);
    kc_format_chain(&job->column->hash, job->hash);
    kc_output_count_bytes(packer->output, job->packed_bytes);
    return KC_OK;
}

kc_status kc_packer_create(kc_packer **created, kc_output *output, int threads, kc_error *error)
{
    KC_CHECK(KC_ALLOCATE(*created, 1, error));
    kc_packer *packer = *created;
    *packer = (kc_packer){.output = output, .threads = threads, .capacity = ring_capacity(threads)};
    KC_CHECK(KC_ALLOCATE(packer->codecs, threads, error));
    KC_CHECK(KC_ALLOCATE(packer->jobs, packer->capacity, error));
    for (int64_t i = 0; i < packer->capacity; i++) {
        KC_CHECK(KC_ALLOCATE(packer->jobs[i].raw, KC_CHUNK_BYTES, error));
        KC_CHECK(KC_ALLOCATE(packer->jobs[i].packed, KC_CHUNK_PACKED_BYTES, error));
    }
    kc_ordered_plan plan = {packer, pack_job, write_job, threads, packer->capacity};
    return kc_ordered_open(&packer->queue, plan, error);
}

kc_status kc_packer_flush(kc_packer *packer, kc_column_tail *tail, kc_error *error)
{
    int64_t rows = tail->filled;
    if (rows == 0)
        return KC_OK;
    tail->filled = 0;
    KC_CHECK(kc_ordered_wait(packer->queue, packer->capacity - 1, error));
    chunk_job *job = &packer->jobs[packer->added++ % packer->capacity];
    uint8_t *spare = job->raw;
    job->column = tail->column;
    job->rows = rows;
    job->raw = tail->buffer;
    tail->buffer = spare;
    kc_ordered_add(packer->queue);
    return KC_OK;
}

kc_status kc_packer_put(kc_packer *packer, kc_column_tail *tail, const void *rows, int64_t count,
                        kc_error *error)
{
    size_t row_bytes = tail->column->row_bytes;
    for (int64_t done = 0; done < count;) {
        int64_t part = KC_MIN(count - done, tail->column->chunk_rows - tail->filled);
        memcpy((char *)tail->buffer + (size_t)tail->filled * row_bytes,
               (const char *)rows + (size_t)done * row_bytes, (size_t)part * row_bytes);
        done += part;
        tail->filled += part;
        if (tail->filled == tail->column->chunk_rows)
            KC_CHECK(kc_packer_flush(packer, tail, error));
    }
    return KC_OK;
}

kc_status kc_packer_drain(kc_packer *packer, kc_error *error)
{
    return kc_ordered_wait(packer->queue, 0, error);
}

void kc_packer_free(kc_packer *packer)
{
    if (!packer)
        return;
    kc_ordered_close(packer->queue);
    for (int64_t i = 0; packer->jobs && i < packer->capacity; i++) {
        free(packer->jobs[i].raw);
        free(packer->jobs[i].packed);
    }
    for (int thread = 0; packer->codecs && thread < packer->threads; thread++)
        kc_chunk_codec_free(&packer->codecs[thread]);
    free(packer->jobs);
    free(packer->codecs);
    free(packer);
}
