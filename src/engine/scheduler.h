/* Deals chunks on demand, sized to each worker's pace. A plain state machine: it has no threads,
 * clock or messages. Every pair is waiting, done, or in a chunk that is out and not recalled. */
#ifndef KC_ENGINE_SCHEDULER_H
#define KC_ENGINE_SCHEDULER_H

#include "core/model/ranges.h"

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
    double useful_seconds; /* spent on those, by its own clock */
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
    bool is_trial;      /* chunks are brief, and spread evenly over the work */

    kc_ranges waiting, done;
    int64_t total_pairs;
    double started_at;
    int live_workers, paced_workers, busy_workers;
    double summed_rate;
    double delay;                    /* that messages and the master add to a chunk, lately */
    int fastest_idle, cursor;        /* since the last review */
    double busy_since, busy_seconds; /* time in which at least one chunk was out */
    int64_t recalls, chunks_dealt;
} kc_scheduler;

/* Starts on `work`, of which `done` (a subset) is done. Call it again when results are voided. */
kc_status kc_scheduler_assign(kc_scheduler *scheduler, const kc_ranges *work, const kc_ranges *done,
                              double now, kc_error *error) KC_MUST_USE;

/* The worker's next chunk; an empty one if there is nothing for it now. */
kc_status kc_scheduler_deal(kc_scheduler *scheduler, int worker, double now, kc_pair_range *chunk,
                            kc_error *error) KC_MUST_USE;

/* What a worker did of its chunk. */
typedef struct {
    int64_t pairs; /* from the start */
    size_t edge_bytes;
    double seconds; /* by its own clock, so that a busy master does not make it look slow */
} kc_effort;

/* The result is to be used only if `*is_new`, so that used results never overlap. */
kc_status kc_scheduler_complete(kc_scheduler *scheduler, int worker, kc_effort effort, double now,
                                bool *is_new, kc_error *error) KC_MUST_USE;

/* Takes back the device's chunks, and deals it no more. */
kc_status kc_scheduler_retire(kc_scheduler *scheduler, int device, double now,
                              kc_error *error) KC_MUST_USE;

/* Recalls chunks that are overdue, or that an idle worker would finish much sooner. */
kc_status kc_scheduler_review(kc_scheduler *scheduler, double now, kc_error *error) KC_MUST_USE;

/* Gives up the pairs that are waiting, so that it is done when the chunks that are out have come.
 */
void kc_scheduler_wind_up(kc_scheduler *scheduler);

/* How soon the next review is due. */
static inline double kc_scheduler_review_seconds(const kc_scheduler *scheduler)
{
    return fmax(scheduler->waiting.count > 0 ? 0.05 : 0.005, 1e-5 * scheduler->worker_count);
}

/* After a review: each idle worker, the fastest first, while pairs are waiting; then -1. */
int kc_scheduler_next_idle(kc_scheduler *scheduler);

static inline bool kc_scheduler_is_done(const kc_scheduler *scheduler)
{
    return scheduler->done.pairs >= scheduler->total_pairs;
}

void kc_scheduler_free(kc_scheduler *scheduler);

#endif
