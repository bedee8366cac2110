#include "core/model/ranges.h"

#include <string.h>

enum { MOST_STRIPES = 32, LEAST_STRIPE_PAIRS = 4096 };

static size_t first_ending_after(const kc_ranges *set, int64_t pair)
{
    size_t low = 0, high = set->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (set->items[middle].end <= pair)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Puts `count` ranges in place of items `first` to `last` - 1. */
static kc_status replace(kc_ranges *set, size_t first, size_t last, const kc_pair_range *ranges,
                         size_t count, kc_error *error)
{
    KC_CHECK(
        kc_memory_reserve(&set->items, &set->capacity, set->count + 1, sizeof *set->items, error));
    for (size_t i = first; i < last; i++)
        set->pairs -= kc_range_size(set->items[i]);
    if (first + count != last)
        memmove(set->items + first + count, set->items + last,
                (set->count - last) * sizeof *set->items);
    for (size_t i = 0; i < count; i++) {
        set->items[first + i] = ranges[i];
        set->pairs += kc_range_size(ranges[i]);
    }
    set->count = set->count + count - (last - first);
    return KC_OK;
}

kc_status kc_ranges_add(kc_ranges *set, kc_pair_range range, kc_error *error)
{
    if (range.begin >= range.end)
        return KC_OK;
    size_t first = first_ending_after(set, range.begin - 1), last = first;
    for (; last < set->count && set->items[last].begin <= range.end; last++) {
        range.begin = KC_MIN(range.begin, set->items[last].begin);
        range.end = KC_MAX(range.end, set->items[last].end);
    }
    return replace(set, first, last, &range, 1, error);
}

kc_status kc_ranges_remove(kc_ranges *set, kc_pair_range range, kc_error *error)
{
    size_t first = first_ending_after(set, range.begin), last = first, count = 0;
    while (last < set->count && set->items[last].begin < range.end)
        last++;
    if (first == last || range.begin >= range.end)
        return KC_OK;
    kc_pair_range rest[2];
    if (set->items[first].begin < range.begin)
        rest[count++] = (kc_pair_range){set->items[first].begin, range.begin};
    if (set->items[last - 1].end > range.end)
        rest[count++] = (kc_pair_range){range.end, set->items[last - 1].end};
    return replace(set, first, last, rest, count, error);
}

kc_status kc_ranges_add_except(kc_ranges *set, kc_pair_range range, const kc_ranges *except,
                               kc_error *error)
{
    for (size_t i = first_ending_after(except, range.begin);
         i < except->count && except->items[i].begin < range.end; i++) {
        KC_CHECK(kc_ranges_add(set, (kc_pair_range){range.begin, except->items[i].begin}, error));
        range.begin = except->items[i].end;
    }
    return kc_ranges_add(set, range, error);
}

int64_t kc_ranges_overlap(const kc_ranges *set, kc_pair_range range)
{
    int64_t pairs = 0;
    for (size_t i = first_ending_after(set, range.begin);
         i < set->count && set->items[i].begin < range.end; i++)
        pairs += KC_MIN(set->items[i].end, range.end) - KC_MAX(set->items[i].begin, range.begin);
    return pairs;
}

static int64_t stripe_begin(int64_t pairs, int64_t stripes, int64_t stripe)
{
    return pairs / stripes * stripe + KC_MIN(stripe, pairs % stripes);
}

/* Matrices are often sorted by expression, which makes cost follow position. So a part is stripes
 * from all over, dealt to and fro so that a steady trend cancels. */
kc_status kc_ranges_add_part(kc_ranges *set, int32_t genes, int32_t part, int32_t parts,
                             kc_error *error)
{
    int64_t pairs = kc_pair_count(genes), hands = KC_MAX(parts, 1);
    int64_t rounds = KC_MAX(1, KC_MIN(MOST_STRIPES, pairs / hands / LEAST_STRIPE_PAIRS));
    for (int64_t round = 0; round < rounds; round++) {
        int64_t stripe = round * hands + (round % 2 ? hands - 1 - part : part);
        kc_pair_range range = {stripe_begin(pairs, rounds * hands, stripe),
                               stripe_begin(pairs, rounds * hands, stripe + 1)};
        KC_CHECK(kc_ranges_add(set, range, error));
    }
    return KC_OK;
}

void kc_ranges_free(kc_ranges *set)
{
    free(set->items);
    *set = (kc_ranges){0};
}
