#include "analysis/edge_pass/scan.h"

#include "core/parallel.h"

#include <math.h>
#include <pthread.h>

typedef struct {
    kc_pass_batch batch;
    size_t label_capacity, read_capacity, keep_capacity, value_capacity;
} thread_space;

typedef struct {
    const kc_pass_input *input;
    const kc_edge_pass *pass;
    thread_space *spaces;
    pthread_mutex_t lock;
    pthread_cond_t turn_passed;
    int64_t turn;
    bool is_broken; /* nothing is taken in order after a gap */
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

/* A batch that failed takes its turn too, or the later ones would wait for ever. */
static kc_status take_turn(shared_scan *scan, kc_pass_batch *batch, kc_status status,
                           kc_error *error)
{
    pthread_mutex_lock(&scan->lock);
    while (scan->turn != batch->number)
        pthread_cond_wait(&scan->turn_passed, &scan->lock);
    if (status == KC_OK && !scan->is_broken)
        status = scan->pass->in_order(scan->pass->context, batch, error);
    scan->is_broken |= status != KC_OK;
    scan->turn++;
    pthread_cond_broadcast(&scan->turn_passed);
    pthread_mutex_unlock(&scan->lock);
    return status;
}

static kc_status scan_batch(void *context, int64_t number, int thread, kc_error *error)
{
    shared_scan *scan = context;
    kc_pass_batch *batch = &scan->spaces[thread].batch;
    batch->number = number;
    batch->thread = thread;
    kc_status status = load(scan, &scan->spaces[thread], error);
    if (status == KC_OK && scan->pass->visit)
        status = scan->pass->visit(scan->pass->context, batch, error);
    return scan->pass->in_order ? take_turn(scan, batch, status, error) : status;
}

kc_status kc_pass_scan(kc_pass_input *input, const kc_edge_pass *pass, kc_error *error)
{
    shared_scan scan = {.input = input,
                        .pass = pass,
                        .lock = PTHREAD_MUTEX_INITIALIZER,
                        .turn_passed = PTHREAD_COND_INITIALIZER};
    KC_CHECK(KC_ALLOCATE(scan.spaces, input->threads, error));
    kc_status status = kc_parallel_for(input->threads, kc_network_reader_batch_count(input->reader),
                                       scan_batch, &scan, error);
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
