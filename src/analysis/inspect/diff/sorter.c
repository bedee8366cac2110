#include "analysis/inspect/diff/sorter.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* A sorted stretch of the file, and the window of it that is in memory. */
typedef struct {
    off_t next, end;
    uint8_t *window, *at, *filled;
} run;

struct kc_sorter {
    size_t payload_bytes, record_bytes, most_records;
    uint8_t *records; /* while merging, the runs' windows */
    size_t count, capacity, taken;
    FILE *file;
    off_t file_bytes;
    run *runs; /* while merging, a heap with the least edge on top */
    size_t run_count, run_capacity, window_bytes;
};

static int compare_records(const void *left, const void *right)
{
    const kc_edge *a = left, *b = right;
    if (a->source != b->source)
        return a->source - b->source;
    if (a->target != b->target)
        return a->target - b->target;
    return a->cluster != b->cluster ? a->cluster - b->cluster : (a->r > b->r) - (a->r < b->r);
}

static const char *scratch_folder(void)
{
    const char *folder = getenv("TMPDIR");
    return folder && *folder ? folder : "/tmp";
}

static kc_status fail_scratch(kc_error *error)
{
    return kc_fail(error,
                   "cannot sort the edges in %s: %s; set TMPDIR to a folder with room, or raise "
                   "--sort-memory",
                   scratch_folder(), strerror(errno));
}

static kc_status open_scratch(kc_sorter *sorter, kc_error *error)
{
    char *path = kc_memory_printf(error, "%s/kincc-diff-XXXXXX", scratch_folder());
    if (!path)
        return KC_FAILED;
    int descriptor = mkstemp(path);
    if (descriptor >= 0 && unlink(path) == 0)
        sorter->file = fdopen(descriptor, "w+");
    kc_status status = sorter->file ? KC_OK : fail_scratch(error);
    if (!sorter->file && descriptor >= 0)
        close(descriptor);
    free(path);
    return status;
}

/* KINC writes its edges in order, so there is often nothing to do. */
static void sort_records(kc_sorter *sorter)
{
    for (size_t i = 1; i < sorter->count; i++) {
        const uint8_t *record = sorter->records + i * sorter->record_bytes;
        if (compare_records(record - sorter->record_bytes, record) > 0) {
            qsort(sorter->records, sorter->count, sorter->record_bytes, compare_records);
            return;
        }
    }
}

static kc_status spill(kc_sorter *sorter, kc_error *error)
{
    if (!sorter->file)
        KC_CHECK(open_scratch(sorter, error));
    KC_CHECK(kc_memory_reserve(&sorter->runs, &sorter->run_capacity, sorter->run_count + 1,
                               sizeof *sorter->runs, error));
    sort_records(sorter);
    size_t bytes = sorter->count * sorter->record_bytes;
    if (fwrite(sorter->records, 1, bytes, sorter->file) != bytes || fflush(sorter->file) != 0)
        return fail_scratch(error);
    sorter->runs[sorter->run_count++] =
        (run){.next = sorter->file_bytes, .end = sorter->file_bytes + (off_t)bytes};
    sorter->file_bytes += (off_t)bytes;
    sorter->count = 0;
    return KC_OK;
}

kc_status kc_sorter_create(kc_sorter **sorter, size_t payload_bytes, size_t memory, kc_error *error)
{
    size_t record_bytes = KC_ROUND_UP(sizeof(kc_edge) + payload_bytes, _Alignof(kc_edge));
    KC_CHECK(KC_ALLOCATE(*sorter, 1, error));
    /* qsort takes as much again. */
    **sorter = (kc_sorter){payload_bytes, record_bytes,
                           .most_records = KC_MAX(memory / 2 / record_bytes, 1)};
    return KC_OK;
}

kc_status kc_sorter_add(kc_sorter *sorter, const kc_edge *edge, const uint8_t *payload,
                        kc_error *error)
{
    if (sorter->count == sorter->most_records)
        KC_CHECK(spill(sorter, error));
    KC_CHECK(kc_memory_reserve(&sorter->records, &sorter->capacity, sorter->count + 1,
                               sorter->record_bytes, error));
    uint8_t *record = sorter->records + sorter->count++ * sorter->record_bytes;
    memset(record, 0, sorter->record_bytes);
    memcpy(record, edge, sizeof *edge);
    if (payload)
        memcpy(record + sizeof *edge, payload, sorter->payload_bytes);
    return KC_OK;
}

static kc_status refill(const kc_sorter *sorter, run *source, kc_error *error)
{
    size_t bytes = KC_MIN(sorter->window_bytes, (size_t)(source->end - source->next));
    errno = EIO; /* a short read sets none */
    if (pread(fileno(sorter->file), source->window, bytes, source->next) != (ssize_t)bytes)
        return fail_scratch(error);
    source->next += (off_t)bytes;
    source->at = source->window;
    source->filled = source->window + bytes;
    return KC_OK;
}

static void sift_down(run *heap, size_t count, size_t parent)
{
    for (size_t child; (child = 2 * parent + 1) < count; parent = child) {
        child += child + 1 < count && compare_records(heap[child + 1].at, heap[child].at) < 0;
        if (compare_records(heap[parent].at, heap[child].at) <= 0)
            return;
        run held = heap[parent];
        heap[parent] = heap[child];
        heap[child] = held;
    }
}

kc_status kc_sorter_finish(kc_sorter *sorter, kc_error *error)
{
    if (!sorter->file) {
        sort_records(sorter);
        return KC_OK;
    }
    KC_CHECK(spill(sorter, error));
    size_t window_records = KC_MAX(sorter->most_records / sorter->run_count, 1);
    sorter->window_bytes = window_records * sorter->record_bytes;
    KC_CHECK(kc_memory_reserve(&sorter->records, &sorter->capacity,
                               window_records * sorter->run_count, sorter->record_bytes, error));
    for (size_t i = 0; i < sorter->run_count; i++) {
        sorter->runs[i].window = sorter->records + i * sorter->window_bytes;
        KC_CHECK(refill(sorter, &sorter->runs[i], error));
    }
    for (size_t i = sorter->run_count / 2; i-- > 0;)
        sift_down(sorter->runs, sorter->run_count, i);
    return KC_OK;
}

/* Steps past the edge that was given out last. */
static kc_status advance(kc_sorter *sorter, kc_error *error)
{
    run *top = sorter->runs;
    top->at += sorter->record_bytes;
    if (top->at == top->filled && top->next < top->end)
        KC_CHECK(refill(sorter, top, error));
    if (top->at == top->filled)
        *top = sorter->runs[--sorter->run_count];
    sift_down(sorter->runs, sorter->run_count, 0);
    return KC_OK;
}

kc_status kc_sorter_next(kc_sorter *sorter, const kc_edge **edge, kc_error *error)
{
    const void *record = NULL;
    if (sorter->file) {
        if (sorter->taken > 0 && sorter->run_count > 0)
            KC_CHECK(advance(sorter, error));
        record = sorter->run_count > 0 ? sorter->runs[0].at : NULL;
    } else if (sorter->taken < sorter->count) {
        record = sorter->records + sorter->taken * sorter->record_bytes;
    }
    sorter->taken++;
    *edge = record;
    return KC_OK;
}

void kc_sorter_free(kc_sorter *sorter)
{
    if (!sorter)
        return;
    if (sorter->file)
        fclose(sorter->file);
    free(sorter->records);
    free(sorter->runs);
    free(sorter);
}
