#include "inspect/diff/roster.h"

#include <xxhash.h>

enum { FIRST_SLOTS = 1024 };

/* The slot that holds the name, or the empty one where it would go. */
static int32_t *slot_of(const kc_roster *roster, kc_span name)
{
    for (size_t at = XXH3_64bits(name.data, name.length);; at++) {
        int32_t *slot = &roster->slots[at & (roster->slot_count - 1)];
        if (*slot == 0 || kc_span_equals(name, kc_names_get(&roster->names, *slot - 1)))
            return slot;
    }
}

static kc_status grow(kc_roster *roster, kc_error *error)
{
    size_t count = KC_MAX(2 * roster->slot_count, FIRST_SLOTS);
    int32_t *slots;
    KC_CHECK(KC_ALLOCATE(slots, count, error));
    free(roster->slots);
    roster->slots = slots;
    roster->slot_count = count;
    for (int32_t i = 0; i < roster->names.count; i++)
        *slot_of(roster, kc_span_of(kc_names_get(&roster->names, i))) = i + 1;
    return KC_OK;
}

int32_t kc_roster_find(const kc_roster *roster, kc_span name)
{
    return roster->slots ? *slot_of(roster, name) - 1 : -1;
}

kc_status kc_roster_add(kc_roster *roster, kc_span name, int32_t *number, kc_error *error)
{
    if (2 * (size_t)roster->names.count >= roster->slot_count)
        KC_CHECK(grow(roster, error));
    int32_t *slot = slot_of(roster, name);
    if (*slot == 0) {
        KC_CHECK(kc_names_add(&roster->names, name.data, name.length, error));
        *slot = roster->names.count;
    }
    *number = *slot - 1;
    return KC_OK;
}

kc_status kc_roster_add_all(kc_roster *roster, const kc_names *names, int32_t **numbers,
                            kc_error *error)
{
    KC_CHECK(KC_ALLOCATE(*numbers, names->count, error));
    for (int32_t i = 0; i < names->count; i++)
        KC_CHECK(kc_roster_add(roster, kc_span_of(kc_names_get(names, i)), &(*numbers)[i], error));
    return KC_OK;
}

void kc_roster_free(kc_roster *roster)
{
    kc_names_free(&roster->names);
    free(roster->slots);
    *roster = (kc_roster){0};
}
