#include "io/network/spool.h"

#include "core/scratch.h"
#include "core/select/cutoffs.h"
#include "core/select/keep.h"
#include "core/select/top_filter.h"

enum { BATCH_BYTES = 512 << 10 };

struct kc_spool {
    kc_selection selection;
    const kc_names *genes;
    size_t memory, batch_rows;
    kc_top_filter *top_filter;
    kc_cutoffs *cutoffs;
    kc_scratch items, labels;
    int64_t batches_read, label_bytes_read;
    kc_edges batch;
};

size_t kc_spool_least_memory(kc_selection selection, int32_t genes)
{
    return 2 * KC_SCRATCH_MEMORY + 2 * BATCH_BYTES + kc_cutoffs_least_memory(selection, genes);
}

kc_status kc_spool_create(kc_spool **created, kc_selection selection, const kc_matrix *matrix,
                          const kc_output *output, size_t memory, kc_error *error)
{
    kc_spool *spool;
    *created = NULL;
    KC_CHECK(KC_ALLOCATE(spool, 1, error));
    /* The filter is gone before the cut-offs are sought, so each may have all of the memory. */
    *spool = (kc_spool){.selection = selection,
                        .genes = &matrix->genes,
                        .memory = memory + kc_cutoffs_least_memory(selection, matrix->genes.count),
                        .items.output = output,
                        .labels.output = output,
                        .batch = kc_edges_empty(matrix->samples.count)};
    spool->batch_rows = BATCH_BYTES / (sizeof(kc_edge) + spool->batch.label_bytes);
    if (kc_top_filter_create(&spool->top_filter, selection, matrix->genes.count, spool->memory,
                             error) != KC_OK) {
        free(spool);
        return KC_FAILED;
    }
    *created = spool;
    return KC_OK;
}

/* A pair that is cut between two batches is counted once, in part; the filter only sheds less. */
static kc_status store_batch(kc_spool *spool, kc_error *error)
{
    kc_edges *batch = &spool->batch;
    const kc_edge *last = &batch->items[batch->count - 1];
    kc_pair_range range = {0, kc_pair_number(last->source, last->target) + 1};
    KC_CHECK(kc_top_filter_pass(spool->top_filter, range, batch, error));
    KC_CHECK(kc_scratch_append(&spool->items, batch->items, batch->count * sizeof(kc_edge), error));
    KC_CHECK(kc_scratch_append(&spool->labels, batch->labels.data, batch->labels.length, error));
    kc_edges_clear(batch);
    return KC_OK;
}

kc_status kc_spool_add(kc_spool *spool, const kc_edges *edges, kc_error *error)
{
    size_t offset = 0;
    for (size_t i = 0; i < edges->count; i++) {
        const kc_edge *edge = &edges->items[i];
        const uint8_t *labels = kc_edges_next_labels(edges, edge, &offset);
        if (kc_top_filter_is_hopeless(spool->top_filter, edge))
            continue;
        KC_CHECK(kc_edges_add(&spool->batch, edge, labels, error));
        if (spool->batch.count == spool->batch_rows)
            KC_CHECK(store_batch(spool, error));
    }
    return KC_OK;
}

static int64_t batch_count(const kc_spool *spool)
{
    return KC_DIVIDE_UP(spool->items.length, (int64_t)(spool->batch_rows * sizeof(kc_edge)));
}

static kc_status read_items(void *context, int64_t number, kc_edges *edges, kc_error *error)
{
    const kc_spool *spool = context;
    int64_t whole = (int64_t)(spool->batch_rows * sizeof(kc_edge));
    size_t bytes = (size_t)KC_MIN(whole, spool->items.length - number * whole);
    kc_edges_clear(edges);
    KC_CHECK(kc_edges_reserve(edges, spool->batch_rows, 0, error));
    edges->count = bytes / sizeof(kc_edge);
    return kc_scratch_read(&spool->items, number * whole, edges->items, bytes, error);
}

static bool is_selected(void *cutoffs, const kc_edge *edge, const uint8_t *labels)
{
    (void)labels;
    return kc_cutoffs_admit(cutoffs, edge);
}

kc_status kc_spool_next(kc_spool *spool, const kc_edges **edges, kc_error *error)
{
    kc_edges *batch = &spool->batch;
    *edges = NULL;
    if (!spool->cutoffs) {
        if (batch->count > 0)
            KC_CHECK(store_batch(spool, error));
        kc_top_filter_free(spool->top_filter);
        spool->top_filter = NULL;
        kc_edge_source source = {batch_count(spool), read_items, spool};
        KC_CHECK(kc_cutoffs_find(&spool->cutoffs, spool->selection, spool->genes, source,
                                 spool->memory, error));
    }
    if (spool->batches_read == batch_count(spool))
        return KC_OK;
    KC_CHECK(read_items(spool, spool->batches_read++, batch, error));
    KC_CHECK(kc_edges_reserve(batch, 0, batch->count, error));
    for (size_t i = 0; i < batch->count; i++)
        batch->labels.length += kc_edge_has_labels(&batch->items[i]) ? batch->label_bytes : 0;
    KC_CHECK(kc_scratch_read(&spool->labels, spool->label_bytes_read, batch->labels.data,
                             batch->labels.length, error));
    spool->label_bytes_read += (int64_t)batch->labels.length;
    kc_edges_keep(batch, is_selected, spool->cutoffs);
    *edges = batch;
    return KC_OK;
}

void kc_spool_free(kc_spool *spool)
{
    if (!spool)
        return;
    kc_top_filter_free(spool->top_filter);
    kc_cutoffs_free(spool->cutoffs);
    kc_scratch_free(&spool->items);
    kc_scratch_free(&spool->labels);
    kc_edges_free(&spool->batch);
    free(spool);
}
