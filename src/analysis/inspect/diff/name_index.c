#include "analysis/inspect/diff/name_index.h"

#include <xxhash.h>

enum { FIRST_SLOTS = 1024 };

/* The slot that holds the name, or the empty one where it would go. */
static int32_t *slot_of(const kc_name_index *index, kc_span name)
{
    for (size_t at = XXH3_64bits(name.data, name.length);; at++) {
        int32_t *slot = &index->slots[at & (index->slot_count - 1)];
        if (*slot == 0 || kc_span_equals(name, kc_names_get(&index->names, *slot - 1)))
            return slot;
    }
}

static kc_status grow(kc_name_index *index, kc_error *error)
{
    size_t count = KC_MAX(2 * index->slot_count, FIRST_SLOTS);
    int32_t *slots;
    KC_CHECK(KC_ALLOCATE(slots, count, error));
    free(index->slots);
    index->slots = slots;
    index->slot_count = count;
    for (int32_t i = 0; i < index->names.count; i++)
        *slot_of(index, kc_span_of(kc_names_get(&index->names, i))) = i + 1;
    return KC_OK;
}

int32_t kc_name_index_find(const kc_name_index *index, kc_span name)
{
    return index->slots ? *slot_of(index, name) - 1 : -1;
}

kc_status kc_name_index_add(kc_name_index *index, kc_span name, int32_t *number, kc_error *error)
{
    if (2 * (size_t)index->names.count >= index->slot_count)
        KC_CHECK(grow(index, error));
    int32_t *slot = slot_of(index, name);
    if (*slot == 0) {
        KC_CHECK(kc_names_add(&index->names, name.data, name.length, error));
        *slot = index->names.count;
    }
    *number = *slot - 1;
    return KC_OK;
}

kc_status kc_name_index_add_all(kc_name_index *index, const kc_names *names, int32_t **numbers,
                                kc_error *error)
{
    KC_CHECK(KC_ALLOCATE(*numbers, names->count, error));
    for (int32_t i = 0; i < names->count; i++)
        KC_CHECK(
            kc_name_index_add(index, kc_span_of(kc_names_get(names, i)), &(*numbers)[i], error));
    return KC_OK;
}

void kc_name_index_free(kc_name_index *index)
{
    kc_names_free(&index->names);
    free(index->slots);
    *index = (kc_name_index){0};
}
