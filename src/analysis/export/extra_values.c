#include "analysis/export/extra_values.h"

typedef struct {
    kc_extra_values *extra;
    size_t next, kept;
    kc_edge_test passes;
    void *context;
} row_walk;

typedef struct {
    const kc_extra_values *extra;
    const kc_test_filter *filter;
    size_t next;
} test_walk;

static bool passes_a_test(void *context, const kc_edge *edge, const uint8_t *labels)
{
    test_walk *walk = context;
    const double *values = walk->extra->values + walk->next++;
    (void)edge;
    (void)labels;
    for (int32_t test = 0; test < walk->filter->catalogue.count; test++)
        if (kc_test_filter_passes(walk->filter, test, values, walk->extra->stride))
            return true;
    return false;
}

static bool keep_row(void *context, const kc_edge *edge, const uint8_t *labels)
{
    row_walk *walk = context;
    bool stays = walk->passes(walk->context, edge, labels);
    walk->extra->rows[walk->kept] = walk->extra->rows[walk->next++];
    walk->kept += stays;
    return stays;
}

static bool is_bounded(const kc_test_filter *filter, int32_t column)
{
    for (size_t i = 0; filter && i < filter->count; i++)
        if (filter->catalogue.tests[filter->bounds[i].test].columns[filter->bounds[i].field] ==
            column)
            return true;
    return false;
}

kc_status kc_extra_values_read(kc_extra_values *extra, kc_network_reader *reader, int64_t first_row,
                               const kc_test_filter *filter, bool every_column, kc_edges *edges,
                               kc_error *error)
{
    int32_t columns = kc_network_reader_info(reader)->extras.count;
    size_t count = extra->stride = edges->count;
    KC_CHECK(kc_memory_reserve(&extra->values, &extra->value_capacity, count * (size_t)columns + 1,
                               sizeof *extra->values, error));
    KC_CHECK(kc_memory_reserve(&extra->rows, &extra->row_capacity, count + 1, sizeof *extra->rows,
                               error));
    for (size_t i = 0; i < count; i++)
        extra->rows[i] = i;
    for (int32_t column = 0; column < columns; column++)
        if (every_column || is_bounded(filter, column))
            KC_CHECK(kc_network_reader_extra(reader, column, first_row, first_row + (int64_t)count,
                                             extra->values + (size_t)column * count, error));
    if (filter && filter->count > 0)
        kc_extra_values_keep(extra, edges, passes_a_test, &(test_walk){extra, filter, 0});
    return KC_OK;
}

void kc_extra_values_keep(kc_extra_values *extra, kc_edges *edges, kc_edge_test passes,
                          void *context)
{
    kc_edges_keep(edges, keep_row,
                  &(row_walk){.extra = extra, .passes = passes, .context = context});
}

void kc_extra_values_free(kc_extra_values *extra)
{
    free(extra->values);
    free(extra->rows);
    *extra = (kc_extra_values){0};
}
