#include "analysis/modules/merge.h"

#include "core/allowance.h"
#include "core/parallel.h"
#include "core/stats/dot.h"
#include "core/wide.h"

#include <math.h>

enum { MOST_GROUPS = 2000 }; /* smaller groups than the first so many stay apart */

typedef struct {
    const kc_modules *modules;
    const kc_matrix *matrix;
    kc_cover cover;
    int32_t count;
    size_t padded;
    double *sums;     /* a row for each group, then one for each thread */
    double *products; /* of every two sums */
} merger;

/* With samples in order of name, and gaps at the mean. */
static void gather_centred(const merger *self, int32_t vertex, double *row)
{
    const kc_modules *modules = self->modules;
    const float *values = kc_matrix_row(self->matrix, modules->graph.gene_of[vertex]);
    double total = 0, present = 0;
    for (int32_t s = 0; s < modules->samples; s++) {
        row[s] = values[modules->by_name[s]];
        total += isnan(row[s]) ? 0 : row[s];
        present += !isnan(row[s]);
    }
    double mean = total / present;
    for (int32_t s = 0; s < modules->samples; s++)
        row[s] = isnan(row[s]) ? 0 : row[s] - mean;
}

KC_ALSO_WIDE static kc_status sum_group(void *context, int64_t group, int thread, kc_error *error)
{
    const merger *self = context;
    double *sum = self->sums + (size_t)group * self->padded,
           *row = self->sums + (size_t)(self->count + thread) * self->padded;
    (void)error;
    for (int32_t i = 0; i < kc_cover_size(&self->cover, (int32_t)group); i++) {
        gather_centred(self, kc_cover_group(&self->cover, (int32_t)group)[i], row);
        double length = sqrt(kc_dot(row, row, self->padded)), scale = length > 0 ? 1 / length : 0;
        if (self->modules->has_negative_links && kc_dot(row, sum, self->padded) < 0)
            scale = -scale;
        for (size_t s = 0; s < self->padded; s++)
            sum[s] += scale * row[s];
    }
    return KC_OK;
}

static double *product_of(const merger *self, int32_t a, int32_t b)
{
    return &self->products[(size_t)KC_MAX(a, b) * (size_t)self->count + (size_t)KC_MIN(a, b)];
}

KC_ALSO_WIDE static kc_status multiply_group(void *context, int64_t group, int thread,
                                             kc_error *error)
{
    const merger *self = context;
    (void)thread, (void)error;
    for (int32_t other = 0; other <= group; other++)
        *product_of(self, (int32_t)group, other) =
            kc_dot(self->sums + (size_t)group * self->padded,
                   self->sums + (size_t)other * self->padded, self->padded);
    return KC_OK;
}

/* A group that was merged away has no length. */
static bool find_most_alike(const merger *self, double bar, int32_t *later, int32_t *earlier)
{
    double best = 0;
    for (int32_t a = 1; a < self->count; a++)
        for (int32_t b = 0; b<a && * product_of(self, a, a)> 0; b++) {
            double product = *product_of(self, a, b),
                   squares = *product_of(self, a, a) * *product_of(self, b, b);
            if ((product > 0 || self->modules->has_negative_links) && squares > 0 &&
                product * product > best * squares) {
                best = product * product / squares;
                *later = a;
                *earlier = b;
            }
        }
    return best >= bar * bar;
}

static void absorb(merger *self, int32_t into, int32_t from, kc_labelling *labelling)
{
    double sign = copysign(1, *product_of(self, into, from));
    *product_of(self, into, into) +=
        2 * sign * *product_of(self, into, from) + *product_of(self, from, from);
    for (int32_t other = 0; other < self->count; other++)
        if (other != into && other != from)
            *product_of(self, into, other) += sign * *product_of(self, from, other);
    *product_of(self, from, from) = 0;
    for (int32_t v = 0; v < labelling->vertices; v++)
        labelling->labels[v] = labelling->labels[v] == from ? into : labelling->labels[v];
}

kc_status kc_merge_alike(kc_labelling *labelling, const kc_modules *modules,
                         const kc_matrix *matrix, int32_t least, double bar, kc_error *error)
{
    kc_status status;
    int threads = modules->input->threads;
    merger self = {modules, matrix,
                   .padded = KC_ROUND_UP((size_t)modules->samples, KC_DOT_STRANDS)};
    KC_TRY(kc_cover_make(&self.cover, labelling, least, error));
    self.count = KC_MIN(self.cover.count, MOST_GROUPS);
    KC_TRY(kc_allowance_require((size_t)(self.count + threads) *
                                    (self.padded + (size_t)self.count) * sizeof(double),
                                error));
    KC_TRY(KC_ALLOCATE(self.sums, (size_t)(self.count + threads) * self.padded, error));
    KC_TRY(KC_ALLOCATE(self.products, (size_t)self.count * (size_t)self.count + 1, error));
    KC_TRY(kc_parallel_for(threads, self.count, sum_group, &self, error));
    KC_TRY(kc_parallel_for(threads, self.count, multiply_group, &self, error));
    for (int32_t later = 0, earlier = 0; find_most_alike(&self, bar, &later, &earlier);)
        absorb(&self, earlier, later, labelling);
cleanup:
    kc_cover_free(&self.cover);
    free(self.sums);
    free(self.products);
    return status;
}
