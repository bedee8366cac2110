#include "analysis/edge_pass/scan.h"

#include "core/allowance.h"
#include "core/ordered.h"
#include "io/network/chunk.h"

#include <math.h>
#include <string.h>

/* What a thread takes for any batch, and for each column that it reads: a chunk, and its copy. */
enum { BATCH_BYTES = 6 << 20, COLUMN_BYTES = 2 * KC_CHUNK_BYTES };

typedef struct {
    const kc_pass_input *input;
    int threads;
    const kc_edge_pass *pass;
    kc_pass_batch *batches;
} shared_scan;

static kc_status make_room(kc_pass_batch *batch, const kc_edge_pass *pass, kc_error *error)
{
    size_t count = batch->edges.count + 1;
    KC_CHECK(kc_memory_reserve((void *)&batch->labels, &batch->label_capacity, count,
                               sizeof(const uint8_t *), error));
    KC_CHECK(kc_memory_reserve(&batch->keep, &batch->keep_capacity, count, sizeof(bool), error));
    KC_CHECK(kc_memory_reserve(&batch->read, &batch->read_capacity,
                               count * (size_t)pass->read_count + 1, sizeof(double), error));
    return kc_memory_reserve(&batch->values, &batch->value_capacity,
                             count * (size_t)pass->value_count + 1, sizeof(double), error);
}

static void list_edges(kc_pass_batch *batch)
{
    kc_edges edges = batch->edges;
    memset((void *)batch->labels, 0, edges.count * sizeof *batch->labels);
    for (size_t i = 0, offset = 0; edges.labels.length > 0 && i < edges.count; i++)
        batch->labels[i] = kc_edges_next_labels(&edges, &edges.items[i], &offset);
    memset(batch->keep, true, edges.count);
}

/* The marks are hard to predict, so the edges and their values move without a branch. */
void kc_pass_drop_unkept(kc_pass_batch *batch, const kc_edge_pass *pass)
{
    kc_edges *edges = &batch->edges;
    size_t count = edges->count, kept = 0;
    if (!memchr(batch->keep, false, count))
        return;
    for (size_t i = 0; i < count; kept += batch->keep[i++])
        edges->items[kept] = edges->items[i];
    edges->count = kept;
    bool has_labels = edges->labels.length > 0;
    edges->labels.length = 0;
    for (size_t i = 0; has_labels && i < count; i++)
        if (batch->labels[i] && batch->keep[i]) {
            memmove(edges->labels.data + edges->labels.length, batch->labels[i],
                    edges->label_bytes);
            edges->labels.length += edges->label_bytes;
        }
    for (size_t column = 0; column < (size_t)pass->read_count; column++) {
        double *to = batch->read + column * kept;
        for (size_t i = 0; pass->reads[column] >= 0 && i < count; to += batch->keep[i++])
            *to = batch->read[column * count + i];
    }
    list_edges(batch);
}

kc_status kc_pass_load_batch(kc_pass_batch *batch, const kc_edge_pass *pass, kc_error *error)
{
    const kc_pass_source *source = pass->source;
    KC_CHECK(source ? source->read(source->context, batch, error)
                    : kc_network_reader_batch(batch->reader, batch->number, &batch->edges,
                                              &batch->first_row, error));
    KC_CHECK(make_room(batch, pass, error));
    list_edges(batch);
    size_t count = batch->edges.count;
    for (size_t i = 0; i < count * (size_t)pass->value_count; i++)
        batch->values[i] = NAN;
    for (int32_t i = 0; i < pass->read_count; i++)
        if (pass->reads[i] >= 0)
            KC_CHECK(kc_network_reader_extra(batch->reader, pass->reads[i], batch->first_row,
                                             batch->first_row + (int64_t)count,
                                             batch->read + (size_t)i * count, error));
    if (source) {
        KC_CHECK(source->filter(source->context, batch, error));
        kc_pass_drop_unkept(batch, pass);
    }
    return KC_OK;
}

void kc_pass_free_batch(kc_pass_batch *batch)
{
    kc_edges_free(&batch->edges);
    free((void *)batch->labels);
    free(batch->read);
    free(batch->keep);
    free(batch->values);
}

static kc_status visit_batch(void *context, int64_t number, int thread, kc_error *error)
{
    const shared_scan *scan = context;
    int place = scan->pass->in_order ? (int)(number % scan->threads) : thread;
    kc_pass_batch *batch = &scan->batches[place];
    batch->number = number;
    batch->thread = place;
    if (!batch->reader)
        KC_CHECK(kc_network_reader_clone(&batch->reader, scan->input->reader, error));
    KC_CHECK(kc_pass_load_batch(batch, scan->pass, error));
    return scan->pass->visit ? scan->pass->visit(scan->pass->context, batch, error) : KC_OK;
}

static kc_status finish_batch(void *context, int64_t number, kc_error *error)
{
    const shared_scan *scan = context;
    kc_pass_batch *batch = &scan->batches[number % scan->threads];
    return scan->pass->in_order(scan->pass->context, batch, error);
}

kc_status kc_pass_scan(kc_pass_input *input, const kc_edge_pass *pass, kc_error *error)
{
    shared_scan scan = {input, input->threads, .pass = pass};
    KC_CHECK(kc_allowance_fit_threads(
        &scan.threads, BATCH_BYTES + (size_t)pass->read_count * COLUMN_BYTES, error));
    int64_t count =
        pass->source ? pass->source->batches : kc_network_reader_batch_count(input->reader);
    kc_ordered_plan plan = {&scan, visit_batch, finish_batch, scan.threads, scan.threads};
    KC_CHECK(KC_ALLOCATE(scan.batches, input->threads, error));
    kc_status status = pass->in_order
                           ? kc_ordered_run(plan, count, error)
                           : kc_parallel_for(scan.threads, count, visit_batch, &scan, error);
    for (int thread = 0; thread < input->threads; thread++) {
        kc_network_reader_close(scan.batches[thread].reader);
        kc_pass_free_batch(&scan.batches[thread]);
    }
    free(scan.batches);
    return status;
}
