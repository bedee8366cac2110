#include "core/sorter.h"

/* A sorted stretch of the file, and the window of it that is in memory. */
typedef struct kc_sorted_run {
    int64_t next, end;
    uint8_t *window, *at, *filled;
} run;

enum { LEAST_WINDOW_BYTES = 512 };

static kc_status sort_records(kc_sorter *sorter, kc_error *error)
{
    if (sorter->sort)
        return sorter->sort(sorter->records, sorter->count, error);
    /* They often come in order, as KINC's edges do. */
    for (size_t i = 1; i < sorter->count; i++) {
        const uint8_t *record = sorter->records + i * sorter->record_bytes;
        if (sorter->compare(record - sorter->record_bytes, record) > 0) {
            qsort(sorter->records, sorter->count, sorter->record_bytes, sorter->compare);
            break;
        }
    }
    return KC_OK;
}

static kc_status spill(kc_sorter *sorter, kc_error *error)
{
    size_t bytes = sorter->count * sorter->record_bytes;
    KC_CHECK(sort_records(sorter, error));
    sorter->count = 0;
    sorter->run_count++;
    return kc_scratch_append(&sorter->scratch, sorter->records, bytes, error);
}

void *kc_sorter_add(kc_sorter *sorter, kc_error *error)
{
    if (sorter->count == sorter->most_records && spill(sorter, error) != KC_OK)
        return NULL;
    if (sorter->count == sorter->capacity &&
        kc_memory_reserve(&sorter->records, &sorter->capacity, sorter->count + 1,
                          sorter->record_bytes, error) != KC_OK)
        return NULL;
    return sorter->records + sorter->count++ * sorter->record_bytes;
}

static kc_status refill(const kc_sorter *sorter, run *source, kc_error *error)
{
    size_t bytes = KC_MIN(sorter->window_bytes, (size_t)(source->end - source->next));
    KC_CHECK(kc_scratch_read(&sorter->scratch, source->next, source->window, bytes, error));
    source->next += (int64_t)bytes;
    source->at = source->window;
    source->filled = source->window + bytes;
    return KC_OK;
}

static void sift_down(const kc_sorter *sorter, size_t parent)
{
    run *heap = sorter->runs;
    for (size_t child; (child = 2 * parent + 1) < sorter->run_count; parent = child) {
        child += child + 1 < sorter->run_count &&
                 sorter->compare(heap[child + 1].at, heap[child].at) < 0;
        if (sorter->compare(heap[parent].at, heap[child].at) <= 0)
            return;
        run held = heap[parent];
        heap[parent] = heap[child];
        heap[child] = held;
    }
}

kc_status kc_sorter_finish(kc_sorter *sorter, kc_error *error)
{
    if (sorter->run_count == 0)
        return sort_records(sorter, error);
    KC_CHECK(spill(sorter, error));
    /* Very many runs may take more than the memory, but no more than a sixteenth of the records. */
    size_t least = KC_MIN(LEAST_WINDOW_BYTES / sorter->record_bytes, sorter->most_records / 16);
    size_t window = KC_MAX(sorter->most_records / sorter->run_count, KC_MAX(least, 1));
    sorter->window_bytes = window * sorter->record_bytes;
    KC_CHECK(kc_memory_reserve(&sorter->records, &sorter->capacity, window * sorter->run_count,
                               sorter->record_bytes, error));
    KC_CHECK(KC_ALLOCATE(sorter->runs, sorter->run_count, error));
    int64_t run_bytes = (int64_t)(sorter->most_records * sorter->record_bytes);
    for (size_t i = sorter->run_count; i-- > 0;) {
        int64_t start = (int64_t)i * run_bytes;
        sorter->runs[i] = (run){start, KC_MIN(start + run_bytes, sorter->scratch.length),
                                .window = sorter->records + i * sorter->window_bytes};
        KC_CHECK(refill(sorter, &sorter->runs[i], error));
        sift_down(sorter, i);
    }
    return KC_OK;
}

/* Steps past the record that was given out last. */
static kc_status advance(kc_sorter *sorter, kc_error *error)
{
    run *top = sorter->runs;
    top->at += sorter->record_bytes;
    if (top->at == top->filled && top->next < top->end)
        KC_CHECK(refill(sorter, top, error));
    if (top->at == top->filled)
        *top = sorter->runs[--sorter->run_count];
    sift_down(sorter, 0);
    return KC_OK;
}

kc_status kc_sorter_next(kc_sorter *sorter, const void **record, kc_error *error)
{
    if (sorter->taken > 0 && sorter->run_count > 0)
        KC_CHECK(advance(sorter, error));
    *record = sorter->run_count > 0 ? sorter->runs->at
              : sorter->taken < sorter->count
                  ? sorter->records + sorter->taken * sorter->record_bytes
                  : NULL;
    sorter->taken++;
    return KC_OK;
}

void kc_sorter_free(kc_sorter *sorter)
{
    kc_scratch_free(&sorter->scratch);
    free(sorter->records);
    free(sorter->runs);
    *sorter = (kc_sorter){0};
}
