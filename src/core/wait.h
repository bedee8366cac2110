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

/* A condition whose time limits no change of the date can upset. */
typedef struct {
    pthread_cond_t condition;
} kc_wait_event;

static inline void kc_wait_init(kc_wait_event *event)
{
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(&event->condition, &attributes);
    pthread_condattr_destroy(&attributes);
}

/* Returns once `event` is signalled, or the time is up. */
static inline void kc_wait_for(kc_wait_event *event, pthread_mutex_t *lock, double seconds)
{
    struct timespec deadline = kc_wait_span(kc_clock_now() + seconds);
    /* NOLINTNEXTLINE(bugprone-spuriously-wake-up-functions,cert-con*): callers poll. */
    pthread_cond_timedwait(&event->condition, lock, &deadline);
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
