/* Time, for progress and reports. It never reaches a result. */
#ifndef KC_CORE_CLOCK_H
#define KC_CORE_CLOCK_H

#include <time.h>

static inline double kc_clock_read(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* Seconds since an arbitrary moment. */
static inline double kc_clock_now(void)
{
    return kc_clock_read(CLOCK_MONOTONIC);
}

#endif
