#include "analysis/prepare/ties.h"

#include "core/memory.h"

enum { MOST_LINES = 500, MOST_IN_A_LINE = 2000 };

/* Evenly spaced among the genes, or the samples, in order of name. */
typedef struct {
    int32_t *order;
    int32_t count;
    size_t stride; /* in the matrix's values */
} axis;

static size_t offset_of(axis along, int32_t taken, int32_t i)
{
    return (size_t)along.order[(int64_t)i * along.count / taken] * along.stride;
}

static int compare_values(const void *a, const void *b)
{
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

static double share_along(const kc_matrix *matrix, const kc_params *params, axis lines, axis within)
{
    int32_t line_count = KC_MIN(lines.count, MOST_LINES),
            length = KC_MIN(within.count, MOST_IN_A_LINE);
    int64_t repeats = 0, total = 0;
    for (int32_t line = 0; line < line_count; line++) {
        float values[MOST_IN_A_LINE];
        int32_t count = 0, most = 0;
        for (int32_t i = 0; i < length; i++) {
            values[count] =
                matrix->values[offset_of(lines, line_count, line) + offset_of(within, length, i)];
            count += values[count] >= params->minexpr && values[count] <= params->maxexpr;
        }
        qsort(values, (size_t)count, sizeof *values, compare_values);
        for (int32_t i = 1, run = 0; i < count; i++) {
            run = values[i] == values[i - 1] ? run + 1 : 0;
            most = KC_MAX(most, run);
        }
        repeats += most;
        total += count;
    }
    return (double)repeats / (double)KC_MAX(total, 1);
}

kc_status kc_ties_measure(double *share, const kc_matrix *matrix, const kc_params *params,
                          kc_error *error)
{
    kc_status status;
    axis genes = {NULL, matrix->genes.count, (size_t)matrix->samples.count},
         samples = {NULL, matrix->samples.count, 1};
    KC_TRY(kc_names_sort(&matrix->genes, &genes.order, error));
    KC_TRY(kc_names_sort(&matrix->samples, &samples.order, error));
    double by_gene = share_along(matrix, params, genes, samples),
           by_sample = share_along(matrix, params, samples, genes);
    *share = KC_MAX(by_gene, by_sample);
cleanup:
    free(genes.order);
    free(samples.order);
    return status;
}
