/* Deals chunks on demand, sized to each worker's pace. A plain state machine: it has no threads,
 * clock or messages. Every pair is waiting, done, or in a chunk that is out and not recalled. */
#ifndef KC_RUN_SCHEDULER_H
#define KC_RUN_SCHEDULER_H

#include "run/ranges.h"

/* A worker's pace is not known at first, and a whole batch may take minutes. */
enum { KC_FIRST_CHUNK_DIVISOR = 16 };

/* One slot of one device. */
typedef struct {
    int device;
    int64_t batch_pairs; /* the least that keeps it fully busy */
    size_t chunk_bytes;  /* the most edges that one chunk may give */

    kc_pair_range chunk; /* empty while it has none */
    double dealt_at;
    bool is_recalled; /* its chunk was given up on; the result may still be used */
    bool is_idle;     /* it has no chunk, and is waiting for one */
    bool is_retired;
    double rate, bytes_per_pair; /* of its latest chunks; 0: not known yet */
    int64_t last_pairs;
    int64_t pairs, chunks; /* that were used */
    double busy_seconds;
} kc_worker;

static inline kc_worker kc_scheduler_worker(int device, int64_t batch_pairs, size_t chunk_bytes)
{
    return (kc_worker){
        .device = device, .batch_pairs = batch_pairs, .chunk_bytes = chunk_bytes, .is_idle = true};
}

/* Start from zero, with `workers`, `worker_count` and `most_pairs` filled. */
typedef struct {
    kc_worker *workers; /* the caller's */
    int worker_count;
    int64_t most_pairs; /* in a chunk; 0: no limit */

    kc_ranges waiting, done;
    int64_t total_pairs;
    double started_at;
    int live_workers, paced_workers, busy_workers;
    double summed_rate;
    double busy_since, busy_seconds; /* time in which at least one chunk was out */
    int64_t recalls;
} kc_scheduler;

/* Starts on `work`, of which `done` (a subset) is done. Call it again when results are voided. */
kc_status kc_scheduler_assign(kc_scheduler *scheduler, const kc_ranges *work, const kc_ranges *done,
                              double now, kc_error *error) KC_MUST_USE;

/* The worker's next chunk; an empty one if there is nothing for it now. */
kc_status kc_scheduler_deal(kc_scheduler *scheduler, int worker, double now, kc_pair_range *chunk,
                            kc_error *error) KC_MUST_USE;

/* The worker scored the first `pairs` of its chunk, which gave `bytes` of edges. The result is to
 * be used only if `*is_new`, so that used results never overlap. */
kc_status kc_scheduler_complete(kc_scheduler *scheduler, int worker, int64_t pairs, size_t bytes,
                                double now, bool *is_new, kc_error *error) KC_MUST_USE;

/* Takes back the device's chunks, and deals it no more. */
kc_status kc_scheduler_retire(kc_scheduler *scheduler, int device, double now,
                              kc_error *error) KC_MUST_USE;

/* Recalls chunks that are overdue, or that an idle worker would finish much sooner. Call it a few
 * times a second, and more often once nothing is waiting. */
kc_status kc_scheduler_review(kc_scheduler *scheduler, double now, kc_error *error) KC_MUST_USE;

/* The fastest idle worker if pairs are waiting, or else -1. Deal to each after a review. */
int kc_scheduler_next_idle(const kc_scheduler *scheduler);

static inline bool kc_scheduler_is_done(const kc_scheduler *scheduler)
{
    return scheduler->done.pairs == scheduler->total_pairs;
}

void kc_scheduler_free(kc_scheduler *scheduler);

#endif
