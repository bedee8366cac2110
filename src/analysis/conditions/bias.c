#include "analysis/conditions/bias.h"

#include "analysis/conditions/groups.h"
#include "analysis/edge_pass/derive.h"
#include "core/model/exact.h"
#include "core/parallel.h"
#include "core/stats/elementary.h"
#include "core/stats/tails.h"
#include "io/text/number.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <xxhash.h>

enum { LEAST_SIDE = 10 }; /* samples inside a cluster, and outside it */
enum { SHIFT_WEAKER, SHIFT_STRONGER, MISSING_P, MISMATCH, COLUMNS };

static const char *const column_names[COLUMNS] = {KC_BIAS_SHIFT_COLUMN, "shift_best_log10_p",
                                                  "missing_log10_p", "missing_mismatch"};

typedef struct {
    char *codes;
    double *inside, *outside;
    kc_bias_outcome counts;
    char own_cache_line[64];
} thread_space;

typedef struct {
    const kc_pass_input *input;
    const kc_bias_options *options;
    int32_t samples;
    bool *in_base;    /* for each sample */
    int32_t *present; /* for each gene, its samples that are not missing */
    uint16_t *orders; /* for each gene, those samples by rising value; only with mixtures */
    thread_space *spaces;
} inspector;

static int compare_values(const void *left, const void *right, void *row)
{
    float a = ((const float *)row)[*(const uint16_t *)left];
    float b = ((const float *)row)[*(const uint16_t *)right];
    return (a > b) - (a < b);
}

static kc_status order_gene(void *context, int64_t gene, int thread, kc_error *error)
{
    const inspector *self = context;
    float *row = kc_matrix_row(&self->input->matrix, (int32_t)gene);
    uint16_t *order = self->orders ? self->orders + gene * self->samples : NULL;
    int32_t count = 0;
    (void)thread;
    (void)error;
    for (int32_t sample = 0; sample < self->samples; sample++) {
        if (order)
            order[count] = (uint16_t)sample;
        count += !isnan(row[sample]);
    }
    self->present[gene] = count;
    if (order)
        qsort_r(order, (size_t)count, sizeof *order, compare_values, row);
    return KC_OK;
}

typedef struct {
    double mean, error_squared, count;
} moments;

static moments moments_of(const double *values, int32_t count)
{
    double sum = 0, squares = 0;
    for (int32_t i = 0; i < count; i++)
        sum += values[i] - values[0];
    double mean = values[0] + sum / count;
    for (int32_t i = 0; i < count; i++)
        squares += (values[i] - mean) * (values[i] - mean);
    return (moments){mean, squares / (count - 1) / count, count};
}

/* Of sorted values, without those beyond the whiskers of Tukey's box plot. */
static moments moments_within_fences(const double *values, int32_t count)
{
    int32_t depth = (count + 3) / 2, inner = (depth + 1) / 2, outer = depth / 2;
    double lower = (values[outer - 1] + values[inner - 1]) / 2;
    double upper = (values[count - outer] + values[count - inner]) / 2;
    double reach = 1.5 * (upper - lower);
    int32_t begin = 0, end = count;
    while (values[begin] < lower - reach)
        begin++;
    while (values[end - 1] > upper + reach)
        end--;
    return moments_of(values + begin, end - begin);
}

/* Welch's test of one gene, inside the cluster against outside. Sums run by rising value. */
static double shift_log_p(const inspector *self, int32_t gene, const thread_space *space)
{
    const float *row = kc_matrix_row(&self->input->matrix, gene);
    const uint16_t *order = self->orders + (size_t)gene * (size_t)self->samples;
    int32_t inside = 0, outside = 0;
    for (int32_t i = 0; i < self->present[gene]; i++) {
        char code = space->codes[order[i]];
        space->inside[inside] = space->outside[outside] = row[order[i]];
        inside += code == KC_CODE_MEMBER;
        outside += (code != KC_CODE_MEMBER) & (code != KC_CODE_MISSING) & self->in_base[order[i]];
    }
    if (inside < LEAST_SIDE || outside < LEAST_SIDE)
        return NAN;
    moments a = moments_of(space->inside, inside);
    moments b = moments_within_fences(space->outside, outside);
    double u = a.error_squared, v = b.error_squared;
    if (!(u + v > 0))
        return NAN;
    double freedom = (u + v) * (u + v) / (u * u / (a.count - 1) + v * v / (b.count - 1));
    return kc_tail_t_two_sided((a.mean - b.mean) / sqrt(u + v), freedom);
}

static void test_shifts(const inspector *self, const kc_edge *edge, const uint8_t *labels,
                        const thread_space *space, double *row)
{
    kc_exact_codes(self->input->table, (kc_pair){edge->source, edge->target}, labels, space->codes);
    double first = shift_log_p(self, edge->source, space) / KC_STATS_LN_10;
    double second = shift_log_p(self, edge->target, space) / KC_STATS_LN_10;
    if (isnan(first) || isnan(second))
        return;
    row[SHIFT_WEAKER] = KC_MAX(first, second);
    row[SHIFT_STRONGER] = KC_MIN(first, second);
}

/* McNemar's exact test, and the share of the samples with either gene that lack the other. */
static void test_gaps(const inspector *self, const kc_edge *edge, double *row)
{
    int32_t in_x = self->present[edge->source], in_y = self->present[edge->target];
    int32_t both = KC_MIN(in_x, in_y);
    if (KC_MAX(in_x, in_y) < self->samples) {
        const float *x = kc_matrix_row(&self->input->matrix, edge->source);
        const float *y = kc_matrix_row(&self->input->matrix, edge->target);
        both = 0;
        for (int32_t sample = 0; sample < self->samples; sample++)
            both += !isunordered(x[sample], y[sample]);
    }
    int32_t fewer = KC_MIN(in_x, in_y) - both, more = KC_MAX(in_x, in_y) - both;
    row[MISMATCH] = (double)(fewer + more) / (both + fewer + more);
    if (more > fewer + 1)
        row[MISSING_P] = (KC_STATS_LN_2 + kc_tail_beta(more, fewer + 1, 0.5, 0.5)) / KC_STATS_LN_10;
    else
        row[MISSING_P] = 0;
}

static kc_status inspect_batch(void *context, kc_pass_batch *batch, kc_error *error)
{
    const inspector *self = context;
    const kc_bias_options *options = self->options;
    thread_space *space = &self->spaces[batch->thread];
    double most_shift = kc_stats_log(options->max_shift_p) / KC_STATS_LN_10;
    double least_missing = kc_stats_log(options->min_missing_p) / KC_STATS_LN_10;
    (void)error;
    for (size_t i = 0; i < batch->edges.count; i++) {
        double *row = batch->values + i * COLUMNS;
        if (batch->labels[i] && self->orders)
            test_shifts(self, &batch->edges.items[i], batch->labels[i], space, row);
        test_gaps(self, &batch->edges.items[i], row);
        bool is_one_sided = row[SHIFT_WEAKER] > most_shift;
        bool has_unlike_gaps =
            row[MISSING_P] < least_missing || row[MISMATCH] > options->max_mismatch;
        batch->keep[i] = !is_one_sided && !has_unlike_gaps;
        space->counts.one_sided += is_one_sided;
        space->counts.unlike_gaps += has_unlike_gaps;
        space->counts.untested += isnan(row[SHIFT_WEAKER]) != 0;
    }
    return KC_OK;
}

static kc_status mark_base(inspector *self, const kc_annotations *annotations, kc_error *error)
{
    kc_groups base;
    int32_t count = 0;
    KC_CHECK(KC_ALLOCATE(self->in_base, self->samples, error));
    kc_status status = self->options->base
                           ? kc_groups_parse(&base, annotations, self->options->base, 1, error)
                           : KC_OK;
    if (status != KC_OK) {
        kc_error_prefix(error, "--base");
        return status;
    }
    for (int32_t sample = 0; sample < self->samples; sample++)
        count += self->in_base[sample] = !self->options->base || kc_groups_has(&base, 0, sample);
    if (self->options->base && count < LEAST_SIDE)
        return kc_fail(error, "--base %s has %d samples, and a test needs %d; name a larger group",
                       self->options->base, count, LEAST_SIDE);
    return KC_OK;
}

static kc_status prepare(inspector *self, kc_pass_input *input, kc_error *error)
{
    int32_t genes = input->info->genes.count;
    KC_CHECK(kc_pass_load_matrix(input, error));
    if (kc_network_has_mixtures(input->info)) {
        KC_CHECK(kc_pass_load_table(input, error));
        KC_CHECK(KC_ALLOCATE(self->orders, (size_t)genes * (size_t)self->samples, error));
    }
    KC_CHECK(KC_ALLOCATE(self->present, genes, error));
    KC_CHECK(KC_ALLOCATE(self->spaces, input->threads, error));
    for (int thread = 0; thread < input->threads; thread++) {
        KC_CHECK(KC_ALLOCATE(self->spaces[thread].codes, self->samples, error));
        KC_CHECK(KC_ALLOCATE(self->spaces[thread].inside, self->samples + 1, error));
        KC_CHECK(KC_ALLOCATE(self->spaces[thread].outside, self->samples + 1, error));
    }
    return kc_parallel_for(input->threads, genes, order_gene, self, error);
}

static char *describe(const inspector *self, kc_error *error)
{
    const kc_bias_options *options = self->options;
    char digest[48] = "";
    if (options->base)
        snprintf(digest, sizeof digest, " (annotations %016llx)",
                 (unsigned long long)XXH3_64bits(self->in_base, (size_t)self->samples));
    return kc_memory_printf(
        error, "filter-bias --max-shift-p %s --min-missing-p %s --max-mismatch %s%s%s%s",
        kc_number_brief(options->max_shift_p).text, kc_number_brief(options->min_missing_p).text,
        kc_number_brief(options->max_mismatch).text, options->base ? " --base " : "",
        options->base ? options->base : "", digest);
}

kc_status kc_filter_bias(kc_pass_input *input, const char *output, const kc_bias_options *options,
                         const kc_annotations *annotations, kc_bias_outcome *outcome,
                         kc_error *error)
{
    kc_status status;
    inspector self = {.input = input, .options = options, .samples = input->info->samples.count};
    kc_names columns = {0};
    char *history = NULL;
    *outcome = (kc_bias_outcome){0};
    KC_TRY(mark_base(&self, annotations, error));
    KC_TRY(prepare(&self, input, error));
    for (int column = 0; column < COLUMNS; column++)
        KC_TRY(kc_names_add(&columns, column_names[column], strlen(column_names[column]), error));
    KC_TRY((history = describe(&self, error)) ? KC_OK : KC_FAILED);
    kc_pass_plan plan = {.history = history,
                         .columns = &columns,
                         .pass = {.context = &self, .visit = inspect_batch}};
    KC_TRY(kc_pass_derive(input, output, &plan, &outcome->file, error));
cleanup:
    for (int thread = 0; self.spaces && thread < input->threads; thread++) {
        const thread_space *space = &self.spaces[thread];
        outcome->one_sided += space->counts.one_sided;
        outcome->unlike_gaps += space->counts.unlike_gaps;
        outcome->untested += space->counts.untested;
        free(space->codes);
        free(space->inside);
        free(space->outside);
    }
    free(self.spaces);
    free(self.orders);
    free(self.present);
    free(self.in_base);
    free(history);
    kc_names_free(&columns);
    return status;
}
