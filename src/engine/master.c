#include "engine/master.h"

#include "core/log.h"
#include "core/stop.h"
#include "core/units.h"
#include "core/wait.h"
#include "engine/chunk.h"
#include "engine/ranks.h"
#include "engine/scheduler.h"
#include "engine/worker_pool.h"

/* MPI can only be polled. Each poll takes the core from a worker, and each nap idles the rank
 * whose result is waiting. */
static const double longest_nap_seconds = 0.001;
enum { MOST_TRIAL_BYTES = 32 << 20 }; /* of a journal that lies in memory */

typedef struct {
    kc_engine *engine;
    kc_store *store;
    const kc_ranges *work;
    kc_progress *progress;
    kc_outcome *outcome;
    kc_worker_pool *pool;
    kc_scheduler scheduler;
    int *first_workers; /* of each device */
    int unready_ranks;
    double heard_at, next_review;
} master;

static kc_status deal(master *self, int worker, kc_error *error)
{
    kc_status status;
    kc_engine *engine = self->engine;
    int device = self->scheduler.workers[worker].device, rank = engine->all.members[device].rank;
    kc_message head = {KC_MESSAGE_CHUNK, engine->order.number, rank, device,
                       .slot = worker - self->first_workers[device]};
    kc_bytes chunk = {0};
    KC_CHECK(kc_scheduler_deal(&self->scheduler, worker, kc_clock_now(), &head.range, error));
    if (kc_range_size(head.range) == 0)
        return KC_OK;
    KC_TRY(kc_message_make(&chunk, head, NULL, 0, error));
    if (self->store->task->list) {
        size_t length = (size_t)kc_range_size(head.range) * sizeof(kc_pair);
        KC_TRY(kc_bytes_reserve(&chunk, length, error));
        KC_TRY(kc_scratch_read(self->store->task->list, head.range.begin * (int64_t)sizeof(kc_pair),
                               chunk.data + chunk.length, length, error));
        chunk.length += length;
    }
    if (rank > 0)
        engine->comm->send(engine->comm, rank, &chunk);
    else
        kc_worker_pool_give(self->pool, &chunk);
cleanup:
    kc_bytes_free(&chunk);
    return status;
}

static kc_status take_result(master *self, const kc_bytes *message, kc_error *error)
{
    const kc_message *head = kc_message_head(message);
    int worker = self->first_workers[head->device] + head->slot;
    kc_effort effort = {kc_range_size(head->range), head->edge_bytes, head->seconds};
    bool is_new;
    KC_CHECK(
        kc_scheduler_complete(&self->scheduler, worker, effort, kc_clock_now(), &is_new, error));
    /* First, so that the worker does not wait for the disk. */
    KC_CHECK(deal(self, worker, error));
    if (!is_new)
        return KC_OK;
    self->outcome->found_edges += head->edges;
    return kc_store_add(self->store, kc_message_body(message), message->length - sizeof *head,
                        error);
}

static kc_status drop_device(master *self, int device, kc_error fault, kc_error *error)
{
    const kc_set_device *member = &self->engine->all.members[device];
    kc_device_outcome *dropped = &self->engine->outcomes[device];
    if (dropped->fault)
        return KC_OK;
    if (self->engine->comm->ranks > 1)
        kc_error_prefix(&fault, "rank %d on %s", member->rank, member->host.text);
    dropped->fault = kc_memory_printf(error, "%s", fault.message);

    kc_status status;
    kc_ranges done = {0};
    KC_TRY(kc_store_revoke(self->store, member->author, &done, error));
    KC_TRY(dropped->fault ? KC_OK : KC_FAILED);
    int64_t voided = self->scheduler.done.pairs - done.pairs;
    int64_t voided_now = 0;
    for (int slot = 0; slot < member->plan.slots; slot++)
        voided_now += self->scheduler.workers[self->first_workers[device] + slot].pairs;
    self->outcome->resumed_pairs -= KC_MIN(voided - voided_now, self->outcome->resumed_pairs);
    KC_TRY(kc_scheduler_retire(&self->scheduler, device, kc_clock_now(), error));
    KC_TRY(kc_scheduler_assign(&self->scheduler, self->work, &done, self->scheduler.started_at,
                               error));
    if (self->scheduler.live_workers == 0)
        KC_TRY(kc_fail(error, "%s; it was dropped, and no device is left: use another --backend",
                       fault.message));
    kc_log_warning("%s; it is dropped, and the %s pairs that it did will be scored again",
                   fault.message, kc_units_count(voided).text);
cleanup:
    kc_ranges_free(&done);
    return status;
}

/* A device has loaded the table, so its slots may have chunks. */
static void admit_device(master *self, int device, kc_device_plan plan)
{
    self->engine->all.members[device].plan.batch_pairs = plan.batch_pairs;
    self->engine->all.members[device].plan.slices = plan.slices;
    self->engine->all.members[device].plan.device_bytes = plan.device_bytes;
    for (int slot = 0; slot < KC_MIN(plan.slots, self->engine->all.members[device].plan.slots);
         slot++) {
        kc_worker *worker = &self->scheduler.workers[self->first_workers[device] + slot];
        worker->batch_pairs = plan.batch_pairs;
        worker->is_idle = true;
    }
    self->next_review = 0;
}

static kc_status handle(master *self, kc_bytes *message, kc_error *error)
{
    if (message->length == 0)
        return KC_OK;
    kc_status status = KC_OK;
    const kc_message *head = kc_message_head(message);
    const kc_device_plan *plans = kc_message_body(message);
    if (head->kind == KC_MESSAGE_RESULT) {
        status = take_result(self, message, error);
    } else if (head->kind == KC_MESSAGE_READY) {
        for (int i = 0; i < (int)((message->length - sizeof *head) / sizeof *plans); i++)
            admit_device(self, head->device + i, plans[i]);
        self->unready_ranks--;
    } else if (head->kind == KC_MESSAGE_DEVICE_FAULT) {
        status =
            drop_device(self, head->device, *(const kc_error *)kc_message_body(message), error);
    } else {
        *error = *(const kc_error *)kc_message_body(message);
        status = KC_FAILED;
    }
    kc_bytes_free(message);
    return status;
}

/* Takes one message from the ranks and one from the pool, so that neither starves. */
static kc_status listen_once(master *self, kc_error *error)
{
    kc_comm *comm = self->engine->comm;
    kc_bytes message = {0};
    double now = kc_clock_now(), patience = self->next_review - now;
    if (comm->ranks > 1) {
        bool has_come =
            kc_ranks_receive(self->engine, self->engine->order.budget.inbox_bytes, &message);
        /* A long message moves only while both ends poll. */
        if (has_come || (!comm->is_quiet(comm) && now - self->heard_at > 10 * longest_nap_seconds))
            self->heard_at = now;
        patience = has_come ? 0 : kc_comm_nap(now - self->heard_at, longest_nap_seconds);
        KC_CHECK(handle(self, &message, error));
    }
    if (kc_scheduler_is_done(&self->scheduler))
        return KC_OK;
    KC_CHECK(kc_worker_pool_take(self->pool, patience, &message, error));
    return handle(self, &message, error);
}

static kc_status review(master *self, kc_error *error)
{
    kc_scheduler *scheduler = &self->scheduler;
    double now = kc_clock_now(), elapsed = now - scheduler->started_at;
    if (now < self->next_review)
        return KC_OK;
    KC_CHECK(kc_stop_check(error));
    KC_CHECK(kc_store_poll(self->store, error));
    /* All start together if they can, as the first chunks are sized for all. */
    if (self->unready_ranks > 0 && elapsed < KC_RANK_PATIENCE_SECONDS)
        return KC_OK;
    KC_CHECK(kc_scheduler_review(scheduler, now, error));
    if (scheduler->is_trial && scheduler->done.pairs > 0 &&
        (scheduler->busy_seconds > self->store->task->trial_seconds ||
         self->store->journal.length > MOST_TRIAL_BYTES))
        kc_scheduler_wind_up(scheduler);
    for (int idle; (idle = kc_scheduler_next_idle(scheduler)) >= 0;)
        KC_CHECK(deal(self, idle, error));
    kc_progress_update(self->progress, scheduler->done.pairs, self->store->written.pairs,
                       self->store->edges, now);
    self->next_review = now + kc_scheduler_review_seconds(scheduler);
    return KC_OK;
}

/* None is idle until its device is admitted. */
static kc_status list_workers(master *self, kc_error *error)
{
    const kc_engine *engine = self->engine;
    const kc_order *order = &engine->order;
    kc_scheduler *scheduler = &self->scheduler;
    int slots = 0;
    for (int device = 0; device < engine->all.count; device++)
        slots += engine->all.members[device].plan.slots;
    KC_CHECK(KC_ALLOCATE(scheduler->workers, slots, error));
    KC_CHECK(KC_ALLOCATE(self->first_workers, engine->all.count, error));
    scheduler->is_trial = self->store->task->trial_seconds > 0;
    scheduler->most_pairs = engine->resources.bsize ? engine->resources.bsize : INT64_MAX / 2;
    for (int device = 0; device < engine->all.count; device++) {
        const kc_set_device *member = &engine->all.members[device];
        size_t bytes = kc_budget_chunk_bytes(&order->budget, member);
        if (self->store->task->list)
            scheduler->most_pairs =
                KC_MIN(scheduler->most_pairs, kc_chunk_most_listed(&order->job, bytes));
        self->first_workers[device] = scheduler->worker_count;
        for (int slot = 0; slot < member->plan.slots; slot++) {
            kc_worker *worker = &scheduler->workers[scheduler->worker_count++];
            *worker = kc_scheduler_worker(device, 0, bytes);
            worker->is_idle = false;
            worker->is_retired =
                member->rank > 0 && engine->ranks[member->rank].awaited != order->number;
        }
    }
    return KC_OK;
}

static kc_status begin(master *self, kc_segment *table, const kc_ranges *done, kc_error *error)
{
    kc_engine *engine = self->engine;
    double start = kc_clock_now();
    KC_CHECK(kc_ranks_invite(engine, table, &self->unready_ranks, error));
    KC_CHECK(list_workers(self, error));
    KC_CHECK(kc_worker_pool_start(&self->pool, engine, &engine->order, table, error));
    for (int i = 0; i < engine->local.count; i++)
        admit_device(self, i, engine->local.members[i].plan);
    self->heard_at = kc_clock_now();
    self->outcome->preparing_seconds += self->heard_at - start;
    KC_CHECK(kc_scheduler_assign(&self->scheduler, self->work, done, self->heard_at, error));
    return self->scheduler.live_workers > 0
               ? KC_OK
               : kc_fail(error, "no device is left to go on with; use another --backend");
}

/* A chunk that another worker redid may have failed meanwhile, which voids its device's work. */
static kc_status hear_pool_out(master *self, kc_error *error)
{
    for (;;) {
        kc_bytes message = {0};
        KC_CHECK(kc_worker_pool_take(self->pool, 0, &message, error));
        if (message.length == 0)
            return KC_OK;
        KC_CHECK(handle(self, &message, error));
        if (!kc_scheduler_is_done(&self->scheduler))
            return KC_OK;
    }
}

static void sum_up(const master *self)
{
    for (int w = 0; w < self->scheduler.worker_count; w++) {
        const kc_worker *worker = &self->scheduler.workers[w];
        kc_device_outcome *device = &self->engine->outcomes[worker->device];
        device->pairs += worker->pairs;
        device->chunks += worker->chunks;
        device->useful_seconds += worker->useful_seconds;
        device->busy_seconds += worker->busy_seconds;
        device->rate += worker->pairs > 0 ? (double)worker->pairs / worker->useful_seconds : 0;
    }
    self->outcome->pairs = self->scheduler.done.pairs;
    self->outcome->redealt_chunks = self->scheduler.recalls;
    self->outcome->busy_seconds = self->scheduler.busy_seconds;
}

kc_status kc_master_score(kc_engine *engine, kc_store *store, kc_segment *table,
                          const kc_ranges *work, const kc_ranges *done, kc_progress *progress,
                          kc_outcome *outcome, kc_error *error)
{
    kc_status status;
    kc_farewell farewells[KC_MAX_DEVICES];
    master self = {engine, store, work, progress, .outcome = outcome};
    KC_TRY(begin(&self, table, done, error));
    while (!kc_scheduler_is_done(&self.scheduler)) {
        KC_TRY(review(&self, error));
        KC_TRY(listen_once(&self, error));
        if (kc_scheduler_is_done(&self.scheduler))
            KC_TRY(hear_pool_out(&self, error));
    }
cleanup:
    kc_ranks_dismiss(engine);
    kc_worker_pool_close(self.pool, farewells);
    for (int i = 0; i < engine->local.count; i++)
        engine->outcomes[i].farewell = farewells[i];
    sum_up(&self);
    kc_scheduler_free(&self.scheduler);
    free(self.scheduler.workers);
    free(self.first_workers);
    return status;
}
