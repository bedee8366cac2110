#include "../suites.h"

#include "core/random.h"
#include "engine/progress.h"
#include "engine/scheduler.h"

#include <string.h>

enum { SPAN = 300, WORKERS = 6 };

static kc_error error;

static kc_pair_range any_range(kc_random *random)
{
    int64_t begin = kc_random_below(random, SPAN), size = kc_random_below(random, 40);
    return (kc_pair_range){begin, KC_MIN(begin + size, SPAN)};
}

START_TEST(ranges_behave_like_an_array_of_flags)
{
    kc_random random = {1};
    kc_ranges set = {0};
    char flags[SPAN] = {0};
    for (int step = 0; step < 3000; step++) {
        kc_pair_range range = any_range(&random), asked = any_range(&random);
        bool adds = kc_random_below(&random, 2);
        ASSERT_OK((adds ? kc_ranges_add : kc_ranges_remove)(&set, range, &error));
        memset(flags + range.begin, adds, (size_t)kc_range_size(range));
        int64_t pairs = 0, inside = 0, runs = 0;
        for (int i = 0; i < SPAN; i++) {
            pairs += flags[i];
            inside += flags[i] && i >= asked.begin && i < asked.end;
            runs += flags[i] && (i == 0 || !flags[i - 1]);
        }
        ck_assert(set.pairs == pairs && (int64_t)set.count == runs);
        ck_assert_int_eq(kc_ranges_overlap(&set, asked), inside);
    }
    kc_ranges_free(&set);
}
END_TEST

START_TEST(parts_tile_the_pairs_in_equal_shares)
{
    static const int32_t shapes[][2] = {{2, 1}, {3, 7}, {1166, 16}, {500, 1000}, {2000000, 97}};
    int32_t genes = shapes[_i][0], parts = shapes[_i][1];
    int64_t pairs = kc_pair_count(genes), summed = 0;
    kc_ranges all = {0};
    for (int32_t part = 0; part < parts; part++) {
        kc_ranges own = {0};
        ASSERT_OK(kc_ranges_add_part(&own, genes, part, parts, &error));
        ASSERT_OK(kc_ranges_add_part(&all, genes, part, parts, &error));
        ck_assert_int_le(llabs(own.pairs - pairs / parts), 2);
        summed += own.pairs;
        kc_ranges_free(&own);
    }
    ck_assert(summed == pairs && all.count == 1);
    ck_assert(all.items[0].begin == 0 && all.items[0].end == pairs);
    kc_ranges_free(&all);
}
END_TEST

/* Stored parts depend on the rule in kincc-journal(5). */
START_TEST(a_part_is_stripes_dealt_to_and_fro)
{
    kc_ranges own = {0};
    ASSERT_OK(kc_ranges_add_part(&own, 256, 0, 3, &error)); /* 32,640 pairs, in 6 stripes */
    ck_assert(own.count == 2 && own.items[0].end == 5440 && own.items[1].begin == 27200);
    kc_ranges_free(&own);
}
END_TEST

typedef struct {
    kc_scheduler scheduler;
    kc_worker workers[WORKERS];
    kc_ranges work, used, used_by_faulty;
    double due[WORKERS], rates[WORKERS], now;
    kc_random random;
} game;

/* Worker 0 never answers, and worker 1 proves faulty. */
static void deal_to(game *self, int w)
{
    kc_pair_range chunk;
    ASSERT_OK(kc_scheduler_deal(&self->scheduler, w, self->now, &chunk, &error));
    ck_assert(!self->scheduler.most_pairs || kc_range_size(chunk) <= self->scheduler.most_pairs);
    ck_assert_int_eq(kc_ranges_overlap(&self->work, chunk), kc_range_size(chunk));
    double seconds = (double)kc_range_size(chunk) / self->rates[w];
    double luck = kc_random_below(&self->random, 20) ? 1 : 30;
    self->due[w] = w == 0 || seconds == 0 ? INFINITY : self->now + seconds * luck;
}

static void take_from(game *self, int w)
{
    kc_pair_range scored = self->workers[w].chunk;
    if (kc_random_below(&self->random, 5) == 0)
        scored.end -= kc_random_below(&self->random, kc_range_size(scored));
    bool is_new;
    kc_effort effort = {kc_range_size(scored), 0, self->due[w] - self->workers[w].dealt_at};
    ASSERT_OK(kc_scheduler_complete(&self->scheduler, w, effort, self->now, &is_new, &error));
    if (is_new) {
        ck_assert_int_eq(kc_ranges_overlap(&self->used, scored), 0);
        ASSERT_OK(kc_ranges_add(&self->used, scored, &error));
    }
    if (is_new && w == 1)
        ASSERT_OK(kc_ranges_add(&self->used_by_faulty, scored, &error));
    deal_to(self, w);
}

static void drop_faulty(game *self)
{
    for (size_t i = 0; i < self->used_by_faulty.count; i++)
        ASSERT_OK(kc_ranges_remove(&self->used, self->used_by_faulty.items[i], &error));
    ASSERT_OK(kc_scheduler_retire(&self->scheduler, 1, self->now, &error));
    ASSERT_OK(kc_scheduler_assign(&self->scheduler, &self->work, &self->used, 0, &error));
    self->due[1] = INFINITY;
}

START_TEST(every_pair_is_used_once_despite_stopped_slow_and_faulty_workers)
{
    game self = {.random = {(uint64_t)_i}};
    ASSERT_OK(kc_ranges_add_part(&self.work, 200000, _i % 3, 3, &error));
    ck_assert_int_gt(self.work.pairs, 1LL << 32);
    for (int w = 0; w < WORKERS; w++) {
        self.rates[w] = 1e9 * pow(100, -kc_random_unit(&self.random));
        self.workers[w] = kc_scheduler_worker(w, 100000, 1 << 20);
        self.due[w] = INFINITY;
    }
    self.scheduler = (kc_scheduler){
        .workers = self.workers, .worker_count = WORKERS, .most_pairs = _i % 2 ? 30000000 : 0};
    ASSERT_OK(kc_scheduler_assign(&self.scheduler, &self.work, &self.used, 0, &error));
    for (int tick = 0; !kc_scheduler_is_done(&self.scheduler); tick++) {
        self.now = tick * 0.05;
        ck_assert_msg(self.now < 2000, "the run does not end");
        if (tick == 20)
            drop_faulty(&self);
        ASSERT_OK(kc_scheduler_review(&self.scheduler, self.now, &error));
        for (int idle; (idle = kc_scheduler_next_idle(&self.scheduler)) >= 0;)
            deal_to(&self, idle);
        for (int w = 0; w < WORKERS; w++)
            if (self.due[w] <= self.now)
                take_from(&self, w);
    }
    ck_assert_int_eq(self.used.pairs, self.work.pairs);
    ck_assert(self.workers[0].pairs == 0 && self.workers[1].pairs == 0);
    kc_scheduler_free(&self.scheduler);
    kc_ranges_free(&self.work);
    kc_ranges_free(&self.used);
    kc_ranges_free(&self.used_by_faulty);
}
END_TEST

enum { GPU_SLOTS = 3, CPU_THREADS = 12 };

/* In simulated time. The last thread, if there are any, is starved and never answers. */
static double seconds_beside_a_gpu(int threads, double gpu_seconds)
{
    static const double gpu_rate = 1e7, thread_rate = 1e5, tick = 0.001;
    kc_worker workers[GPU_SLOTS + CPU_THREADS];
    kc_scheduler scheduler = {.workers = workers, .worker_count = GPU_SLOTS + threads};
    kc_pair_range all = {0, (int64_t)(GPU_SLOTS * gpu_rate * gpu_seconds)}, chunk;
    double now = 0, next_review = 0;
    for (int w = 0; w < scheduler.worker_count; w++)
        workers[w] = kc_scheduler_worker(w >= GPU_SLOTS, w < GPU_SLOTS ? 500000 : 4096, 1 << 20);
    ASSERT_OK(kc_scheduler_assign(&scheduler, &(kc_ranges){&all, 1, 1, all.end}, &(kc_ranges){0}, 0,
                                  &error));
    while (!kc_scheduler_is_done(&scheduler)) {
        if (now >= next_review) {
            ASSERT_OK(kc_scheduler_review(&scheduler, now, &error));
            for (int idle; (idle = kc_scheduler_next_idle(&scheduler)) >= 0;)
                ASSERT_OK(kc_scheduler_deal(&scheduler, idle, now, &chunk, &error));
            next_review = now + kc_scheduler_review_seconds(&scheduler);
        }
        now += tick;
        for (int w = 0; w < scheduler.worker_count - (threads > 0); w++) {
            kc_effort effort = {.pairs = kc_range_size(workers[w].chunk)};
            effort.seconds = (double)effort.pairs / (w < GPU_SLOTS ? gpu_rate : thread_rate);
            bool is_new;
            if (effort.pairs == 0 || now < workers[w].dealt_at + effort.seconds)
                continue;
            ASSERT_OK(kc_scheduler_complete(&scheduler, w, effort, now, &is_new, &error));
            ASSERT_OK(kc_scheduler_deal(&scheduler, w, now, &chunk, &error));
        }
    }
    kc_scheduler_free(&scheduler);
    return now;
}

START_TEST(cpu_threads_do_not_hold_a_gpu_back)
{
    double gpu_seconds = (double[]){0.3, 1, 5, 30}[_i];
    ck_assert_double_le(seconds_beside_a_gpu(CPU_THREADS, gpu_seconds),
                        1.05 * seconds_beside_a_gpu(0, gpu_seconds));
}
END_TEST

START_TEST(the_time_left_ignores_resumed_work_and_waits_for_the_writer)
{
    kc_progress progress = kc_progress_start(KC_PROGRESS_LINES, 10000, 9000, 0);
    ck_assert_double_lt(kc_progress_seconds_left(&progress), 0);
    kc_progress_update(&progress, 9050, 0, 0, 0.5);
    ck_assert_double_eq_tol(kc_progress_seconds_left(&progress), 9.5, 1e-9);
    kc_progress_update(&progress, 9100, 100, 0, 1);
    ck_assert_double_eq_tol(kc_progress_seconds_left(&progress), 49.5, 1e-9);
}
END_TEST

KC_SUITE(scheduler)
{
    tcase_add_test(tests, ranges_behave_like_an_array_of_flags);
    tcase_add_loop_test(tests, parts_tile_the_pairs_in_equal_shares, 0, 5);
    tcase_add_test(tests, a_part_is_stripes_dealt_to_and_fro);
    tcase_add_loop_test(tests, every_pair_is_used_once_despite_stopped_slow_and_faulty_workers, 0,
                        30);
    tcase_add_loop_test(tests, cpu_threads_do_not_hold_a_gpu_back, 0, 4);
    tcase_add_test(tests, the_time_left_ignores_resumed_work_and_waits_for_the_writer);
}
