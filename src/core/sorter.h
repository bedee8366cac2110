/* Sorts records of one size in bounded memory. What does not fit goes to a scratch file in sorted
 * runs, which are then merged. */
#ifndef KC_CORE_SORTER_H
#define KC_CORE_SORTER_H

#include "core/scratch.h"

/* Set the first five fields, and zero the rest. */
typedef struct {
    size_t record_bytes, most_records; /* the second is of those in memory, and at least 1 */
    int (*compare)(const void *a, const void *b);
    kc_status (*sort)(void *records, size_t count,
                      kc_error *error); /* quicker than qsort, or NULL */
    kc_scratch scratch;

    uint8_t *records; /* while merging, the runs' windows */
    size_t count, capacity, taken;
    struct kc_sorted_run *runs; /* while merging, a heap with the least record on top */
    size_t run_count, window_bytes;
} kc_sorter;

/* The place for one more record, or NULL with the error filled. */
void *kc_sorter_add(kc_sorter *sorter, kc_error *error) KC_MUST_USE;

/* Call once, between the last record added and the first taken. */
kc_status kc_sorter_finish(kc_sorter *sorter, kc_error *error) KC_MUST_USE;

/* The next record, valid until the next call; NULL at the end. */
kc_status kc_sorter_next(kc_sorter *sorter, const void **record, kc_error *error) KC_MUST_USE;

/* Leaves it zeroed. */
void kc_sorter_free(kc_sorter *sorter);

#endif
