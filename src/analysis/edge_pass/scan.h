/* One pass over a network's edges, on every thread. Batches do not depend on the thread count. */
#ifndef KC_ANALYSIS_EDGE_PASS_SCAN_H
#define KC_ANALYSIS_EDGE_PASS_SCAN_H

#include "analysis/edge_pass/input.h"

/* Edges in the file's order. A pair's edges are never split. */
typedef struct {
    int64_t number, first_row;
    int thread; /* below the input's `threads`; scratch space of this number is the batch's alone */
    kc_network_reader *reader; /* so is this */
    kc_edges edges;
    const uint8_t **labels; /* each edge's row of labels, or NULL */
    double *read;           /* the columns that the scan asked for: see kc_pass_read */
    bool *keep;             /* for each edge; true until it is cleared */
    double *values;         /* a row for each edge, a value for each new column; NaN until set */
    size_t label_capacity, read_capacity, keep_capacity, value_capacity;
} kc_pass_batch;

/* The batch's part of the scan's `index`th column: a value for each edge. */
static inline const double *kc_pass_read(const kc_pass_batch *batch, int32_t index)
{
    return batch->read + (size_t)index * batch->edges.count;
}

typedef kc_status (*kc_pass_visit)(void *context, kc_pass_batch *batch, kc_error *error);

/* Some of the file's edges, for a pass to see in place of all. */
typedef struct {
    void *context;
    int64_t batches;
    kc_pass_visit read;   /* fills `edges`, and `first_row` if the pass reads columns */
    kc_pass_visit filter; /* clears `keep` for the edges that the pass is not to see */
} kc_pass_source;

typedef struct {
    void *context;
    kc_pass_visit visit;    /* on many threads at once; may be NULL */
    kc_pass_visit in_order; /* next, for one batch at a time in the file's order; may be NULL */
    const int32_t *reads;   /* the numbers of the input's extra columns to read; -1 reads none */
    int32_t read_count;
    int32_t value_count;          /* new columns; kc_pass_derive sets it */
    const kc_pass_source *source; /* or NULL */
} kc_edge_pass;

kc_status kc_pass_scan(kc_pass_input *input, const kc_edge_pass *pass, kc_error *error) KC_MUST_USE;

/* For a caller that takes batches one by one: fills the one whose `number` and `reader` are set. */
kc_status kc_pass_load_batch(kc_pass_batch *batch, const kc_edge_pass *pass,
                             kc_error *error) KC_MUST_USE;

/* Leaves the reader open. */
void kc_pass_free_batch(kc_pass_batch *batch);

/* Closes the gaps of the edges that are not kept, in all but `values`. */
void kc_pass_drop_unkept(kc_pass_batch *batch, const kc_edge_pass *pass);

#endif
