#include "core/stats/sort.h"

#include "core/memory.h"

#include <stdint.h>
#include <string.h>

enum { DIGITS = 8, RADIX = 256 };

/* A byte of an integer that rises with the value. */
static unsigned digit_of(double value, int digit)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    bits = bits >> 63 ? ~bits : bits | 1ull << 63;
    return bits >> 8 * digit & (RADIX - 1);
}

kc_status kc_sort_doubles(double *values, size_t count, kc_error *error)
{
    if (count < 2)
        return KC_OK;
    double *spare;
    KC_CHECK(KC_ALLOCATE(spare, count, error));
    size_t places[DIGITS][RADIX] = {{0}};
    for (size_t i = 0; i < count; i++)
        for (int digit = 0; digit < DIGITS; digit++)
            places[digit][digit_of(values[i], digit)]++;
    /* An even number of passes ends in `values`. */
    for (int digit = 0; digit < DIGITS; digit++) {
        double *from = digit % 2 ? spare : values, *to = digit % 2 ? values : spare;
        size_t *place = places[digit];
        for (size_t bucket = 0, before = 0; bucket < RADIX; bucket++) {
            before += place[bucket];
            place[bucket] = before - place[bucket];
        }
        for (size_t i = 0; i < count; i++)
            to[place[digit_of(from[i], digit)]++] = from[i];
    }
    free(spare);
    return KC_OK;
}
