#include "core/parallel.h"

#include "core/machine.h"
#include "core/memory.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    kc_parallel_task task;
    void *context;
    int64_t count;
    atomic_int_fast64_t next;
    atomic_bool failed;
} shared_loop;

typedef struct {
    shared_loop *loop;
    pthread_t handle;
    int number;
    int64_t last_task;
    kc_status status;
    kc_error error;
} loop_thread;

int kc_parallel_cores(void)
{
    cpu_set_t allowed;
    int cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                    ? CPU_COUNT(&allowed)
                    : (int)sysconf(_SC_NPROCESSORS_ONLN);
    int quota = kc_machine_core_quota();
    return KC_MAX(1, quota > 0 ? KC_MIN(cores, quota) : cores);
}

static void *take_tasks(void *argument)
{
    loop_thread *self = argument;
    shared_loop *loop = self->loop;
    while (!atomic_load(&loop->failed)) {
        self->last_task = atomic_fetch_add(&loop->next, 1);
        if (self->last_task >= loop->count)
            break;
        self->status = loop->task(loop->context, self->last_task, self->number, &self->error);
        if (self->status != KC_OK)
            atomic_store(&loop->failed, true);
    }
    return NULL;
}

kc_status kc_parallel_for(int threads, int64_t count, kc_parallel_task task, void *context,
                          kc_error *error)
{
    if (threads <= 0)
        threads = kc_parallel_cores();
    threads = (int)KC_MAX(1, KC_MIN(threads, count));
    shared_loop loop = {.task = task, .context = context, .count = count};
    loop_thread *team;
    KC_CHECK(KC_ALLOCATE(team, threads, error));
    for (int t = 0; t < threads; t++) {
        team[t].loop = &loop;
        team[t].number = t;
    }

    int started = 1, refusal = 0;
    while (started < threads &&
           (refusal = pthread_create(&team[started].handle, NULL, take_tasks, &team[started])) == 0)
        started++;
    if (refusal)
        atomic_store(&loop.failed, true);
    take_tasks(&team[0]);
    for (int t = 1; t < started; t++)
        pthread_join(team[t].handle, NULL);

    const loop_thread *first = NULL;
    for (int t = 0; t < started; t++)
        if (team[t].status != KC_OK && (!first || team[t].last_task < first->last_task))
            first = &team[t];
    kc_status status = KC_OK;
    if (first) {
        status = first->status;
        *error = first->error;
    } else if (refusal) {
        status = kc_fail(error, "cannot start %d threads: %s; ask for fewer with --threads",
                         threads, strerror(refusal));
    }
    free(team);
    return status;
}
