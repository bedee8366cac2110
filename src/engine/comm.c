#include "engine/comm.h"

#include "core/machine.h"

#include <string.h>

static kc_status gather_alone(kc_comm *comm, kc_comm_scope scope, const void *mine, size_t length,
                              kc_bytes *all, kc_error *error)
{
    (void)comm;
    (void)scope;
    all->length = 0;
    return kc_bytes_append(all, mine, length, error);
}

kc_comm *kc_comm_solo(void)
{
    static kc_comm solo = {.ranks = 1, .node_ranks = 1, .gather = gather_alone};
    return &solo;
}

void kc_comm_name_rank(const kc_comm *comm, kc_error *error)
{
    if (comm->rank > 0)
        kc_error_prefix(error, "rank %d on %s", comm->rank, kc_machine_name().text);
}

kc_status kc_comm_agree(kc_comm *comm, kc_status status, kc_error *error)
{
    struct {
        kc_status status;
        kc_error error;
    } failure = {status, {""}};
    kc_bytes failures = {0};
    if (status != KC_OK) {
        failure.error = *error;
        kc_comm_name_rank(comm, &failure.error);
    }
    KC_CHECK(comm->gather(comm, KC_COMM_WORLD, &failure, status == KC_OK ? 0 : sizeof failure,
                          &failures, error));
    if (failures.length > 0) {
        memcpy(&failure, failures.data, sizeof failure);
        *error = comm->rank == 0 ? failure.error : (kc_error){""};
    }
    kc_bytes_free(&failures);
    return failure.status == KC_OK ? status : failure.status;
}
