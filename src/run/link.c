#include "run/link.h"

#include "run/machine.h"

#include <string.h>

static kc_status gather_alone(kc_link *link, kc_link_scope scope, const void *mine, size_t length,
                              kc_bytes *all, kc_error *error)
{
    (void)link;
    (void)scope;
    all->length = 0;
    return kc_bytes_append(all, mine, length, error);
}

kc_link *kc_link_solo(void)
{
    static kc_link solo = {.ranks = 1, .node_ranks = 1, .gather = gather_alone};
    return &solo;
}

void kc_link_name_rank(const kc_link *link, kc_error *error)
{
    if (link->rank > 0)
        kc_error_prefix(error, "rank %d on %s", link->rank, kc_machine_name().text);
}

kc_status kc_link_agree(kc_link *link, kc_status status, kc_error *error)
{
    struct {
        kc_status status;
        kc_error error;
    } failure = {status, {""}};
    kc_bytes failures = {0};
    if (status != KC_OK) {
        failure.error = *error;
        kc_link_name_rank(link, &failure.error);
    }
    KC_CHECK(link->gather(link, KC_LINK_WORLD, &failure, status == KC_OK ? 0 : sizeof failure,
                          &failures, error));
    if (failures.length > 0) {
        memcpy(&failure, failures.data, sizeof failure);
        *error = link->rank == 0 ? failure.error : (kc_error){""};
    }
    kc_bytes_free(&failures);
    return failure.status == KC_OK ? status : failure.status;
}

kc_status kc_link_broadcast(kc_link *link, void *value, size_t length, kc_error *error)
{
    kc_bytes copy = {0};
    KC_CHECK(link->gather(link, KC_LINK_WORLD, value, link->rank == 0 ? length : 0, &copy, error));
    memcpy(value, copy.data, length);
    kc_bytes_free(&copy);
    return KC_OK;
}
