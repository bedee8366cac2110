#include "select/sieve.h"

#include "model/ranges.h"
#include "select/keep.h"

#include <pthread.h>
#include <stdatomic.h>

/* There is one list of strengths for --top-n, and one for each gene for --top-k. A short list is
 * a heap. A long one is a histogram, whose bins are a power of two so that their bounds are exact.
 */
enum { OVERALL_BINS = 1 << 16, GENE_BINS = 128, LONGEST_HEAP = 256 };

struct kc_sieve {
    bool by_gene;
    size_t lists;
    int64_t wanted;
    _Atomic float *floors; /* each list has `wanted` edges at least this strong; NULL: shed none */

    pthread_mutex_t lock; /* for all below */
    float *heaps;
    size_t bins;
    int64_t *histograms; /* for each list: the edges from its floor up, then the bins */
    kc_ranges counted;   /* so that no edge is counted twice */
};

static size_t heap_bytes(size_t lists, int64_t wanted)
{
    return lists * ((size_t)wanted + 1) * sizeof(float);
}

static size_t histogram_bytes(size_t lists, size_t bins)
{
    return lists * ((bins + 1) * sizeof(int64_t) + sizeof(float));
}

static kc_sieve plan(kc_selection selection, int32_t genes)
{
    bool by_gene = selection.top_k > 0;
    return (kc_sieve){.by_gene = by_gene,
                      .lists = by_gene ? (size_t)genes : 1,
                      .wanted = by_gene ? selection.top_k : selection.top_n,
                      .bins = by_gene ? GENE_BINS : OVERALL_BINS};
}

size_t kc_sieve_memory(kc_selection selection, int32_t genes)
{
    kc_sieve sieve = plan(selection, genes);
    return sieve.wanted <= LONGEST_HEAP ? heap_bytes(sieve.lists, sieve.wanted)
                                        : histogram_bytes(sieve.lists, sieve.bins);
}

kc_status kc_sieve_create(kc_sieve **created, kc_selection selection, int32_t genes, size_t memory,
                          kc_error *error)
{
    kc_status status = KC_OK;
    kc_sieve *sieve;
    *created = NULL;
    KC_CHECK(KC_ALLOCATE(sieve, 1, error));
    *sieve = plan(selection, genes);
    pthread_mutex_init(&sieve->lock, NULL);
    bool use_heaps =
        sieve->wanted <= LONGEST_HEAP && heap_bytes(sieve->lists, sieve->wanted) <= memory;
    while (sieve->bins > 1 && histogram_bytes(sieve->lists, sieve->bins) > memory)
        sieve->bins /= 2;
    if (sieve->wanted > 0 && (use_heaps || sieve->bins > 1)) {
        KC_TRY(KC_ALLOCATE(sieve->floors, sieve->lists, error));
        KC_TRY(use_heaps ? KC_ALLOCATE(sieve->heaps, sieve->lists * (size_t)sieve->wanted, error)
                         : KC_ALLOCATE(sieve->histograms, sieve->lists * (sieve->bins + 1), error));
    }
    *created = sieve;
cleanup:
    if (status != KC_OK)
        kc_sieve_free(sieve);
    return status;
}

static float floor_of(const kc_sieve *sieve, size_t list)
{
    return atomic_load_explicit(&sieve->floors[list], memory_order_relaxed);
}

/* Both return the list's new floor. */
static float add_to_heap(const kc_sieve *sieve, size_t list, float strength)
{
    size_t length = (size_t)sieve->wanted, at = 0;
    float *heap = sieve->heaps + list * length;
    for (size_t child = 1; child < length; at = child, child = 2 * at + 1) {
        child += child + 1 < length && heap[child + 1] < heap[child];
        if (heap[child] >= strength)
            break;
        heap[at] = heap[child];
    }
    heap[at] = strength;
    return heap[0];
}

static float add_to_histogram(const kc_sieve *sieve, size_t list, float strength)
{
    int64_t *total = sieve->histograms + list * (sieve->bins + 1), *counts = total + 1;
    float scale = (float)sieve->bins;
    size_t lowest = (size_t)(floor_of(sieve, list) * scale);
    counts[KC_MIN((size_t)(strength * scale), sieve->bins - 1)]++;
    for (++*total; *total - counts[lowest] >= sieve->wanted; lowest++)
        *total -= counts[lowest];
    return (float)lowest / scale;
}

static void count_in(kc_sieve *sieve, size_t list, float strength)
{
    if (strength >= floor_of(sieve, list))
        atomic_store_explicit(&sieve->floors[list],
                              sieve->heaps ? add_to_heap(sieve, list, strength)
                                           : add_to_histogram(sieve, list, strength),
                              memory_order_relaxed);
}

/* Counts the edges that lie in `fresh`. */
static void count_edges(kc_sieve *sieve, const kc_ranges *fresh, const kc_edges *edges)
{
    size_t next = 0;
    for (size_t i = 0; i < edges->count; i++) {
        const kc_edge *edge = &edges->items[i];
        int64_t pair = kc_pair_number(edge->source, edge->target);
        while (next < fresh->count && fresh->items[next].end <= pair)
            next++;
        if (next == fresh->count || pair < fresh->items[next].begin)
            continue;
        count_in(sieve, sieve->by_gene ? (size_t)edge->source : 0, fabsf(edge->r));
        if (sieve->by_gene)
            count_in(sieve, (size_t)edge->target, fabsf(edge->r));
    }
}

bool kc_sieve_is_hopeless(kc_sieve *sieve, const kc_edge *edge)
{
    if (!sieve->floors)
        return false;
    float strength = fabsf(edge->r);
    return sieve->by_gene ? strength < floor_of(sieve, (size_t)edge->source) &&
                                strength < floor_of(sieve, (size_t)edge->target)
                          : strength < floor_of(sieve, 0);
}

static bool has_hope(void *sieve, const kc_edge *edge, const uint8_t *labels)
{
    (void)labels;
    return !kc_sieve_is_hopeless(sieve, edge);
}

kc_status kc_sieve_pass(kc_sieve *sieve, kc_pair_range range, kc_edges *edges, kc_error *error)
{
    if (!sieve->floors)
        return KC_OK;
    /* Most edges go here, before the lock. */
    kc_edges_keep(edges, has_hope, sieve);
    pthread_mutex_lock(&sieve->lock);
    kc_ranges fresh = {0};
    kc_status status = kc_ranges_add_except(&fresh, range, &sieve->counted, error);
    if (status == KC_OK)
        status = kc_ranges_add(&sieve->counted, range, error);
    if (status == KC_OK)
        count_edges(sieve, &fresh, edges);
    kc_ranges_free(&fresh);
    pthread_mutex_unlock(&sieve->lock);
    kc_edges_keep(edges, has_hope, sieve);
    return status;
}

float kc_sieve_floor(kc_sieve *sieve)
{
    float lowest = sieve->floors ? 1 : 0;
    for (size_t list = 0; lowest > 0 && list < sieve->lists; list++)
        lowest = fminf(lowest, floor_of(sieve, list));
    return lowest;
}

void kc_sieve_free(kc_sieve *sieve)
{
    if (!sieve)
        return;
    pthread_mutex_destroy(&sieve->lock);
    free((void *)sieve->floors);
    free(sieve->heaps);
    free(sieve->histograms);
    kc_ranges_free(&sieve->counted);
    free(sieve);
}
