#include "analysis/edge_pass/scan.h"

#include "core/ordered.h"

#include <math.h>

typedef struct {
    kc_pass_batch batch;
    size_t label_capacity, read_capacity, keep_capacity, value_capacity;
} thread_space;

typedef struct {
    const kc_pass_input *input;
    const kc_edge_pass *pass;
    thread_space *spaces;
} shared_scan;

static kc_status make_room(thread_space *space, const kc_edge_pass *pass, kc_error *error)
{
    kc_pass_batch *batch = &space->batch;
    size_t count = batch->edges.count + 1;
    KC_CHECK(kc_memory_reserve((void *)&batch->labels, &space->label_capacity, count,
                               sizeof(const uint8_t *), error));
    KC_CHECK(kc_memory_reserve(&batch->keep, &space->keep_capacity, count, sizeof(bool), error));
    KC_CHECK(kc_memory_reserve(&batch->read, &space->read_capacity,
                               count * (size_t)pass->read_count + 1, sizeof(double), error));
    return kc_memory_reserve(&batch->values, &space->value_capacity,
                             count * (size_t)pass->value_count + 1, sizeof(double), error);
}

static kc_status load(const shared_scan *scan, thread_space *space, kc_error *error)
{
    const kc_edge_pass *pass = scan->pass;
    kc_pass_batch *batch = &space->batch;
    if (!batch->reader)
        KC_CHECK(kc_network_reader_clone(&batch->reader, scan->input->reader, error));
    KC_CHECK(kc_network_reader_batch(batch->reader, batch->number, &batch->edges, &batch->first_row,
                                     error));
    KC_CHECK(make_room(space, pass, error));
    size_t count = batch->edges.count, offset = 0;
    for (size_t i = 0; i < count; i++) {
        batch->labels[i] = kc_edges_next_labels(&batch->edges, &batch->edges.items[i], &offset);
        batch->keep[i] = true;
    }
    for (size_t i = 0; i < count * (size_t)pass->value_count; i++)
        batch->values[i] = NAN;
    for (int32_t i = 0; i < pass->read_count; i++)
        KC_CHECK(kc_network_reader_extra(batch->reader, pass->reads[i], batch->first_row,
                                         batch->first_row + (int64_t)count,
                                         batch->read + (size_t)i * count, error));
    return KC_OK;
}

static kc_status visit_batch(void *context, int64_t number, int thread, kc_error *error)
{
    const shared_scan *scan = context;
    int space = scan->pass->in_order ? (int)(number % scan->input->threads) : thread;
    kc_pass_batch *batch = &scan->spaces[space].batch;
    batch->number = number;
    batch->thread = space;
    KC_CHECK(load(scan, &scan->spaces[space], error));
    return scan->pass->visit ? scan->pass->visit(scan->pass->context, batch, error) : KC_OK;
}

static kc_status finish_batch(void *context, int64_t number, kc_error *error)
{
    const shared_scan *scan = context;
    kc_pass_batch *batch = &scan->spaces[number % scan->input->threads].batch;
    return scan->pass->in_order(scan->pass->context, batch, error);
}

kc_status kc_pass_scan(kc_pass_input *input, const kc_edge_pass *pass, kc_error *error)
{
    shared_scan scan = {.input = input, .pass = pass};
    int64_t count = kc_network_reader_batch_count(input->reader);
    kc_ordered_plan plan = {&scan, visit_batch, finish_batch, input->threads, input->threads};
    KC_CHECK(KC_ALLOCATE(scan.spaces, input->threads, error));
    kc_status status = pass->in_order
                           ? kc_ordered_run(plan, count, error)
                           : kc_parallel_for(input->threads, count, visit_batch, &scan, error);
    for (int thread = 0; thread < input->threads; thread++) {
        kc_pass_batch *batch = &scan.spaces[thread].batch;
        kc_network_reader_close(batch->reader);
        kc_edges_free(&batch->edges);
        free((void *)batch->labels);
        free(batch->read);
        free(batch->keep);
        free(batch->values);
    }
    free(scan.spaces);
    return status;
}
