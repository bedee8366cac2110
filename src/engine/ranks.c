/* A table goes down a binary tree of machines, and within each by shared memory. */
#include "engine/ranks.h"

#include "core/log.h"
#include "core/wait.h"

static const double longest_nap_seconds = 0.001;

kc_status kc_ranks_tell(kc_comm *comm, int rank, kc_message head, const void *body, size_t length,
                        kc_error *error)
{
    kc_bytes message = {0};
    head.rank = comm->rank;
    kc_status status = kc_message_make(&message, head, body, length, error);
    if (status == KC_OK)
        comm->send(comm, rank, &message);
    kc_bytes_free(&message);
    return status;
}

static const int32_t *senders_of(const kc_order *order)
{
    return (const int32_t *)(order + 1);
}

static kc_status pass_on(const kc_engine *engine, const kc_order *order, kc_segment *table,
                         kc_error *error)
{
    kc_comm *comm = engine->comm;
    for (int rank = 1; rank < comm->ranks; rank++) {
        if (senders_of(order)[rank] != comm->rank)
            continue;
        bool is_near = engine->ranks[rank].table_group == engine->ranks[comm->rank].table_group;
        kc_message head = {
            .kind = KC_MESSAGE_TASK, .task = order->number, .segment = is_near ? table->id : -1};
        KC_CHECK(kc_ranks_tell(comm, rank, head, order,
                               sizeof *order + (size_t)comm->ranks * sizeof(int32_t), error));
        if (head.segment < 0)
            comm->send_segment(comm, rank, table);
    }
    return KC_OK;
}

kc_status kc_ranks_invite(kc_engine *engine, kc_segment *table, int *invited, kc_error *error)
{
    int ranks = engine->comm->ranks, host_count = 1;
    kc_order *order =
        kc_memory_zeroed(1, sizeof *order + 3 * (size_t)ranks * sizeof(int32_t), error);
    if (!order)
        return KC_FAILED;
    *order = engine->order;
    /* A host is the first rank of its group that takes part. */
    int32_t *senders = (int32_t *)(order + 1), *hosts = senders + ranks, *host_of = hosts + ranks;
    for (int rank = 1; rank < ranks; rank++) {
        kc_rank *facts = &engine->ranks[rank];
        senders[rank] = -1;
        if (facts->awaited)
            continue;
        facts->awaited = order->number;
        ++*invited;
        senders[rank] = host_of[facts->table_group];
        if (facts->table_group > 0 && senders[rank] == 0) {
            senders[rank] = hosts[(host_count - 1) / 2];
            hosts[host_count++] = host_of[facts->table_group] = rank;
        }
    }
    kc_status status = pass_on(engine, order, table, error);
    free(order);
    return status;
}

kc_status kc_ranks_accept(kc_engine *engine, const kc_bytes *task, kc_segment **table,
                          kc_error *error)
{
    kc_comm *comm = engine->comm;
    const kc_message *head = kc_message_head(task);
    const kc_order *order = kc_message_body(task);
    if (head->segment >= 0)
        return kc_segment_attach(table, head->segment, order->table_bytes, error);
    bool is_host = engine->ranks[head->rank].table_group != engine->ranks[comm->rank].table_group;
    KC_CHECK(kc_segment_create(table, order->table_bytes, is_host && comm->node_ranks > 1, error));
    comm->receive_segment(comm, head->rank, *table);
    return pass_on(engine, order, *table, error);
}

bool kc_ranks_receive(kc_engine *engine, size_t room, kc_bytes *message)
{
    while (engine->comm->receive(engine->comm, room, message)) {
        const kc_message *head = kc_message_head(message);
        bool is_current = head->task == engine->order.number;
        if (head->kind == KC_MESSAGE_FAREWELL || head->kind == KC_MESSAGE_EXIT)
            engine->ranks[head->rank].awaited = 0;
        const kc_farewell *next = kc_message_body(message);
        for (int i = head->device;
             is_current && head->kind == KC_MESSAGE_FAREWELL && i < engine->all.count &&
             engine->all.members[i].rank == head->rank;
             i++)
            engine->outcomes[i].farewell = *next++;
        if (is_current)
            return true;
        kc_bytes_free(message);
    }
    return false;
}

static void tell_awaited(kc_engine *engine, kc_message_kind kind)
{
    kc_message head = {.kind = kind, .task = engine->order.number};
    kc_error unsent; /* its rank will not answer, which is reported */
    for (int rank = 1; rank < engine->comm->ranks; rank++)
        if (engine->ranks[rank].awaited == head.task &&
            kc_ranks_tell(engine->comm, rank, head, NULL, 0, &unsent) != KC_OK)
            return;
}

void kc_ranks_dismiss(kc_engine *engine)
{
    tell_awaited(engine, KC_MESSAGE_FINISH);
}

void kc_ranks_await(kc_engine *engine)
{
    for (double heard_at = kc_clock_now();;) {
        int silent = 0, first = 0;
        for (int rank = engine->comm->ranks - 1; rank > 0; rank--)
            if (engine->ranks[rank].awaited == engine->order.number) {
                silent++;
                first = rank;
            }
        if (silent == 0)
            return;
        kc_bytes message = {0};
        double quiet_seconds = kc_clock_now() - heard_at;
        if (kc_ranks_receive(engine, 1, &message)) {
            heard_at = kc_clock_now();
            kc_bytes_free(&message);
        } else if (quiet_seconds < KC_RANK_PATIENCE_SECONDS) {
            kc_wait_sleep(kc_comm_nap(quiet_seconds, longest_nap_seconds));
        } else {
            kc_log_warning(
                "rank %d on %s does not answer (%d in all), so the run goes on without it", first,
                engine->ranks[first].host.text, silent);
            return;
        }
    }
}

void kc_ranks_release(kc_engine *engine)
{
    kc_comm *comm = engine->comm;
    kc_bytes message = {0};
    while (comm->ranks > 1 && kc_ranks_receive(engine, 1, &message))
        kc_bytes_free(&message);
    engine->order.number++;
    for (int rank = 1; rank < comm->ranks; rank++)
        if (!engine->ranks[rank].awaited)
            engine->ranks[rank].awaited = engine->order.number;
    tell_awaited(engine, KC_MESSAGE_EXIT);
    kc_ranks_await(engine);
    for (int rank = 1; rank < comm->ranks; rank++)
        comm->has_lost_ranks |= engine->ranks[rank].awaited != 0;
    comm->has_lost_ranks |= comm->ranks > 1 && !comm->is_quiet(comm);
}
