#include "core/select/nearest.h"

#include <string.h>

enum { BATCH_EDGES = 1 << 14, MOST_INSERTED = 128 };

static size_t places_of(const kc_nearest *nearest)
{
    return (size_t)nearest->places.lists * (size_t)nearest->places.wanted;
}

size_t kc_nearest_bytes(kc_selection selection, int32_t genes)
{
    size_t places = places_of(&(kc_nearest){.places = kc_nearest_places(selection, genes)});
    /* A gene may be chosen by every other. */
    return (size_t)genes *
           (places * (sizeof(kc_partner) + sizeof(size_t)) + sizeof(size_t) + 2 * sizeof(kc_edge));
}

kc_status kc_nearest_create(kc_nearest *nearest, kc_selection selection, int32_t genes,
                            kc_error *error)
{
    *nearest = (kc_nearest){genes, .places = kc_nearest_places(selection, genes)};
    return KC_ALLOCATE(nearest->partners, (size_t)genes * places_of(nearest), error);
}

kc_status kc_nearest_fill(kc_nearest *nearest, kc_pair_range range, const kc_bytes *places,
                          kc_error *error)
{
    if (range.begin < 0 || range.begin > range.end || range.end > kc_pair_count(nearest->genes))
        return kc_fail(error, "a record holds impossible genes");
    size_t first = (size_t)kc_pair_set_gene_from(nearest->genes, range.begin),
           end = (size_t)kc_pair_set_gene_from(nearest->genes, range.end);
    if (places->length != (end - first) * kc_places_bytes(nearest->places))
        return kc_fail(error, "a record holds the wrong number of partners");
    if (first < end)
        memcpy(nearest->partners + first * places_of(nearest), places->data, places->length);
    return KC_OK;
}

kc_status kc_nearest_index(kc_nearest *nearest, kc_error *error)
{
    size_t places = places_of(nearest), *ends;
    const kc_partner *each = nearest->partners;
    KC_CHECK(KC_ALLOCATE(nearest->ends, nearest->genes + 1, error));
    ends = nearest->ends;
    for (int32_t gene = 0; gene < nearest->genes; gene++)
        for (const kc_partner *end = each + places; each < end; each++) {
            if (each->size != 0 &&
                ((uint32_t)each->gene >= (uint32_t)nearest->genes || each->gene == gene))
                return kc_fail(error, "a record holds impossible partners");
            if (each->size != 0 && each->gene > gene)
                ends[each->gene + 1]++;
        }
    for (int32_t gene = 0; gene < nearest->genes; gene++)
        ends[gene + 1] += ends[gene];
    KC_CHECK(KC_ALLOCATE(nearest->choosers, ends[nearest->genes] + 1, error));
    each = nearest->partners;
    for (int32_t gene = 0; gene < nearest->genes; gene++)
        for (const kc_partner *end = each + places; each < end; each++)
            if (each->size != 0 && each->gene > gene)
                nearest->choosers[ends[each->gene]++] = (size_t)(each - nearest->partners);
    return KC_OK;
}

typedef struct {
    int32_t target, place;
} choice;

static int compare_targets(const void *a, const void *b)
{
    return ((const choice *)a)->target - ((const choice *)b)->target;
}

/* The gene's own choices among earlier genes, in their order. */
static size_t sort_own(const kc_partner *own, size_t places, int32_t gene, choice *sorted)
{
    size_t count = 0;
    for (size_t place = 0; place < places; place++) {
        sorted[count] = (choice){own[place].gene, (int32_t)place};
        count += (own[place].size != 0) & (own[place].gene < gene);
    }
    if (count > MOST_INSERTED) {
        qsort(sorted, count, sizeof *sorted, compare_targets);
        return count;
    }
    for (size_t i = 1, at; i < count; i++) {
        choice moved = sorted[i];
        for (at = i; at > 0 && sorted[at - 1].target > moved.target; at--)
            sorted[at] = sorted[at - 1];
        sorted[at] = moved;
    }
    return count;
}

static kc_status add_row(kc_nearest *nearest, int32_t gene, kc_edges *edges, kc_error *error)
{
    size_t places = places_of(nearest);
    const kc_partner *own = nearest->partners + (size_t)gene * places;
    const size_t *other = nearest->choosers + (gene ? nearest->ends[gene - 1] : 0),
                 *end = nearest->choosers + nearest->ends[gene];
    size_t most = places + (size_t)(end - other);
    KC_CHECK(kc_bytes_reserve(&nearest->row, (places + 1) * sizeof(choice), error));
    KC_CHECK(kc_bytes_reserve(&nearest->ranks, most * sizeof(int32_t), error));
    KC_CHECK(kc_edges_reserve(edges, most, 0, error));
    choice *next = (choice *)nearest->row.data;
    int32_t *ranks = (int32_t *)nearest->ranks.data, wanted = nearest->places.wanted;
    next[sort_own(own, places, gene, next)].target = gene;
    while (next->target < gene || other < end) {
        int32_t chooser = other < end ? (int32_t)(*other / places) : gene,
                target = KC_MIN(chooser, next->target), rank = wanted;
        const kc_partner *found = own;
        if (chooser == target) {
            found = &nearest->partners[*other];
            rank = (int32_t)(*other++ - (size_t)chooser * places) % wanted;
        }
        if (next->target == target) {
            found = &own[next->place];
            rank = KC_MIN(rank, next->place % wanted);
            next++;
        }
        ranks[edges->count] = rank + 1;
        edges->items[edges->count++] = (kc_edge){.source = gene,
                                                 .target = target,
                                                 .r = found->r,
                                                 .margin = INFINITY,
                                                 .size = (uint16_t)found->size,
                                                 .cluster = 1,
                                                 .clusters = 1};
    }
    nearest->ranks.length = edges->count * sizeof *ranks;
    return KC_OK;
}

kc_status kc_nearest_next(kc_nearest *nearest, int32_t *source, kc_edges *edges,
                          const int32_t **ranks, kc_error *error)
{
    kc_edges_clear(edges);
    nearest->ranks.length = 0;
    for (; *source < nearest->genes && edges->count < BATCH_EDGES; ++*source)
        KC_CHECK(add_row(nearest, *source, edges, error));
    *ranks = (const int32_t *)nearest->ranks.data;
    return KC_OK;
}

void kc_nearest_free(kc_nearest *nearest)
{
    free(nearest->partners);
    free(nearest->choosers);
    free(nearest->ends);
    kc_bytes_free(&nearest->row);
    kc_bytes_free(&nearest->ranks);
    *nearest = (kc_nearest){0};
}
