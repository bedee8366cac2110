/* Sorts numbers in linear time. */
#ifndef KC_CORE_STATS_SORT_H
#define KC_CORE_STATS_SORT_H

#include "core/error.h"

#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* Into rising order. None may be NaN. It takes as much memory again while it works. */
kc_status kc_sort_doubles(double *values, size_t count, kc_error *error) KC_MUST_USE;

enum { KC_RADIX_MOST_BUCKETS = 3 << 11 }; /* of all digits together */

/* A stable sort of items by the lowest `digits` digits of their keys. It returns
 * whichever array holds the result: `items` if `digits` is even. It is inline so that the compiler
 * sees each caller's size and key. */
static inline __attribute__((always_inline)) void *
kc_sort_radix(void *items, void *spare, size_t count, size_t size,
              uint64_t (*key_of)(const void *item), int digits, int digit_bits)
{
    size_t places[KC_RADIX_MOST_BUCKETS], radix = (size_t)1 << digit_bits;
    memset(places, 0, (size_t)digits * radix * sizeof *places);
    for (size_t i = 0; i < count; i++) {
        uint64_t key = key_of((char *)items + i * size);
        for (int digit = 0; digit < digits; digit++, key >>= digit_bits)
            places[(size_t)digit * radix + key % radix]++;
    }
    for (int digit = 0; digit < digits; digit++) {
        size_t *place = places + (size_t)digit * radix;
        char *from = items;
        for (size_t bucket = 0, before = 0; bucket < radix; bucket++) {
            before += place[bucket];
            place[bucket] = before - place[bucket];
        }
        for (const char *item = from; item < from + count * size; item += size)
            memcpy((char *)spare + place[(key_of(item) >> digit * digit_bits) % radix]++ * size,
                   item, size);
        items = spare;
        spare = from;
    }
    return items;
}

/* The key of a word that holds it in its upper half. */
static inline uint64_t kc_sort_upper_half(const void *word)
{
    return *(const uint64_t *)word >> 32;
}

#endif
