/* Sets of pairs, as sorted ranges that neither overlap nor touch. */
#ifndef KC_CORE_MODEL_RANGES_H
#define KC_CORE_MODEL_RANGES_H

#include "core/memory.h"
#include "core/model/pairs.h"

#include <stdbool.h>

/* A zeroed one is empty. */
typedef struct {
    kc_pair_range *items;
    size_t count, capacity;
    int64_t pairs;
} kc_ranges;

static inline int64_t kc_range_size(kc_pair_range range)
{
    return range.end - range.begin;
}

kc_status kc_ranges_add(kc_ranges *set, kc_pair_range range, kc_error *error) KC_MUST_USE;
kc_status kc_ranges_remove(kc_ranges *set, kc_pair_range range, kc_error *error) KC_MUST_USE;

/* Adds the pairs of `range` that `except` lacks. */
kc_status kc_ranges_add_except(kc_ranges *set, kc_pair_range range, const kc_ranges *except,
                               kc_error *error) KC_MUST_USE;

/* How many pairs of `range` are in the set. */
int64_t kc_ranges_overlap(const kc_ranges *set, kc_pair_range range);

/* Adds the pairs of chunk `part` of `parts` (0 of 0: all). Stored parts depend on this rule. */
kc_status kc_ranges_add_part(kc_ranges *set, int32_t genes, int32_t part, int32_t parts,
                             kc_error *error) KC_MUST_USE;

void kc_ranges_free(kc_ranges *set);

#endif
