#include "engine/worker_rank.h"

#include "core/log.h"
#include "core/stop.h"
#include "core/wait.h"
#include "engine/ranks.h"
#include "engine/worker_pool.h"

/* While every worker is busy, only a dismissal can come, and polls would take their time. */
static const double busy_nap_seconds = 0.01, waiting_nap_seconds = 0.001;

typedef struct {
    kc_engine *engine;
    int32_t begun, finished; /* the latest tasks of which it has heard each */
    kc_worker_pool *pool;    /* NULL between tasks, and after a failure */
    kc_farewell farewells[KC_MAX_DEVICES];
    int waiting_workers;
    double active_at;
} worker_rank;

/* If memory is too short even for this, the master finds the rank silent. */
static void answer(const worker_rank *self, kc_message_kind kind, const void *body, size_t length)
{
    kc_message head = {.kind = kind, .task = self->begun, .device = self->engine->all.first_local};
    kc_error error;
    if (kc_ranks_tell(self->engine->comm, 0, head, body, length, &error) != KC_OK)
        kc_log_error("%s", error.message);
}

static kc_status begin(worker_rank *self, const kc_bytes *task, kc_error *error)
{
    kc_status status;
    const kc_local_devices *local = &self->engine->local;
    kc_device_plan plans[KC_MAX_DEVICES];
    kc_segment *table = NULL;
    self->begun = kc_message_head(task)->task;
    KC_TRY(kc_ranks_accept(self->engine, task, &table, error));
    if (self->finished == self->begun)
        goto cleanup;
    KC_TRY(kc_worker_pool_start(&self->pool, self->engine, kc_message_body(task), table, error));
    self->waiting_workers = 0;
    for (int i = 0; i < local->count; i++) {
        plans[i] = local->members[i].plan;
        self->waiting_workers += plans[i].slots;
    }
    answer(self, KC_MESSAGE_READY, plans, (size_t)local->count * sizeof *plans);
cleanup:
    kc_segment_leave(table);
    return status;
}

static kc_status forward_result(worker_rank *self, kc_error *error)
{
    kc_comm *comm = self->engine->comm;
    kc_bytes message = {0};
    double quiet_seconds = kc_clock_now() - self->active_at;
    bool is_expecting = self->pool ? self->waiting_workers > 0 : quiet_seconds < 1;
    double nap = is_expecting || !comm->is_quiet(comm)
                     ? kc_comm_nap(quiet_seconds, waiting_nap_seconds)
                     : busy_nap_seconds;
    if (!self->pool) {
        kc_wait_sleep(nap);
        return KC_OK;
    }
    KC_CHECK(kc_stop_check(error));
    KC_CHECK(kc_worker_pool_take(self->pool, nap, &message, error));
    if (message.length > 0) {
        comm->send(comm, 0, &message);
        self->waiting_workers++;
        self->active_at = kc_clock_now();
    }
    return KC_OK;
}

static void close_pool(worker_rank *self)
{
    kc_worker_pool_close(self->pool, self->farewells);
    self->pool = NULL;
}

/* After a failure it only waits to be dismissed. */
static void give_up(worker_rank *self, kc_error *reason)
{
    close_pool(self);
    kc_comm_name_rank(self->engine->comm, reason);
    answer(self, KC_MESSAGE_FAILURE, reason, sizeof *reason);
}

static void obey(worker_rank *self, kc_bytes *message)
{
    kc_message head = *kc_message_head(message);
    kc_error error;
    if (head.kind == KC_MESSAGE_CHUNK) {
        if (self->pool && head.task == self->begun) {
            kc_worker_pool_give(self->pool, message);
            self->waiting_workers--;
        }
        return;
    }
    if (head.kind == KC_MESSAGE_FINISH)
        self->finished = head.task;
    else if (begin(self, message, &error) != KC_OK)
        give_up(self, &error);
    if (self->finished == self->begun) {
        close_pool(self);
        answer(self, KC_MESSAGE_FAREWELL, self->farewells,
               (size_t)self->engine->local.count * sizeof *self->farewells);
    }
    self->active_at = kc_clock_now();
}

void kc_worker_rank_serve(kc_engine *engine)
{
    kc_comm *comm = engine->comm;
    worker_rank self = {.engine = engine, .active_at = kc_clock_now()};
    kc_stop_on_signals(KC_STOP_AT_A_CHECK);
    for (bool is_released = false; !is_released;) {
        kc_bytes message = {0};
        kc_error error;
        if (!comm->receive(comm, SIZE_MAX, &message)) {
            if (forward_result(&self, &error) != KC_OK)
                give_up(&self, &error);
        } else if (kc_message_head(&message)->kind == KC_MESSAGE_EXIT) {
            is_released = true;
        } else {
            obey(&self, &message);
        }
        kc_bytes_free(&message);
    }
    answer(&self, KC_MESSAGE_EXIT, NULL, 0);
    for (kc_bytes stale = {0}; !comm->is_quiet(comm); kc_bytes_free(&stale))
        if (!comm->receive(comm, SIZE_MAX, &stale))
            kc_wait_sleep(waiting_nap_seconds);
}
