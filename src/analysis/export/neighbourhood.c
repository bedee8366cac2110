#include "analysis/export/neighbourhood.h"

#include <string.h>

enum { MOST_LISTED_EDGES = 1 << 20 };

static kc_status add_pair(kc_neighbourhood *found, kc_pair pair, kc_error *error)
{
    KC_CHECK(kc_memory_reserve(&found->pairs, &found->pair_capacity, found->pair_count + 1,
                               sizeof pair, error));
    if (found->pair_count == 0 ||
        memcmp(&found->pairs[found->pair_count - 1], &pair, sizeof pair) != 0)
        found->pairs[found->pair_count++] = pair;
    found->genes[pair.source] = found->genes[pair.target] = true;
    return KC_OK;
}

static kc_status list_pairs(kc_neighbourhood *found, kc_network_reader *reader,
                            const kc_edge_filter *filter, int32_t gene, kc_error *error)
{
    kc_status status;
    kc_edges own = {0};
    int32_t *sources = NULL;
    int64_t count = 0;
    KC_TRY(kc_network_reader_own_edges(reader, gene, &own, error));
    for (size_t i = 0; i < own.count; i++)
        if (filter->match == KC_MATCH_EITHER || filter->genes[own.items[i].target])
            KC_TRY(add_pair(found, (kc_pair){gene, own.items[i].target}, error));
    if (filter->match == KC_MATCH_EITHER)
        KC_TRY(kc_network_reader_sources(reader, gene, &sources, &count, error));
    for (int64_t i = 0; i < count; i++)
        if (!filter->genes[sources[i]]) /* else it is among that gene's own */
            KC_TRY(add_pair(found, (kc_pair){sources[i], gene}, error));
cleanup:
    kc_edges_free(&own);
    free(sources);
    return status;
}

static int compare_pairs(const void *left, const void *right)
{
    const kc_pair *a = left, *b = right;
    return a->source != b->source ? a->source - b->source : a->target - b->target;
}

kc_status kc_neighbourhood_find(kc_neighbourhood *found, kc_network_reader *reader,
                                const kc_edge_filter *filter, kc_error *error)
{
    int32_t genes = kc_network_reader_info(reader)->genes.count;
    bool either = filter->match == KC_MATCH_EITHER;
    int64_t edges = 0;
    *found = (kc_neighbourhood){0};
    KC_CHECK(KC_ALLOCATE(found->batches, kc_network_reader_batch_count(reader), error));
    KC_CHECK(KC_ALLOCATE(found->genes, genes, error));
    for (int32_t gene = 0; gene < genes; gene++)
        edges += filter->genes[gene] ? kc_network_reader_degree(reader, gene) : 0;
    bool lists = edges <= MOST_LISTED_EDGES;
    for (int32_t gene = 0; gene < genes; gene++) {
        found->genes[gene] |= filter->genes[gene] || (either && !lists);
        if (!filter->genes[gene])
            continue;
        KC_CHECK(kc_network_reader_mark_batches(reader, gene, either, found->batches, error));
        if (lists)
            KC_CHECK(list_pairs(found, reader, filter, gene, error));
    }
    if (found->pairs)
        qsort(found->pairs, found->pair_count, sizeof *found->pairs, compare_pairs);
    return KC_OK;
}

void kc_neighbourhood_free(kc_neighbourhood *neighbourhood)
{
    free(neighbourhood->batches);
    free(neighbourhood->genes);
    free(neighbourhood->pairs);
    *neighbourhood = (kc_neighbourhood){0};
}
