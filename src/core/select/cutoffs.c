#include "core/select/cutoffs.h"

#include <math.h>
#include <string.h>

/* An edge's place in the ranking; lower is stronger. From the top: the complement of |r|'s bits,
 * the ranks by name of the earlier and the later gene, and the cluster. */
typedef unsigned __int128 rank_key;

#define ADMIT_ALL (~(rank_key)0)
enum { KEY_BITS = 112, DIGIT_BITS = 16, DIGITS = 1 << DIGIT_BITS };
enum { BATCH_MEMORY = 1 << 20, HEAP_MEMORY_CAP = 64 << 20 };

struct kc_cutoffs {
    int32_t *name_ranks;
    rank_key weakest;          /* for --top-n */
    rank_key *weakest_by_gene; /* for --top-k */
};

typedef void (*key_visitor)(void *context, const kc_edge *edge, rank_key key);

size_t kc_cutoffs_least_memory(kc_selection selection, int32_t genes)
{
    size_t fixed = BATCH_MEMORY + 2 * (size_t)genes * sizeof(int32_t);
    if (selection.top_k == 0)
        return fixed + DIGITS * (sizeof(int64_t) + 2 * sizeof(rank_key));
    size_t one_heap = KC_MIN((size_t)selection.top_k, (size_t)genes * KC_MAX_CLUSTERS);
    return fixed + (size_t)genes * (sizeof(rank_key) + 2 * sizeof(int64_t)) +
           KC_MAX(one_heap, DIGITS) * sizeof(rank_key);
}

static inline rank_key key_of(const kc_cutoffs *cutoffs, const kc_edge *edge)
{
    float strength = fabsf(edge->r);
    uint32_t bits;
    memcpy(&bits, &strength, sizeof bits);
    int32_t a = cutoffs->name_ranks[edge->source], b = cutoffs->name_ranks[edge->target];
    uint64_t names = (uint64_t)KC_MIN(a, b) << 32 | (uint64_t)KC_MAX(a, b);
    return (rank_key)(uint32_t)~bits << 80 | (rank_key)names << 16 | edge->cluster;
}

static inline kc_status visit_all(const kc_cutoffs *cutoffs, kc_edge_source source,
                                  key_visitor visit, void *context, kc_error *error)
{
    kc_status status = KC_OK;
    kc_edges edges = {0};
    for (int64_t batch = 0; batch < source.batches; batch++) {
        KC_TRY(source.read(source.context, batch, &edges, error));
        for (size_t i = 0; i < edges.count; i++)
            visit(context, &edges.items[i], key_of(cutoffs, &edges.items[i]));
    }
cleanup:
    kc_edges_free(&edges);
    return status;
}

/* Radix selection: each pass fixes one more digit of the wanted key. */
typedef struct {
    rank_key prefix;
    int open_bits; /* below the prefix */
    int64_t *counts;
    rank_key *gathered;
    size_t gathered_count;
} radix_search;

static void count_digit(void *context, const kc_edge *edge, rank_key key)
{
    radix_search *search = context;
    if (key >> search->open_bits == search->prefix)
        search->counts[(size_t)(key >> (search->open_bits - DIGIT_BITS)) % DIGITS]++;
    (void)edge;
}

static void gather(void *context, const kc_edge *edge, rank_key key)
{
    radix_search *search = context;
    if (key >> search->open_bits == search->prefix && search->gathered_count < DIGITS)
        search->gathered[search->gathered_count++] = key;
    (void)edge;
}

static int compare_keys(const void *left, const void *right)
{
    rank_key a = *(const rank_key *)left, b = *(const rank_key *)right;
    return (a > b) - (a < b);
}

static kc_status find_overall(kc_cutoffs *cutoffs, int64_t place, kc_edge_source source,
                              kc_error *error)
{
    kc_status status;
    radix_search search = {.open_bits = KEY_BITS};
    KC_TRY(KC_ALLOCATE(search.counts, DIGITS, error));
    KC_TRY(KC_ALLOCATE(search.gathered, DIGITS, error));
    for (int64_t candidates = INT64_MAX; candidates > DIGITS && search.open_bits > 0;) {
        memset(search.counts, 0, DIGITS * sizeof *search.counts);
        KC_TRY(visit_all(cutoffs, source, count_digit, &search, error));
        size_t digit = 0;
        for (; digit < DIGITS && place > search.counts[digit]; digit++)
            place -= search.counts[digit];
        if (digit == DIGITS) /* there are fewer than were asked for */
            goto cleanup;
        candidates = search.counts[digit];
        search.prefix = search.prefix << DIGIT_BITS | digit;
        search.open_bits -= DIGIT_BITS;
    }
    KC_TRY(visit_all(cutoffs, source, gather, &search, error));
    if (place > (int64_t)search.gathered_count)
        KC_TRY(kc_fail(error, "the edges changed while the strongest were being chosen"));
    qsort(search.gathered, search.gathered_count, sizeof(rank_key), compare_keys);
    cutoffs->weakest = search.gathered[place - 1];
cleanup:
    free(search.counts);
    free(search.gathered);
    return status;
}

/* For as many genes as fit at a time, a heap of the K strongest keys with the weakest on top. */
typedef struct {
    size_t top_k;
    int64_t *degrees;
    rank_key **heap_of; /* NULL for a gene that is not in this pass */
    rank_key *tops;     /* a copy of each heap's top, close together for the cache */
} gene_heaps;

static void count_degrees(void *context, const kc_edge *edge, rank_key key)
{
    gene_heaps *heaps = context;
    heaps->degrees[edge->source]++;
    heaps->degrees[edge->target]++;
    (void)key;
}

static void offer(const gene_heaps *heaps, int32_t gene, rank_key key)
{
    rank_key *heap = heaps->heap_of[gene];
    if (!heap || key >= heaps->tops[gene])
        return;
    size_t at = 0;
    for (size_t child = 1; child < heaps->top_k; at = child, child = 2 * at + 1) {
        child += child + 1 < heaps->top_k && heap[child + 1] > heap[child];
        if (heap[child] <= key)
            break;
        heap[at] = heap[child];
    }
    heap[at] = key;
    heaps->tops[gene] = heap[0];
}

static void offer_to_both(void *context, const kc_edge *edge, rank_key key)
{
    offer(context, edge->source, key);
    offer(context, edge->target, key);
}

static kc_status find_by_gene(kc_cutoffs *cutoffs, kc_selection selection, int32_t genes,
                              kc_edge_source source, size_t memory, kc_error *error)
{
    kc_status status;
    gene_heaps heaps = {.top_k = (size_t)selection.top_k};
    rank_key *pool = NULL;
    KC_TRY(KC_ALLOCATE(cutoffs->weakest_by_gene, genes, error));
    KC_TRY(KC_ALLOCATE(heaps.degrees, genes, error));
    KC_TRY(KC_ALLOCATE(heaps.heap_of, genes, error));
    heaps.tops = cutoffs->weakest_by_gene;
    KC_TRY(visit_all(cutoffs, source, count_degrees, &heaps, error));
    size_t waiting = 0;
    for (int32_t gene = 0; gene < genes; gene++) {
        heaps.tops[gene] = ADMIT_ALL;
        waiting += heaps.degrees[gene] >= selection.top_k;
    }
    size_t least = kc_cutoffs_least_memory(selection, genes);
    size_t spare = KC_MIN(memory > least ? memory - least : 0, HEAP_MEMORY_CAP);
    size_t at_once = KC_MIN(waiting, KC_MAX(1, (spare / sizeof *pool + DIGITS) / heaps.top_k));
    KC_TRY(KC_ALLOCATE(pool, at_once * heaps.top_k, error));
    for (int32_t gene = 0; waiting > 0;) {
        memset(pool, 0xff, at_once * heaps.top_k * sizeof *pool);
        memset(heaps.heap_of, 0, (size_t)genes * sizeof *heaps.heap_of);
        for (size_t used = 0; used < at_once && waiting > 0; gene++)
            if (heaps.degrees[gene] >= selection.top_k) {
                heaps.heap_of[gene] = pool + used++ * heaps.top_k;
                waiting--;
            }
        KC_TRY(visit_all(cutoffs, source, offer_to_both, &heaps, error));
    }
cleanup:
    free(pool);
    free(heaps.degrees);
    free(heaps.heap_of);
    return status;
}

kc_status kc_cutoffs_find(kc_cutoffs **found, kc_selection selection, const kc_names *genes,
                          kc_edge_source source, size_t memory, kc_error *error)
{
    kc_status status;
    kc_cutoffs *cutoffs;
    int32_t *by_name = NULL;
    *found = NULL;
    KC_CHECK(KC_ALLOCATE(cutoffs, 1, error));
    cutoffs->weakest = ADMIT_ALL;
    KC_TRY(kc_names_sort(genes, &by_name, error));
    KC_TRY(KC_ALLOCATE(cutoffs->name_ranks, genes->count, error));
    for (int32_t rank = 0; rank < genes->count; rank++)
        cutoffs->name_ranks[by_name[rank]] = rank;
    if (selection.top_k > 0)
        KC_TRY(find_by_gene(cutoffs, selection, genes->count, source, memory, error));
    else if (selection.top_n > 0)
        KC_TRY(find_overall(cutoffs, selection.top_n, source, error));
    *found = cutoffs;
cleanup:
    free(by_name);
    if (status != KC_OK)
        kc_cutoffs_free(cutoffs);
    return status;
}

bool kc_cutoffs_admit(const kc_cutoffs *cutoffs, const kc_edge *edge)
{
    rank_key key = key_of(cutoffs, edge);
    const rank_key *by_gene = cutoffs->weakest_by_gene;
    return by_gene ? key <= by_gene[edge->source] || key <= by_gene[edge->target]
                   : key <= cutoffs->weakest;
}

void kc_cutoffs_free(kc_cutoffs *cutoffs)
{
    if (!cutoffs)
        return;
    free(cutoffs->name_ranks);
    free(cutoffs->weakest_by_gene);
    free(cutoffs);
}
