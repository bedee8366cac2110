#include "run/follower.h"

#include "base/log.h"
#include "run/crew.h"
#include "run/stop.h"
#include "run/wait.h"

/* While every worker is busy, only a dismissal can come, and polls would take their time. */
static const double busy_nap_seconds = 0.01, waiting_nap_seconds = 0.001;
static const double farewell_patience_seconds = 3;

typedef struct {
    kc_link *link;
    kc_crew *crew;
    int waiting_workers;
    double sent_at;
} follower;

static kc_status send_to(kc_link *link, int rank, kc_message head, const void *body, size_t length,
                         kc_error *error)
{
    kc_bytes message = {0};
    kc_status status = kc_message_make(&message, head, body, length, error);
    if (status == KC_OK)
        link->send(link, rank, &message);
    kc_bytes_free(&message);
    return status;
}

static kc_status forward_result(follower *self, const atomic_int *stop_signal, kc_error *error)
{
    kc_bytes message = {0};
    double nap = self->waiting_workers > 0
                     ? kc_link_nap(kc_clock_now() - self->sent_at, waiting_nap_seconds)
                     : busy_nap_seconds;
    KC_CHECK(kc_stop_check(stop_signal, error));
    KC_CHECK(kc_crew_take(self->crew, nap, &message, error));
    if (message.length > 0) {
        self->link->send(self->link, 0, &message);
        self->waiting_workers++;
        self->sent_at = kc_clock_now();
    }
    return KC_OK;
}

/* Hands out the chunks that have come. Returns the kind of the last order. */
static kc_message_kind take_orders(follower *self)
{
    kc_message order = {.kind = KC_MESSAGE_CHUNK};
    kc_bytes message = {0};
    while (order.kind == KC_MESSAGE_CHUNK && self->link->receive(self->link, SIZE_MAX, &message)) {
        order = *kc_message_head(&message);
        kc_bytes_free(&message);
        if (order.kind == KC_MESSAGE_CHUNK && self->crew) {
            kc_crew_give(self->crew, order.worker, order.range);
            self->waiting_workers--;
        }
    }
    return order.kind;
}

/* After a failure it only waits to be dismissed. */
static void give_up(follower *self, kc_error *reason)
{
    kc_error unsent;
    kc_crew_close(self->crew);
    self->crew = NULL;
    kc_link_name_rank(self->link, reason);
    kc_message head = {.kind = KC_MESSAGE_FAILURE};
    if (send_to(self->link, 0, head, reason, sizeof *reason, &unsent) != KC_OK)
        kc_log_error("%s", reason->message);
}

kc_status kc_follower_run(kc_setup *setup, kc_error *error)
{
    kc_link *link = setup->link;
    follower self = {.link = link, .sent_at = kc_clock_now()};
    kc_farewell farewells[KC_MAX_DEVICES] = {0};
    size_t devices = (size_t)setup->local.count;
    for (size_t i = 0; i < devices; i++)
        self.waiting_workers += setup->local.seats[i].plan.slots;
    if (kc_crew_start(&self.crew, setup, error) != KC_OK)
        give_up(&self, error);
    kc_message_kind order;
    while ((order = take_orders(&self)) == KC_MESSAGE_CHUNK)
        if (!self.crew)
            kc_wait_sleep(waiting_nap_seconds);
        else if (forward_result(&self, setup->request->stop_signal, error) != KC_OK)
            give_up(&self, error);

    if (self.crew)
        kc_crew_farewells(self.crew, farewells);
    kc_message head = {.kind = KC_MESSAGE_FAREWELL, .worker = link->rank};
    kc_status status = send_to(link, 0, head, farewells, devices * sizeof *farewells, error);
    for (double start = kc_clock_now(); !link->is_quiet(link);)
        kc_wait_sleep(kc_link_nap(kc_clock_now() - start, busy_nap_seconds));
    kc_crew_close(self.crew);
    KC_CHECK(status);
    *error = (kc_error){""};
    return order == KC_MESSAGE_FINISH ? KC_OK : KC_FAILED;
}

kc_status kc_follower_tell(kc_link *link, int rank, kc_message order, kc_error *error)
{
    return send_to(link, rank, order, NULL, 0, error);
}

void kc_follower_dismiss_all(kc_link *link, kc_status status)
{
    kc_message order = {.kind = status == KC_OK ? KC_MESSAGE_FINISH : KC_MESSAGE_ABANDON};
    kc_error error;
    for (int rank = 1; rank < link->ranks; rank++)
        if (kc_follower_tell(link, rank, order, &error) != KC_OK)
            link->has_lost_ranks = true;
}

static void take_farewell(const kc_bytes *message, const kc_roster *roster,
                          kc_device_outcome *devices)
{
    const kc_farewell *next = kc_message_body(message);
    for (int i = 0; i < roster->count; i++)
        if (roster->seats[i].rank == kc_message_head(message)->worker)
            devices[i].farewell = *next++;
}

static void name_silent_ranks(int silent, const kc_roster *roster, const kc_device_outcome *devices)
{
    for (int i = 0; i < roster->count; i++)
        if (roster->seats[i].rank > 0 && devices[i].farewell.peak_memory == 0) {
            kc_log_warning("rank %d on %s does not answer (%d in all), so the launch is ended "
                           "without it",
                           roster->seats[i].rank, roster->seats[i].host.text, silent);
            return;
        }
}

void kc_follower_await_all(kc_link *link, const kc_roster *roster, kc_device_outcome *devices)
{
    int silent = link->ranks - 1;
    double heard_at = kc_clock_now();
    while (link->ranks > 1 && (silent > 0 || !link->is_quiet(link))) {
        kc_bytes message = {0};
        double quiet_seconds = kc_clock_now() - heard_at;
        if (link->receive(link, 1, &message)) {
            heard_at = kc_clock_now();
            if (kc_message_head(&message)->kind == KC_MESSAGE_FAREWELL) {
                take_farewell(&message, roster, devices);
                silent--;
            }
            kc_bytes_free(&message);
        } else if (quiet_seconds < farewell_patience_seconds) {
            kc_wait_sleep(kc_link_nap(quiet_seconds, waiting_nap_seconds));
        } else {
            name_silent_ranks(silent, roster, devices);
            link->has_lost_ranks = true;
            return;
        }
    }
}
