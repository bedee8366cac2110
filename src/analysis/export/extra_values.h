/* The extra columns of a batch of edges, kept in step while the batch is filtered. */
#ifndef KC_ANALYSIS_EXPORT_EXTRA_VALUES_H
#define KC_ANALYSIS_EXPORT_EXTRA_VALUES_H

#include "analysis/export/test_filter.h"
#include "core/select/keep.h"
#include "io/network/reader.h"

/* A zeroed one is empty. */
typedef struct {
    double *values; /* one column after another, over the batch as it was read */
    size_t stride;
    size_t *rows; /* where each remaining edge was */
    size_t value_capacity, row_capacity;
    char own_cache_line[64];
} kc_extra_values;

/* The edge's value in extra column c is at [c * stride]. */
static inline const double *kc_extra_values_of(const kc_extra_values *extra, size_t edge)
{
    return extra->values + extra->rows[edge];
}

/* Reads the columns of a batch, and drops the edges that pass no test. `filter` may be NULL.
 * Without `every_column`, only those that the filter needs are read. */
kc_status kc_extra_values_read(kc_extra_values *extra, kc_network_reader *reader, int64_t first_row,
                               const kc_test_filter *filter, bool every_column, kc_edges *edges,
                               kc_error *error) KC_MUST_USE;

/* As kc_edges_keep. */
void kc_extra_values_keep(kc_extra_values *extra, kc_edges *edges, kc_edge_test passes,
                          void *context);

void kc_extra_values_free(kc_extra_values *extra);

#endif
