#include "core/select/top_filter.h"

#include "core/model/ranges.h"
#include "core/select/keep.h"

#include <pthread.h>
#include <stdatomic.h>

/* There is one list of strengths for --top-n, and one for each gene for --top-k. A short list is
 * a heap. A long one is a histogram, whose bins are a power of two so that their bounds are exact.
 */
enum { OVERALL_BINS = 1 << 16, GENE_BINS = 128, LONGEST_HEAP = 256 };

struct kc_top_filter {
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

static kc_top_filter plan(kc_selection selection, int32_t genes)
{
    bool by_gene = selection.top_k > 0;
    return (kc_top_filter){.by_gene = by_gene,
                           .lists = by_gene ? (size_t)genes : 1,
                           .wanted = by_gene ? selection.top_k : selection.top_n,
                           .bins = by_gene ? GENE_BINS : OVERALL_BINS};
}

size_t kc_top_filter_memory(kc_selection selection, int32_t genes)
{
    kc_top_filter top_filter = plan(selection, genes);
    return top_filter.wanted <= LONGEST_HEAP ? heap_bytes(top_filter.lists, top_filter.wanted)
                                             : histogram_bytes(top_filter.lists, top_filter.bins);
}

kc_status kc_top_filter_create(kc_top_filter **created, kc_selection selection, int32_t genes,
                               size_t memory, kc_error *error)
{
    kc_status status = KC_OK;
    kc_top_filter *top_filter;
    *created = NULL;
    KC_CHECK(KC_ALLOCATE(top_filter, 1, error));
    *top_filter = plan(selection, genes);
    pthread_mutex_init(&top_filter->lock, NULL);
    bool use_heaps = top_filter->wanted <= LONGEST_HEAP &&
                     heap_bytes(top_filter->lists, top_filter->wanted) <= memory;
    while (top_filter->bins > 1 && histogram_bytes(top_filter->lists, top_filter->bins) > memory)
        top_filter->bins /= 2;
    if (top_filter->wanted > 0 && (use_heaps || top_filter->bins > 1)) {
        KC_TRY(KC_ALLOCATE(top_filter->floors, top_filter->lists, error));
        KC_TRY(use_heaps ? KC_ALLOCATE(top_filter->heaps,
                                       top_filter->lists * (size_t)top_filter->wanted, error)
                         : KC_ALLOCATE(top_filter->histograms,
                                       top_filter->lists * (top_filter->bins + 1), error));
    }
    *created = top_filter;
cleanup:
    if (status != KC_OK)
        kc_top_filter_free(top_filter);
    return status;
}

static float floor_of(const kc_top_filter *top_filter, size_t list)
{
    return atomic_load_explicit(&top_filter->floors[list], memory_order_relaxed);
}

/* Both return the list's new floor. */
static float add_to_heap(const kc_top_filter *top_filter, size_t list, float strength)
{
    size_t length = (size_t)top_filter->wanted, at = 0;
    float *heap = top_filter->heaps + list * length;
    for (size_t child = 1; child < length; at = child, child = 2 * at + 1) {
        child += child + 1 < length && heap[child + 1] < heap[child];
        if (heap[child] >= strength)
            break;
        heap[at] = heap[child];
    }
    heap[at] = strength;
    return heap[0];
}

static float add_to_histogram(const kc_top_filter *top_filter, size_t list, float strength)
{
    int64_t *total = top_filter->histograms + list * (top_filter->bins + 1), *counts = total + 1;
    float scale = (float)top_filter->bins;
    size_t lowest = (size_t)(floor_of(top_filter, list) * scale);
    counts[KC_MIN((size_t)(strength * scale), top_filter->bins - 1)]++;
    for (++*total; *total - counts[lowest] >= top_filter->wanted; lowest++)
        *total -= counts[lowest];
    return (float)lowest / scale;
}

static void count_in(kc_top_filter *top_filter, size_t list, float strength)
{
    if (strength >= floor_of(top_filter, list))
        atomic_store_explicit(&top_filter->floors[list],
                              top_filter->heaps ? add_to_heap(top_filter, list, strength)
                                                : add_to_histogram(top_filter, list, strength),
                              memory_order_relaxed);
}

/* Counts the edges that lie in `fresh`. */
static void count_edges(kc_top_filter *top_filter, const kc_ranges *fresh, const kc_edges *edges)
{
    size_t next = 0;
    for (size_t i = 0; i < edges->count; i++) {
        const kc_edge *edge = &edges->items[i];
        int64_t pair = kc_pair_number(edge->source, edge->target);
        while (next < fresh->count && fresh->items[next].end <= pair)
            next++;
        if (next == fresh->count || pair < fresh->items[next].begin)
            continue;
        count_in(top_filter, top_filter->by_gene ? (size_t)edge->source : 0, fabsf(edge->r));
        if (top_filter->by_gene)
            count_in(top_filter, (size_t)edge->target, fabsf(edge->r));
    }
}

bool kc_top_filter_is_hopeless(kc_top_filter *top_filter, const kc_edge *edge)
{
    if (!top_filter->floors)
        return false;
    float strength = fabsf(edge->r);
    return top_filter->by_gene ? strength < floor_of(top_filter, (size_t)edge->source) &&
                                     strength < floor_of(top_filter, (size_t)edge->target)
                               : strength < floor_of(top_filter, 0);
}

static bool has_hope(void *top_filter, const kc_edge *edge, const uint8_t *labels)
{
    (void)labels;
    return !kc_top_filter_is_hopeless(top_filter, edge);
}

kc_status kc_top_filter_pass(kc_top_filter *top_filter, kc_pair_range range, kc_edges *edges,
                             kc_error *error)
{
    if (!top_filter->floors)
        return KC_OK;
    /* Most edges go here, before the lock. */
    kc_edges_keep(edges, has_hope, top_filter);
    pthread_mutex_lock(&top_filter->lock);
    kc_ranges fresh = {0};
    kc_status status = kc_ranges_add_except(&fresh, range, &top_filter->counted, error);
    if (status == KC_OK)
        status = kc_ranges_add(&top_filter->counted, range, error);
    if (status == KC_OK)
        count_edges(top_filter, &fresh, edges);
    kc_ranges_free(&fresh);
    pthread_mutex_unlock(&top_filter->lock);
    kc_edges_keep(edges, has_hope, top_filter);
    return status;
}

float kc_top_filter_floor(kc_top_filter *top_filter)
{
    float lowest = top_filter->floors ? 1 : 0;
    for (size_t list = 0; lowest > 0 && list < top_filter->lists; list++)
        lowest = fminf(lowest, floor_of(top_filter, list));
    return lowest;
}

void kc_top_filter_free(kc_top_filter *top_filter)
{
    if (!top_filter)
        return;
    pthread_mutex_destroy(&top_filter->lock);
    free((void *)top_filter->floors);
    free(top_filter->heaps);
    free(top_filter->histograms);
    kc_ranges_free(&top_filter->counted);
    free(top_filter);
}
