/* Numbered jobs that are worked on by many threads and then finished one at a time, in order, so
 * that the number of threads never shows in what they write. */
#ifndef KC_CORE_ORDERED_H
#define KC_CORE_ORDERED_H

#include "core/parallel.h"

typedef struct {
    void *context;
    kc_parallel_task work;
    kc_status (*finish)(void *context, int64_t job,
                        kc_error *error); /* on any one of the threads */
    int threads;                          /* at least 1; the caller is thread 0 */
    int64_t window; /* the most jobs under way, so each may own buffer number `job % window` */
} kc_ordered_plan;

/* Runs jobs 0 to count - 1. The lowest failing job's error is returned; those before it are
 * finished, and none after it. */
kc_status kc_ordered_run(kc_ordered_plan plan, int64_t count, kc_error *error) KC_MUST_USE;

/* The same for jobs that come over time, from one thread. */
typedef struct kc_ordered kc_ordered;

/* Close the queue also after a failure. */
kc_status kc_ordered_open(kc_ordered **queue, kc_ordered_plan plan, kc_error *error) KC_MUST_USE;
void kc_ordered_add(kc_ordered *queue);

/* Joins in until at most `pending` jobs are unfinished. */
kc_status kc_ordered_wait(kc_ordered *queue, int64_t pending, kc_error *error) KC_MUST_USE;

/* Drops the jobs that have not started. Accepts NULL. */
void kc_ordered_close(kc_ordered *queue);

#endif
