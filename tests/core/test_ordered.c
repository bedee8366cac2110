#include "../suites.h"

#include "core/ordered.h"
#include "core/random.h"

#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

enum { JOBS = 200, MOST_THREADS = 6, MOST_WINDOW = 9 };

typedef struct {
    int64_t window, buffers[MOST_WINDOW];
    int64_t bad_work, bad_finish; /* work fails from there on, and this one finish does */
    int64_t finished;
    atomic_int busy[MOST_THREADS], faults;
} jobs;

static kc_status work(void *context, int64_t job, int thread, kc_error *error)
{
    jobs *self = context;
    self->faults += self->busy[thread]++;
    self->buffers[job % self->window] = job;
    if (job % 7 == 0 || job == self->bad_work) /* so that later jobs overtake it */
        usleep(100);
    self->busy[thread]--;
    return job < self->bad_work ? KC_OK : kc_fail(error, "job %lld", (long long)job);
}

static kc_status finish(void *context, int64_t job, kc_error *error)
{
    jobs *self = context;
    self->faults += job != self->finished || self->buffers[job % self->window] != job;
    if (job == self->bad_finish)
        return kc_fail(error, "job %lld", (long long)job);
    self->finished++;
    return KC_OK;
}

START_TEST(jobs_finish_in_order_up_to_the_first_failure)
{
    kc_error error;
    kc_random random = {(uint64_t)_i};
    jobs self = {.window = 1 + kc_random_below(&random, MOST_WINDOW),
                 .bad_work = kc_random_below(&random, 2L * JOBS),
                 .bad_finish = kc_random_below(&random, 2L * JOBS)};
    kc_ordered_plan plan = {&self, work, finish, 1 + _i % MOST_THREADS, self.window};
    int64_t first_bad = self.bad_work < self.bad_finish ? self.bad_work : self.bad_finish;
    char message[32];
    snprintf(message, sizeof message, "job %lld", (long long)first_bad);
    ck_assert_int_eq(kc_ordered_run(plan, JOBS, &error), first_bad < JOBS ? KC_FAILED : KC_OK);
    ck_assert_int_eq(self.finished, first_bad < JOBS ? first_bad : JOBS);
    ck_assert_int_eq(self.faults, 0);
    if (first_bad < JOBS)
        ck_assert_str_eq(error.message, message);
}
END_TEST

KC_SUITE(ordered)
{
    tcase_add_loop_test(tests, jobs_finish_in_order_up_to_the_first_failure, 0, 36);
}
