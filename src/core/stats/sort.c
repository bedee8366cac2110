#include "core/stats/sort.h"

#include "core/memory.h"

/* An integer that rises with the value. */
static uint64_t key_of(const void *value)
{
    uint64_t bits;
    memcpy(&bits, value, sizeof bits);
    return bits >> 63 ? ~bits : bits | 1ull << 63;
}

kc_status kc_sort_doubles(double *values, size_t count, kc_error *error)
{
    if (count < 2)
        return KC_OK;
    double *spare;
    KC_CHECK(KC_ALLOCATE(spare, count, error));
    kc_sort_radix(values, spare, count, sizeof *values, key_of, 8, 8);
    free(spare);
    return KC_OK;
}
