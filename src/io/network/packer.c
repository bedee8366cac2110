#include "io/network/packer.h"

#include "io/network/container.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <string.h>

enum { JOBS_PER_THREAD = 4, CODEC_BYTES = 512 << 10, WRITEBACK_BYTES = 8 << 20 };

typedef struct {
    kc_column *column;
    int64_t rows;
    uint8_t *raw, *packed;
    size_t packed_bytes;
    kc_hash hash;
    bool is_packed;
} chunk_job;

struct kc_packer {
    const kc_output *output;
    kc_chunk_codec codec; /* the caller's */
    pthread_t *helpers;
    int helper_count;
    size_t dirty_bytes; /* since writeback was last started */

    pthread_mutex_t lock; /* for all below */
    pthread_cond_t job_added, job_written;
    chunk_job *jobs; /* a ring */
    int64_t capacity, added, taken, written;
    bool is_writing, is_stopping;
    kc_status status;
    kc_error error;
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

static kc_status pack_job(chunk_job *job, kc_chunk_codec *codec, kc_error *error)
{
    const kc_column *column = job->column;
    size_t used = (size_t)job->rows * column->row_bytes;
    memset(job->raw + used, 0, column->chunk.bytes - used);
    if (column->in_digest)
        job->hash = kc_format_hash(job->raw, used);
    return kc_chunk_pack(codec, column->chunk, job->raw, job->packed, &job->packed_bytes, error);
}

static kc_status write_job(kc_packer *packer, const chunk_job *job, kc_error *error)
{
    if (!kc_container_append_chunk(job->column, job->rows, job->packed, job->packed_bytes))
        return kc_output_fail(packer->output->path, errno ? errno : EIO, error);
    kc_format_chain(&job->column->hash, job->hash);
    packer->dirty_bytes += job->packed_bytes;
    if (packer->dirty_bytes >= WRITEBACK_BYTES) {
        /* Only a hint, so that the final sync has little left to do. */
        sync_file_range(fileno(packer->output->stream), 0, 0, SYNC_FILE_RANGE_WRITE);
        packer->dirty_bytes = 0;
    }
    return KC_OK;
}

/* Called with the lock held. Writes or packs one chunk; false if there is none to be had. */
static bool work(kc_packer *packer, kc_chunk_codec *codec)
{
    chunk_job *oldest = &packer->jobs[packer->written % packer->capacity];
    bool writes = oldest->is_packed && !packer->is_writing;
    if (packer->status != KC_OK || (!writes && packer->taken == packer->added))
        return false;
    chunk_job *job = writes ? oldest : &packer->jobs[packer->taken++ % packer->capacity];
    packer->is_writing |= writes;

    kc_error error;
    pthread_mutex_unlock(&packer->lock);
    kc_status status = writes ? write_job(packer, job, &error) : pack_job(job, codec, &error);
    pthread_mutex_lock(&packer->lock);

    job->is_packed = !writes;
    if (writes) {
        packer->is_writing = false;
        packer->written++;
    }
    if (status != KC_OK && packer->status == KC_OK) {
        packer->status = status;
        packer->error = error;
    }
    if (writes || status != KC_OK)
        pthread_cond_signal(&packer->job_written);
    return true;
}

static void *help(void *argument)
{
    kc_packer *packer = argument;
    kc_chunk_codec codec = {0};
    pthread_mutex_lock(&packer->lock);
    while (!packer->is_stopping)
        if (!work(packer, &codec))
            pthread_cond_wait(&packer->job_added, &packer->lock);
    pthread_mutex_unlock(&packer->lock);
    kc_chunk_codec_free(&codec);
    return NULL;
}

/* Called with the lock held. Joins in until at most `pending` chunks are unwritten. */
static kc_status work_until(kc_packer *packer, int64_t pending, kc_error *error)
{
    while (packer->status == KC_OK && packer->added - packer->written > pending)
        if (!work(packer, &packer->codec))
            pthread_cond_wait(&packer->job_written, &packer->lock);
    if (packer->status != KC_OK)
        *error = packer->error;
    return packer->status;
}

kc_status kc_packer_create(kc_packer **created, const kc_output *output, int threads,
                           kc_error *error)
{
    kc_status status;
    kc_packer *packer;
    *created = NULL;
    KC_CHECK(KC_ALLOCATE(packer, 1, error));
    packer->output = output;
    pthread_mutex_init(&packer->lock, NULL);
    pthread_cond_init(&packer->job_added, NULL);
    pthread_cond_init(&packer->job_written, NULL);
    KC_TRY(KC_ALLOCATE(packer->helpers, threads, error));
    KC_TRY(KC_ALLOCATE(packer->jobs, ring_capacity(threads), error));
    packer->capacity = ring_capacity(threads);
    for (int64_t i = 0; i < packer->capacity; i++) {
        KC_TRY(KC_ALLOCATE(packer->jobs[i].raw, KC_CHUNK_BYTES, error));
        KC_TRY(KC_ALLOCATE(packer->jobs[i].packed, KC_CHUNK_PACKED_BYTES, error));
    }
    for (; packer->helper_count < threads - 1; packer->helper_count++) {
        int refusal = pthread_create(&packer->helpers[packer->helper_count], NULL, help, packer);
        if (refusal)
            KC_TRY(kc_fail(error, "cannot start %d threads: %s; ask for fewer with --threads",
                           threads, strerror(refusal)));
    }
    *created = packer;
cleanup:
    if (status != KC_OK)
        kc_packer_free(packer);
    return status;
}

kc_status kc_packer_flush(kc_packer *packer, kc_column_tail *tail, kc_error *error)
{
    if (tail->filled == 0)
        return KC_OK;
    pthread_mutex_lock(&packer->lock);
    kc_status status = work_until(packer, packer->capacity - 1, error);
    if (status == KC_OK) {
        chunk_job *job = &packer->jobs[packer->added++ % packer->capacity];
        uint8_t *spare = job->raw;
        job->column = tail->column;
        job->rows = tail->filled;
        job->raw = tail->buffer;
        tail->buffer = spare;
        pthread_cond_signal(&packer->job_added);
    }
    tail->filled = 0;
    pthread_mutex_unlock(&packer->lock);
    return status;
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
    pthread_mutex_lock(&packer->lock);
    kc_status status = work_until(packer, 0, error);
    pthread_mutex_unlock(&packer->lock);
    return status;
}

void kc_packer_free(kc_packer *packer)
{
    if (!packer)
        return;
    pthread_mutex_lock(&packer->lock);
    packer->is_stopping = true;
    pthread_cond_broadcast(&packer->job_added);
    pthread_mutex_unlock(&packer->lock);
    for (int i = 0; i < packer->helper_count; i++)
        pthread_join(packer->helpers[i], NULL);
    for (int64_t i = 0; i < packer->capacity; i++) {
        free(packer->jobs[i].raw);
        free(packer->jobs[i].packed);
    }
    pthread_cond_destroy(&packer->job_added);
    pthread_cond_destroy(&packer->job_written);
    pthread_mutex_destroy(&packer->lock);
    kc_chunk_codec_free(&packer->codec);
    free(packer->jobs);
    free(packer->helpers);
    free(packer);
}
