#include "engine/worker_rank.h"

#include "core/log.h"
#include "core/stop.h"
#include "core/wait.h"
#include "engine/worker_pool.h"

/* While every worker is busy, only a dismissal can come, and polls would take their time. */
static const double busy_nap_seconds = 0.01, waiting_nap_seconds = 0.001;
static const double farewell_patience_seconds = 3;

typedef struct {
    kc_comm *comm;
    kc_worker_pool *pool;
    int waiting_workers;
    double sent_at;
} worker_rank;

static kc_status send_to(kc_comm *comm, int rank, kc_message head, const void *body, size_t length,
                         kc_error *error)
{
    kc_bytes message = {0};
    kc_status status = kc_message_make(&message, head, body, length, error);
    if (status == KC_OK)
        comm->send(comm, rank, &message);
    kc_bytes_free(&message);
    return status;
}

static kc_status forward_result(worker_rank *self, const atomic_int *stop_signal, kc_error *error)
{
    kc_bytes message = {0};
    double nap = self->waiting_workers > 0
                     ? kc_comm_nap(kc_clock_now() - self->sent_at, waiting_nap_seconds)
                     : busy_nap_seconds;
    KC_CHECK(kc_stop_check(stop_signal, error));
    KC_CHECK(kc_worker_pool_take(self->pool, nap, &message, error));
    if (message.length > 0) {
        self->comm->send(self->comm, 0, &message);
        self->waiting_workers++;
        self->sent_at = kc_clock_now();
    }
    return KC_OK;
}

/* Hands out the chunks that have come. Returns the kind of the last order. */
static kc_message_kind take_orders(worker_rank *self)
{
    kc_message order = {.kind = KC_MESSAGE_CHUNK};
    kc_bytes message = {0};
    while (order.kind == KC_MESSAGE_CHUNK && self->comm->receive(self->comm, SIZE_MAX, &message)) {
        order = *kc_message_head(&message);
        kc_bytes_free(&message);
        if (order.kind == KC_MESSAGE_CHUNK && self->pool) {
            kc_worker_pool_give(self->pool, order.worker, order.range);
            self->waiting_workers--;
        }
    }
    return order.kind;
}

/* After a failure it only waits to be dismissed. */
static void give_up(worker_rank *self, kc_error *reason)
{
    kc_error unsent;
    kc_worker_pool_close(self->pool);
    self->pool = NULL;
    kc_comm_name_rank(self->comm, reason);
    kc_message head = {.kind = KC_MESSAGE_FAILURE};
    if (send_to(self->comm, 0, head, reason, sizeof *reason, &unsent) != KC_OK)
        kc_log_error("%s", reason->message);
}

kc_status kc_worker_rank_run(kc_setup *setup, kc_error *error)
{
    kc_comm *comm = setup->comm;
    worker_rank self = {.comm = comm, .sent_at = kc_clock_now()};
    kc_farewell farewells[KC_MAX_DEVICES] = {0};
    size_t devices = (size_t)setup->local.count;
    for (size_t i = 0; i < devices; i++)
        self.waiting_workers += setup->local.members[i].plan.slots;
    if (kc_worker_pool_start(&self.pool, setup, error) != KC_OK)
        give_up(&self, error);
    kc_message_kind order;
    while ((order = take_orders(&self)) == KC_MESSAGE_CHUNK)
        if (!self.pool)
            kc_wait_sleep(waiting_nap_seconds);
        else if (forward_result(&self, setup->request->stop_signal, error) != KC_OK)
            give_up(&self, error);

    if (self.pool)
        kc_worker_pool_farewells(self.pool, farewells);
    kc_message head = {.kind = KC_MESSAGE_FAREWELL, .worker = comm->rank};
    kc_status status = send_to(comm, 0, head, farewells, devices * sizeof *farewells, error);
    for (double start = kc_clock_now(); !comm->is_quiet(comm);)
        kc_wait_sleep(kc_comm_nap(kc_clock_now() - start, busy_nap_seconds));
    kc_worker_pool_close(self.pool);
    KC_CHECK(status);
    *error = (kc_error){""};
    return order == KC_MESSAGE_FINISH ? KC_OK : KC_FAILED;
}

kc_status kc_worker_rank_tell(kc_comm *comm, int rank, kc_message order, kc_error *error)
{
    return send_to(comm, rank, order, NULL, 0, error);
}

void kc_worker_rank_dismiss_all(kc_comm *comm, kc_status status)
{
    kc_message order = {.kind = status == KC_OK ? KC_MESSAGE_FINISH : KC_MESSAGE_ABANDON};
    kc_error error;
    for (int rank = 1; rank < comm->ranks; rank++)
        if (kc_worker_rank_tell(comm, rank, order, &error) != KC_OK)
            comm->has_lost_ranks = true;
}

static void take_farewell(const kc_bytes *message, const kc_device_set *device_set,
                          kc_device_outcome *devices)
{
    const kc_farewell *next = kc_message_body(message);
    for (int i = 0; i < device_set->count; i++)
        if (device_set->members[i].rank == kc_message_head(message)->worker)
            devices[i].farewell = *next++;
}

static void name_silent_ranks(int silent, const kc_device_set *device_set,
                              const kc_device_outcome *devices)
{
    for (int i = 0; i < device_set->count; i++)
        if (device_set->members[i].rank > 0 && devices[i].farewell.peak_memory == 0) {
            kc_log_warning("rank %d on %s does not answer (%d in all), so the launch is ended "
                           "without it",
                           device_set->members[i].rank, device_set->members[i].host.text, silent);
            return;
        }
}

void kc_worker_rank_await_all(kc_comm *comm, const kc_device_set *device_set,
                              kc_device_outcome *devices)
{
    int silent = comm->ranks - 1;
    double heard_at = kc_clock_now();
    while (comm->ranks > 1 && (silent > 0 || !comm->is_quiet(comm))) {
        kc_bytes message = {0};
        double quiet_seconds = kc_clock_now() - heard_at;
        if (comm->receive(comm, 1, &message)) {
            heard_at = kc_clock_now();
            if (kc_message_head(&message)->kind == KC_MESSAGE_FAREWELL) {
                take_farewell(&message, device_set, devices);
                silent--;
            }
            kc_bytes_free(&message);
        } else if (quiet_seconds < farewell_patience_seconds) {
            kc_wait_sleep(kc_comm_nap(quiet_seconds, waiting_nap_seconds));
        } else {
            name_silent_ranks(silent, device_set, devices);
            comm->has_lost_ranks = true;
            return;
        }
    }
}
