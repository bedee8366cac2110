/* A launch. The ranks meet once, to open their devices; after that they only send messages, so that
 * one which stops cannot hold up the others. */
#include "engine/state.h"

#include "core/parallel.h"
#include "core/stop.h"
#include "core/wait.h"
#include "engine/mpi.h"
#include "engine/ranks.h"
#include "engine/worker_rank.h"

int kc_engine_threads(const kc_engine *engine)
{
    return engine->threads;
}

/* A launcher can give each rank another program or other flags. */
static kc_status check_ranks_agree(kc_comm *comm, uint64_t options_key, kc_error *error)
{
    const uint64_t mine[] = {options_key, sizeof(kc_set_device), sizeof(kc_gene_table),
                             sizeof(kc_order), KC_SPEC_VERSION};
    kc_bytes first = {0};
    KC_CHECK(
        comm->gather(comm, KC_COMM_WORLD, mine, comm->rank == 0 ? sizeof mine : 0, &first, error));
    kc_status status = KC_OK;
    if (first.length != sizeof mine || memcmp(first.data, mine, sizeof mine) != 0)
        status = kc_fail(error, "its kincc or its options differ from those of rank 0; the ranks "
                                "of a launch make one output together");
    kc_bytes_free(&first);
    return kc_comm_agree(comm, status, error);
}

static kc_status gather_ranks(kc_engine *engine, kc_error *error)
{
    kc_comm *comm = engine->comm;
    kc_bytes all = {0};
    kc_rank mine = {.host = kc_machine_name(),
                    .node = comm->node,
                    .limit = kc_machine_memory_limit(engine->resources.max_memory),
                    .use = kc_machine_memory_use()};
    KC_CHECK(kc_segment_find_group(comm, &mine.table_group, error));
    KC_CHECK(comm->gather(comm, KC_COMM_WORLD, &mine, sizeof mine, &all, error));
    engine->ranks = (kc_rank *)all.data;
    return KC_OK;
}

static kc_status open_devices(kc_engine *engine, kc_error *error)
{
    kc_comm *comm = engine->comm;
    KC_CHECK(
        kc_device_set_open(&engine->local, &engine->resources, &engine->backends, comm, error));
    KC_CHECK(kc_device_set_gather(&engine->all, &engine->local, comm, error));
    KC_CHECK(gather_ranks(engine, error));
    return kc_comm_agree(comm, KC_ALLOCATE(engine->outcomes, engine->all.count, error), error);
}

static void *open_on_a_thread(void *argument)
{
    kc_engine *engine = argument;
    engine->opened = open_devices(engine, &engine->refusal);
    return NULL;
}

void kc_engine_start_devices(kc_engine *engine)
{
    if (engine->stage == KC_DEVICES_CLOSED &&
        pthread_create(&engine->starter, NULL, open_on_a_thread, engine) == 0)
        engine->stage = KC_DEVICES_OPENING;
}

kc_status kc_engine_await_devices(kc_engine *engine, kc_error *error)
{
    if (engine->stage == KC_DEVICES_CLOSED)
        open_on_a_thread(engine);
    else if (engine->stage == KC_DEVICES_OPENING)
        pthread_join(engine->starter, NULL);
    engine->stage = KC_DEVICES_TRIED;
    if (engine->opened != KC_OK)
        *error = engine->refusal;
    return engine->opened;
}

static void close_engine(kc_engine *engine)
{
    kc_device_set_close(&engine->local);
    for (int i = 0; engine->outcomes && i < engine->all.count; i++)
        free(engine->outcomes[i].fault);
    free(engine->outcomes);
    free(engine->all.members);
    free(engine->ranks);
    free(engine);
}

kc_status kc_engine_launch(const kc_run_resources *resources, uint64_t options_key,
                           kc_status (*lead)(kc_engine *engine, void *context, kc_error *error),
                           void *context, kc_error *error)
{
    kc_status status;
    kc_engine *engine;
    kc_comm *comm = kc_comm_solo();
    kc_error unused;
    KC_CHECK(KC_ALLOCATE(engine, 1, error));
    engine->resources = *resources;
    engine->threads = resources->threads > 0 ? resources->threads : kc_parallel_cores();
    KC_TRY(kc_resources_backends(resources, &engine->backends, error));
    if (!resources->is_solo)
        KC_TRY(kc_mpi_join(&comm, error));
    engine->comm = comm;
    KC_TRY(check_ranks_agree(comm, options_key, error));
    KC_TRY(kc_device_set_start_drivers(resources, &engine->backends, comm, error));
    if (comm->rank > 0) {
        /* The first rank reports every failure. */
        if (kc_engine_await_devices(engine, &unused) == KC_OK)
            kc_worker_rank_serve(engine);
        goto cleanup;
    }
    kc_stop_on_signals(KC_STOP_AT_ONCE);
    if (comm->ranks > 1)
        kc_engine_start_devices(engine);
    status = lead(engine, context, error);
    if ((comm->ranks > 1 || engine->stage == KC_DEVICES_OPENING) &&
        kc_engine_await_devices(engine, &unused) == KC_OK)
        kc_ranks_release(engine);
cleanup:
    close_engine(engine);
    return kc_mpi_leave(comm, status, error);
}
