#include "engine/master.h"

#include "core/log.h"
#include "core/stop.h"
#include "core/units.h"
#include "core/wait.h"
#include "engine/scheduler.h"
#include "engine/store.h"
#include "engine/worker_pool.h"
#include "engine/worker_rank.h"

#include <stdio.h>

static const double writer_poll_seconds = 0.05;
/* MPI can only be polled. Each poll takes the core from a worker, and each nap idles the rank
 * whose result is waiting. */
static const double longest_nap_seconds = 0.001;

typedef struct {
    kc_setup *setup;
    kc_outcome *outcome;
    kc_device_outcome *devices;
    kc_worker_pool *pool;
    kc_store store;
    kc_ranges work;
    kc_scheduler scheduler;
    kc_progress progress;
    double heard_at, next_review;
} master;

static const kc_set_device *member_of(const master *self, int worker)
{
    return &self->setup->device_set.members[self->scheduler.workers[worker].device];
}

static kc_status deal(master *self, int worker, kc_error *error)
{
    kc_message order = {.kind = KC_MESSAGE_CHUNK, .worker = worker};
    KC_CHECK(kc_scheduler_deal(&self->scheduler, worker, kc_clock_now(), &order.range, error));
    int rank = member_of(self, worker)->rank;
    if (kc_range_size(order.range) == 0)
        return KC_OK;
    if (rank > 0)
        return kc_worker_rank_tell(self->setup->comm, rank, order, error);
    kc_worker_pool_give(self->pool, worker, order.range);
    return KC_OK;
}

static kc_status take_result(master *self, const kc_bytes *message, kc_error *error)
{
    const kc_message *head = kc_message_head(message);
    kc_effort effort = {kc_range_size(head->range), head->edge_bytes, head->seconds};
    bool is_new;
    KC_CHECK(kc_scheduler_complete(&self->scheduler, head->worker, effort, kc_clock_now(), &is_new,
                                   error));
    /* First, so that the worker does not wait for the disk. */
    KC_CHECK(deal(self, head->worker, error));
    if (!is_new)
        return KC_OK;
    return kc_store_add(&self->store, kc_message_body(message), message->length - sizeof *head,
                        error);
}

static kc_status drop_device(master *self, int worker, kc_error fault, kc_error *error)
{
    const kc_set_device *member = member_of(self, worker);
    int device = self->scheduler.workers[worker].device;
    if (self->devices[device].fault)
        return KC_OK;
    if (self->setup->comm->ranks > 1)
        kc_error_prefix(&fault, "rank %d on %s", member->rank, member->host.text);
    self->devices[device].fault = kc_memory_printf(error, "%s", fault.message);

    kc_status status;
    kc_ranges done = {0};
    KC_TRY(kc_store_revoke(&self->store, member->author, &done, error));
    KC_TRY(self->devices[device].fault ? KC_OK : KC_FAILED);
    int64_t voided = self->scheduler.done.pairs - done.pairs;
    int64_t voided_now = 0;
    for (int w = 0; w < self->scheduler.worker_count; w++)
        if (self->scheduler.workers[w].device == device)
            voided_now += self->scheduler.workers[w].pairs;
    self->outcome->resumed_pairs -= KC_MIN(voided - voided_now, self->outcome->resumed_pairs);
    KC_TRY(kc_scheduler_retire(&self->scheduler, device, kc_clock_now(), error));
    KC_TRY(kc_scheduler_assign(&self->scheduler, &self->work, &done, self->scheduler.started_at,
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

static kc_status handle(master *self, kc_bytes *message, kc_error *error)
{
    if (message->length == 0)
        return KC_OK;
    kc_status status = KC_FAILED;
    const kc_message *head = kc_message_head(message);
    const kc_error *reason = kc_message_body(message);
    if (head->kind == KC_MESSAGE_RESULT)
        status = take_result(self, message, error);
    else if (head->kind == KC_MESSAGE_DEVICE_FAULT)
        status = drop_device(self, head->worker, *reason, error);
    else
        *error = *reason;
    kc_bytes_free(message);
    return status;
}

/* Takes one message from the ranks and one from the pool, so that neither starves. */
static kc_status listen_once(master *self, kc_error *error)
{
    kc_comm *comm = self->setup->comm;
    kc_bytes message = {0};
    double now = kc_clock_now(), patience = self->next_review - now;
    if (comm->ranks > 1) {
        bool has_come = comm->receive(comm, self->setup->budget.inbox_bytes, &message);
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
    double now = kc_clock_now();
    if (now < self->next_review)
        return KC_OK;
    KC_CHECK(kc_stop_check(self->setup->request->stop_signal, error));
    KC_CHECK(kc_store_poll(&self->store, error));
    KC_CHECK(kc_scheduler_review(scheduler, now, error));
    for (int idle; (idle = kc_scheduler_next_idle(scheduler)) >= 0;)
        KC_CHECK(deal(self, idle, error));
    kc_progress_update(&self->progress, scheduler->done.pairs, self->store.written.pairs,
                       self->store.edges, now);
    self->next_review = now + kc_scheduler_review_seconds(scheduler);
    return KC_OK;
}

static kc_status list_workers(master *self, kc_error *error)
{
    const kc_setup *setup = self->setup;
    kc_scheduler *scheduler = &self->scheduler;
    scheduler->most_pairs = setup->request->resources.bsize;
    KC_CHECK(KC_ALLOCATE(scheduler->workers, setup->device_set.workers, error));
    for (int device = 0; device < setup->device_set.count; device++) {
        const kc_set_device *member = &setup->device_set.members[device];
        for (int slot = 0; slot < member->plan.slots; slot++)
            scheduler->workers[scheduler->worker_count++] = kc_scheduler_worker(
                device, member->plan.batch_pairs, kc_budget_chunk_bytes(&setup->budget, member));
    }
    return KC_OK;
}

static kc_status begin(master *self, kc_error *error)
{
    kc_status status;
    const kc_run_job *job = &self->setup->job;
    kc_ranges done = {0};
    KC_TRY(kc_worker_pool_start(&self->pool, self->setup, error));
    KC_TRY(list_workers(self, error));
    KC_TRY(kc_ranges_add_part(&self->work, job->genes, job->part, job->parts, error));
    KC_TRY(kc_store_open(&self->store, self->setup, &done, error));
    double now = kc_clock_now();
    KC_TRY(kc_scheduler_assign(&self->scheduler, &self->work, &done, now, error));
    self->progress =
        kc_progress_start(self->setup->request->progress, self->work.pairs, done.pairs, now);
    self->outcome->pairs = self->work.pairs;
    self->outcome->resumed_pairs = done.pairs;
    if (done.pairs > 0)
        kc_log_info("resuming from %s: %s of %s pairs are done", self->store.journal.path,
                    kc_units_count(done.pairs).text, kc_units_count(self->work.pairs).text);
cleanup:
    kc_ranges_free(&done);
    return status;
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

static kc_status score_all(master *self, kc_error *error)
{
    KC_CHECK(begin(self, error));
    while (!kc_scheduler_is_done(&self->scheduler)) {
        KC_CHECK(review(self, error));
        KC_CHECK(listen_once(self, error));
        if (kc_scheduler_is_done(&self->scheduler))
            KC_CHECK(hear_pool_out(self, error));
    }
    return KC_OK;
}

static kc_status finish_output(master *self, kc_error *error)
{
    for (;;) {
        KC_CHECK(kc_store_finish(&self->store, writer_poll_seconds, error));
        const kc_journal_drain_state *written = &self->store.written;
        if (written->is_finished)
            return KC_OK;
        /* Once the index is being built, the quickest way out is through. */
        if (written->pairs < self->work.pairs)
            KC_CHECK(kc_stop_check(self->setup->request->stop_signal, error));
        kc_progress_update(&self->progress, self->work.pairs, written->pairs, self->store.edges,
                           kc_clock_now());
    }
}

static void dismiss_pool(master *self)
{
    kc_farewell farewells[KC_MAX_DEVICES];
    const kc_device_set *device_set = &self->setup->device_set;
    if (!self->pool)
        return;
    kc_worker_pool_farewells(self->pool, farewells);
    for (int i = 0; i < device_set->count && device_set->members[i].rank == 0; i++)
        self->devices[i].farewell = farewells[i];
    kc_worker_pool_close(self->pool);
}

static void sum_up(const master *self)
{
    for (int w = 0; w < self->scheduler.worker_count; w++) {
        const kc_worker *worker = &self->scheduler.workers[w];
        kc_device_outcome *device = &self->devices[worker->device];
        device->pairs += worker->pairs;
        device->chunks += worker->chunks;
        device->useful_seconds += worker->useful_seconds;
        device->busy_seconds += worker->busy_seconds;
    }
    self->outcome->borderline = self->store.borderline;
    self->outcome->file = self->store.written.summary;
    self->outcome->redealt_chunks = self->scheduler.recalls;
    self->outcome->busy_seconds = self->scheduler.busy_seconds;
}

static void warn_of_late_failures(const master *self)
{
    const kc_device_set *device_set = &self->setup->device_set;
    for (int i = 0; i < device_set->count; i++)
        if (self->devices[i].farewell.has_failed && !self->devices[i].fault)
            kc_log_warning("%s on %s failed as the run ended, too late for its %s pairs to be "
                           "scored again; to be sure of them, run again without it",
                           device_set->members[i].info.name, device_set->members[i].host.text,
                           kc_units_count(self->devices[i].pairs).text);
}

kc_status kc_master_run(kc_setup *setup, kc_outcome *outcome, kc_device_outcome *devices,
                        kc_error *error)
{
    master self = {.setup = setup, .outcome = outcome, .devices = devices};
    kc_status status = score_all(&self, error);
    double scored_at = kc_clock_now();
    kc_worker_rank_dismiss_all(setup->comm, status);
    dismiss_pool(&self);
    if (status == KC_OK)
        status = finish_output(&self, error);
    outcome->finishing_seconds = kc_clock_now() - scored_at;
    if (status != KC_OK && kc_journal_holds_work(&self.store.journal))
        kc_error_set(error, "%s; the work so far is in %s: run the same command again to resume",
                     error->message, self.store.journal.path);
    sum_up(&self);
    kc_store_close(&self.store);
    kc_worker_rank_await_all(setup->comm, &setup->device_set, devices);
    if (status == KC_OK)
        warn_of_late_failures(&self);
    kc_scheduler_free(&self.scheduler);
    free(self.scheduler.workers);
    kc_ranges_free(&self.work);
    return status;
}
