/* Drives the real scheduler with simulated workers, a master that serves one message at a time,
 * and a writer that follows in order. Time is simulated. tests/bench/cluster measures the costs. */
#include "core/log.h"
#include "core/random.h"
#include "engine/scheduler.h"

#include <stdio.h>

#define USAGE                                                                                      \
    "usage: cluster-model WORKERS IDEAL_SECONDS EDGES_PER_PAIR MESSAGE_SECONDS "                   \
    "JOURNAL_BYTES_PER_SECOND WRITER_EDGES_PER_SECOND"

/* From one slow core to a hundred times that. The cost of pairs varies from chunk to chunk. */
static const double slowest_rate = 1e4, speed_spread = 100, cost_spread = 0.4;
static const double edge_bytes = 36, record_edge_bytes = 29; /* labelled, at 60 samples */
static const double review_seconds_per_worker = 2e-8;
enum { BATCH_PAIRS = 4096, CHUNK_BYTES = 4 << 20, ARGUMENTS = 6 };

typedef struct {
    double workers, ideal_seconds, edges_per_pair, message_seconds, journal_rate, writer_rate;
} model_inputs;

typedef struct {
    double at, seconds;
    int worker;
} arrival;

typedef struct {
    kc_pair_range range;
    double at;
} stored;

typedef struct {
    model_inputs in;
    kc_scheduler scheduler;
    double *rates;
    arrival *heap; /* the earliest first */
    int flying;
    stored *records;
    size_t record_count, record_capacity;
    double now, master_seconds;
    kc_random random;
} model;

static void push(model *self, arrival added)
{
    int at = self->flying++;
    for (; at > 0 && self->heap[(at - 1) / 2].at > added.at; at = (at - 1) / 2)
        self->heap[at] = self->heap[(at - 1) / 2];
    self->heap[at] = added;
}

static arrival pop(model *self)
{
    arrival first = self->heap[0], last = self->heap[--self->flying];
    int at = 0;
    for (int child = 1; child < self->flying; at = child, child = 2 * at + 1) {
        child += child + 1 < self->flying && self->heap[child + 1].at < self->heap[child].at;
        if (last.at <= self->heap[child].at)
            break;
        self->heap[at] = self->heap[child];
    }
    self->heap[at] = last;
    return first;
}

static void spend(model *self, double seconds)
{
    self->now += seconds;
    self->master_seconds += seconds;
}

/* A whole measured round trip is charged to the master, and again to the worker as latency. */
static kc_status deal(model *self, int worker, kc_error *error)
{
    kc_pair_range chunk;
    KC_CHECK(kc_scheduler_deal(&self->scheduler, worker, self->now, &chunk, error));
    spend(self, self->in.message_seconds);
    double luck = 1 + cost_spread * (kc_random_unit(&self->random) - 0.5);
    double seconds = (double)kc_range_size(chunk) / self->rates[worker] * luck;
    if (seconds > 0)
        push(self, (arrival){self->now + self->in.message_seconds + seconds, seconds, worker});
    return KC_OK;
}

static kc_status take_result(model *self, kc_error *error)
{
    arrival result = pop(self);
    kc_pair_range range = self->scheduler.workers[result.worker].chunk;
    double edges = (double)kc_range_size(range) * self->in.edges_per_pair;
    bool is_new;
    self->now = fmax(self->now, result.at);
    kc_effort effort = {kc_range_size(range), (size_t)(edges * edge_bytes), result.seconds};
    KC_CHECK(
        kc_scheduler_complete(&self->scheduler, result.worker, effort, self->now, &is_new, error));
    KC_CHECK(deal(self, result.worker, error));
    spend(self, edges * record_edge_bytes / self->in.journal_rate);
    KC_CHECK(kc_memory_reserve(&self->records, &self->record_capacity, self->record_count + 1,
                               sizeof *self->records, error));
    if (is_new)
        self->records[self->record_count++] = (stored){range, self->now};
    return KC_OK;
}

static kc_status score_all(model *self, kc_error *error)
{
    for (double next_review = 0; !kc_scheduler_is_done(&self->scheduler);) {
        if (self->flying > 0 && fmax(self->heap[0].at, self->now) < next_review) {
            KC_CHECK(take_result(self, error));
            continue;
        }
        self->now = fmax(self->now, next_review);
        spend(self, review_seconds_per_worker * self->in.workers);
        KC_CHECK(kc_scheduler_review(&self->scheduler, self->now, error));
        for (int idle; (idle = kc_scheduler_next_idle(&self->scheduler)) >= 0;)
            KC_CHECK(deal(self, idle, error));
        next_review = self->now + kc_scheduler_review_seconds(&self->scheduler);
    }
    return KC_OK;
}

static int compare_stored(const void *left, const void *right)
{
    const stored *a = left, *b = right;
    return (a->range.begin > b->range.begin) - (a->range.begin < b->range.begin);
}

static double writer_ends_at(model *self)
{
    double at = 0;
    if (!self->records)
        return at;
    qsort(self->records, self->record_count, sizeof *self->records, compare_stored);
    for (size_t i = 0; i < self->record_count; i++)
        at = fmax(at, self->records[i].at) + (double)kc_range_size(self->records[i].range) *
                                                 self->in.edges_per_pair / self->in.writer_rate;
    return at;
}

static kc_status simulate(model *self, kc_error *error)
{
    int count = self->scheduler.worker_count = (int)self->in.workers;
    double joint_rate = 0;
    KC_CHECK(KC_ALLOCATE(self->scheduler.workers, count, error));
    KC_CHECK(KC_ALLOCATE(self->rates, count, error));
    KC_CHECK(KC_ALLOCATE(self->heap, count, error));
    for (int w = 0; w < count; w++) {
        self->scheduler.workers[w] = kc_scheduler_worker(w, BATCH_PAIRS, CHUNK_BYTES);
        self->rates[w] = slowest_rate * pow(speed_spread, w % 64 / 63.0);
        joint_rate += self->rates[w];
    }
    kc_pair_range all = {0, (int64_t)(joint_rate * self->in.ideal_seconds)};
    kc_ranges work = {&all, 1, 1, all.end};
    KC_CHECK(kc_scheduler_assign(&self->scheduler, &work, &(kc_ranges){0}, 0, error));
    KC_CHECK(score_all(self, error));
    printf("{\"pairs\": %lld, \"chunks\": %zu, \"edges_per_second\": %.4g, \"efficiency\": %.4f, "
           "\"master_load\": %.4f}\n",
           (long long)all.end, self->record_count, joint_rate * self->in.edges_per_pair,
           self->in.ideal_seconds / writer_ends_at(self), self->master_seconds / self->now);
    return KC_OK;
}

int main(int argc, char **argv)
{
    double given[ARGUMENTS];
    for (int i = 0; i < ARGUMENTS; i++)
        if (argc != ARGUMENTS + 1 || !((given[i] = strtod(argv[i + 1], NULL)) > 0) ||
            given[0] < 1) {
            kc_log_error(USAGE);
            return KC_USAGE;
        }
    model self = {.in = {given[0], given[1], given[2], given[3], given[4], given[5]}};
    kc_error error;
    kc_status status = simulate(&self, &error);
    if (status != KC_OK)
        kc_log_error("%s", error.message);
    kc_scheduler_free(&self.scheduler);
    free(self.scheduler.workers);
    free(self.rates);
    free(self.heap);
    free(self.records);
    return (int)status;
}
