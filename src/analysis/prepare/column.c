#include "analysis/prepare/column.h"

#include "core/parallel.h"

#include <math.h>

typedef struct {
    const kc_matrix *matrix;
    int32_t first, end;
    kc_column_visitor visit;
    void *context;
} column_job;

/* By one byte of the key after another, so the result is back in `entries`. */
static void sort_entries(kc_column_entry *entries, kc_column_entry *spare, int32_t count)
{
    for (int shift = 0; shift < 32; shift += 8) {
        int32_t starts[257] = {0};
        for (int32_t i = 0; i < count; i++)
            starts[(entries[i].key >> shift & 255) + 1]++;
        for (int byte = 1; byte < 256; byte++)
            starts[byte] += starts[byte - 1];
        for (int32_t i = 0; i < count; i++)
            spare[starts[entries[i].key >> shift & 255]++] = entries[i];
        kc_column_entry *sorted = spare;
        spare = entries;
        entries = sorted;
    }
}

static kc_status visit_group(void *context, int64_t group, int thread, kc_error *error)
{
    (void)thread;
    const column_job *job = context;
    size_t genes = (size_t)job->matrix->genes.count;
    int32_t first = job->first + (int32_t)group * KC_COLUMN_GROUP;
    kc_column_entry *entries;
    KC_CHECK(KC_ALLOCATE(entries, 2 * genes, error));
    for (int32_t sample = first; sample < KC_MIN(first + KC_COLUMN_GROUP, job->end); sample++) {
        int32_t count = 0;
        for (int32_t gene = 0; gene < (int32_t)genes; gene++) {
            float value = kc_matrix_row(job->matrix, gene)[sample];
            entries[count] = (kc_column_entry){kc_column_key(value), gene};
            count += !isnan(value);
        }
        sort_entries(entries, entries + genes, count);
        job->visit(job->context, sample, entries, count);
    }
    free(entries);
    return KC_OK;
}

kc_status kc_column_visit(const kc_matrix *matrix, int32_t first, int32_t end, int threads,
                          kc_column_visitor visit, void *context, kc_error *error)
{
    column_job job = {matrix, first, end, visit, context};
    return kc_parallel_for(threads, KC_DIVIDE_UP(end - first, KC_COLUMN_GROUP), visit_group, &job,
                           error);
}
