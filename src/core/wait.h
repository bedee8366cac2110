/* Threads, and waits with a time limit. */
#ifndef KC_CORE_WAIT_H
#define KC_CORE_WAIT_H

#include "core/clock.h"
#include "core/error.h"

#include <pthread.h>
#include <string.h>

static inline struct timespec kc_wait_span(double seconds)
{
    time_t whole = (time_t)seconds;
    return (struct timespec){whole, (long)((seconds - (double)whole) * 1e9)};
}

static inline void kc_wait_sleep(double seconds)
{
    struct timespec span = kc_wait_span(seconds);
    nanosleep(&span, NULL);
}

/* Returns once `event` is signalled, or the time is up. */
static inline void kc_wait_for(pthread_cond_t *event, pthread_mutex_t *lock, double seconds)
{
    struct timespec deadline = kc_wait_span(kc_clock_now() + seconds);
    /* NOLINTNEXTLINE(bugprone-spuriously-wake-up-functions,cert-con*): callers poll. */
    pthread_cond_clockwait(event, lock, CLOCK_MONOTONIC, &deadline);
}

static inline kc_status kc_wait_start_thread(pthread_t *thread, void *(*work)(void *),
                                             void *argument, kc_error *error)
{
    int refusal = pthread_create(thread, NULL, work, argument);
    if (refusal)
        return kc_fail(error, "cannot start a thread: %s; ask for fewer with --threads",
                       strerror(refusal));
    return KC_OK;
}

#endif
