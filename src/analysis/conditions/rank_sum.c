#include "analysis/conditions/rank_sum.h"

#include "core/stats/sort.h"

#include <math.h>
#include <string.h>

static double key_of(const kc_rank_entry *entry, int criterion)
{
    return isnan(entry->keys[criterion]) ? INFINITY : entry->keys[criterion];
}

static size_t count_below(const double *sorted, size_t count, double value)
{
    size_t low = 0;
    for (; count > 1; count -= count / 2)
        low += sorted[low + count / 2] <= value ? count / 2 : 0;
    return low;
}

static kc_status add_dense_ranks(kc_rank_entry *entries, size_t count, int criterion, double weight,
                                 double *sorted, kc_error *error)
{
    size_t distinct = 1;
    for (size_t i = 0; i < count; i++)
        sorted[i] = key_of(&entries[i], criterion);
    KC_CHECK(kc_sort_doubles(sorted, count, error));
    for (size_t i = 1; i < count; i++)
        if (sorted[i] != sorted[distinct - 1])
            sorted[distinct++] = sorted[i];
    for (size_t i = 0; i < count; i++)
        entries[i].rank +=
            weight * (double)(1 + count_below(sorted, distinct, key_of(&entries[i], criterion)));
    return KC_OK;
}

static void name_genes(const kc_rank_entry *entry, const kc_names *genes, const char *names[2])
{
    const char *source = kc_names_get(genes, entry->edge.source);
    const char *target = kc_names_get(genes, entry->edge.target);
    bool is_in_order = strcmp(source, target) < 0;
    names[0] = is_in_order ? source : target;
    names[1] = is_in_order ? target : source;
}

static int compare_entries(const void *left, const void *right, void *genes)
{
    const kc_rank_entry *a = left, *b = right;
    const char *names_a[2], *names_b[2];
    if (a->rank != b->rank)
        return a->rank < b->rank ? -1 : 1;
    name_genes(a, genes, names_a);
    name_genes(b, genes, names_b);
    int order = strcmp(names_a[0], names_b[0]);
    order = order ? order : strcmp(names_a[1], names_b[1]);
    order = order ? order : a->edge.cluster - b->edge.cluster;
    return order ? order : a->test - b->test;
}

/* Leaves the `top_n` lowest sums, and any that tie with the last. */
static kc_status cut_roughly(kc_rank_entry *entries, size_t *count, size_t top_n, double *sorted,
                             kc_error *error)
{
    size_t kept = 0;
    for (size_t i = 0; i < *count; i++)
        sorted[i] = entries[i].rank;
    KC_CHECK(kc_sort_doubles(sorted, *count, error));
    for (size_t i = 0; i < *count; i++)
        if (entries[i].rank <= sorted[top_n - 1])
            entries[kept++] = entries[i];
    *count = kept;
    return KC_OK;
}

kc_status kc_rank_sums_settle(kc_rank_entries *entries, size_t first, const double *weights,
                              int64_t top_n, const kc_names *genes, kc_error *error)
{
    kc_status status;
    size_t count = entries->count - first, wanted = KC_MIN(count, (size_t)top_n);
    double *sorted;
    if (count == 0)
        return KC_OK;
    kc_rank_entry *items = entries->items + first;
    KC_CHECK(KC_ALLOCATE(sorted, count, error));
    for (int criterion = 0; criterion < KC_RANK_CRITERIA; criterion++)
        KC_TRY(add_dense_ranks(items, count, criterion, weights[criterion], sorted, error));
    KC_TRY(cut_roughly(items, &count, wanted, sorted, error));
    qsort_r(items, count, sizeof *items, compare_entries, (void *)genes);
    double sum = NAN, rank = 0;
    for (size_t i = 0; i < wanted; i++) {
        rank += items[i].rank != sum;
        sum = items[i].rank;
        items[i].rank = rank;
    }
    entries->count = first + wanted;
cleanup:
    free(sorted);
    return status;
}
