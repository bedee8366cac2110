/* Loops over threads. */
#ifndef KC_CORE_PARALLEL_H
#define KC_CORE_PARALLEL_H

#include "core/error.h"

#include <stdint.h>

/* The CPUs that this process may use: its affinity mask, capped by its cgroup's quota. */
int kc_parallel_cores(void);

/* `thread` counts from 0, so that a task can use scratch space of its own. */
typedef kc_status (*kc_parallel_task)(void *context, int64_t index, int thread, kc_error *error);

/* Runs tasks 0 to count - 1, started in order, on up to `threads` threads (0: every core). After
 * a failure no more are started, and the lowest failing task's error is returned. */
kc_status kc_parallel_for(int threads, int64_t count, kc_parallel_task task, void *context,
                          kc_error *error) KC_MUST_USE;

#endif
