/* Gives every sample the counts that it would have at one depth. Dividing cannot do that for small
 * counts: a shallow sample has more zeros, in all genes at once. So each gene gets a negative
 * binomial law, and each count moves to the same quantile of the law at the depth of the average
 * read. A count spans a range of quantiles, within which a seeded random number picks one. */
#include "analysis/prepare/steps.h"

#include "analysis/prepare/batch.h"
#include "analysis/prepare/single_cells.h"
#include "core/log.h"
#include "core/parallel.h"
#include "core/random.h"
#include "core/stats/elementary.h"
#include "io/text/clean.h"

#include <math.h>
#include <xxhash.h>

enum { GENES_A_TASK = 64, DEPTH_ROUNDS = 5, DEEPEST_COMMON = 2, LARGE_MEAN = 500 };
#define LEAST_DISPERSION 1e-6
#define FAR_TAIL (1 - 1e-9)
#define LEAST_SHARE 0.01 /* of a gene's mean, that a model of covariates may expect */

typedef struct {
    kc_matrix *matrix;
    int32_t *genes, *samples; /* by name */
    double *depths;           /* of each sample, with a mean of 1 */
    double common;            /* the depth that all get */
    double *weights;          /* of each gene in them */
    kc_batch_model *model;    /* or NULL */
} equaliser;

/* The variance is mean + dispersion mean^2. */
typedef struct {
    double mean, dispersion;
} law;

/* The chance of one count after another. */
typedef struct {
    double count, chance, below, growth, dispersion;
} walk;

static walk start_walk(law own)
{
    double spread = own.dispersion * own.mean;
    return (walk){.chance = kc_stats_exp(-kc_stats_log1p(spread) / own.dispersion),
                  .growth = own.mean / (1 + spread),
                  .dispersion = own.dispersion};
}

static bool take_step(walk *self)
{
    self->below += self->chance;
    self->chance *= self->growth * (1 + self->dispersion * self->count) / (self->count + 1);
    self->count++;
    return self->below < FAR_TAIL && self->chance > 1e-300;
}

/* For large counts, and those that the law does not explain: the same distance from the mean, in
 * standard deviations of the logs. */
static double stretch(double count, law own, law target)
{
    if (count <= 0)
        return 0;
    double power = sqrt((1 / target.mean + own.dispersion) / (1 / own.mean + own.dispersion));
    return rint(target.mean * kc_stats_exp(KC_MIN(power, 2) * kc_stats_log(count / own.mean)));
}

static double move_count(double count, law own, law target, walk to, kc_random *random)
{
    double within = kc_random_unit(random);
    if (count != floor(count)) /* an estimated one */
        count = floor(count + kc_random_unit(random));
    if (KC_MAX(own.mean, target.mean) > LARGE_MEAN)
        return stretch(count, own, target);
    walk from = start_walk(own);
    while (from.count < count)
        if (!take_step(&from))
            return stretch(count, own, target);
    double quantile = from.below + within * from.chance;
    while (to.below + to.chance <= quantile && take_step(&to))
        continue;
    return to.count;
}

static double mean_of(const equaliser *self, const float *row)
{
    double sum = 0;
    for (int32_t i = 0; i < self->matrix->samples.count; i++)
        sum += row[self->samples[i]];
    return sum / self->matrix->samples.count;
}

/* By moments, where each sample's expected count is `mean` times its factor. */
static double dispersion_of(const equaliser *self, const float *row, double mean,
                            const double *factors)
{
    double excess = 0, expected = 0;
    for (int32_t i = 0; i < self->matrix->samples.count; i++) {
        double count = row[self->samples[i]], own = mean * factors[self->samples[i]];
        excess += (count > 0 ? count * (count - 1) / own - 2 * count : 0) + own;
        expected += own;
    }
    return fmax(excess / expected, LEAST_DISPERSION);
}

static kc_status weigh_gene(void *context, int64_t gene, int thread, kc_error *error)
{
    (void)thread, (void)error;
    const equaliser *self = context;
    const float *row = kc_matrix_row(self->matrix, (int32_t)gene);
    double mean = mean_of(self, row);
    self->weights[gene] =
        mean > 0 ? 1 / (1 + mean * dispersion_of(self, row, mean, self->depths)) : 0;
    return KC_OK;
}

/* A plain total would follow the few high genes that vary most, and so tie all others together.
 * Each gene is weighted by what it tells of depth. */
static kc_status find_depths(equaliser *self, int threads, kc_error *error)
{
    const kc_matrix *matrix = self->matrix;
    int32_t samples = matrix->samples.count;
    for (int round = 0; round < DEPTH_ROUNDS; round++) {
        double sum = 0;
        if (round)
            KC_CHECK(kc_parallel_for(threads, matrix->genes.count, weigh_gene, self, error));
        memset(self->depths, 0, (size_t)samples * sizeof *self->depths);
        for (int32_t place = 0; place < matrix->genes.count; place++) {
            const float *row = kc_matrix_row(matrix, self->genes[place]);
            double weight = round ? self->weights[self->genes[place]] : 1;
            for (int32_t i = 0; i < samples; i++)
                self->depths[i] += weight * row[i];
        }
        for (int32_t i = 0; i < samples; i++)
            sum += self->depths[self->samples[i]];
        for (int32_t i = 0; i < samples; i++)
            self->depths[i] = fmax(self->depths[i] * samples / sum, 1e-6);
    }
    for (int32_t i = 0; i < samples; i++)
        self->common += self->depths[self->samples[i]] * self->depths[self->samples[i]] / samples;
    self->common = fmin(self->common, DEEPEST_COMMON);
    return KC_OK;
}

/* Subtracting an effect would sort a gene's zeros by it, so it goes into the law instead. */
static double expect_effects(const equaliser *self, const float *row, double *factors, float *rates,
                             double *scratch)
{
    int32_t samples = self->matrix->samples.count;
    for (int32_t i = 0; i < samples; i++)
        rates[i] = (float)(row[i] / self->depths[i]);
    double plain = mean_of(self, rates);
    if (!kc_batch_model_remove(self->model, rates, scratch))
        return NAN;
    double mean = fmax(mean_of(self, rates), LEAST_SHARE * plain);
    for (int32_t i = 0; i < samples; i++) {
        double effect = (double)(float)(row[i] / self->depths[i]) - rates[i];
        factors[i] = self->depths[i] * fmax(1 + effect / mean, LEAST_SHARE);
    }
    return mean;
}

static kc_status equalise_genes(void *context, int64_t task, int thread, kc_error *error)
{
    (void)thread;
    const equaliser *self = context;
    kc_status status = KC_OK;
    const kc_matrix *matrix = self->matrix;
    int32_t samples = matrix->samples.count, first = (int32_t)task * GENES_A_TASK;
    double *modelled = NULL;
    float *rates = NULL;
    if (self->model) {
        KC_TRY(KC_ALLOCATE(modelled, (size_t)samples + kc_batch_model_scratch(self->model), error));
        KC_TRY(KC_ALLOCATE(rates, samples, error));
    }
    const double *factors = modelled ? modelled : self->depths;
    for (int32_t gene = first; gene < KC_MIN(first + GENES_A_TASK, matrix->genes.count); gene++) {
        float *row = kc_matrix_row(matrix, gene);
        kc_span name = kc_clean_span(&matrix->genes, gene);
        kc_random random = {XXH3_64bits(name.data, name.length)};
        law target = {.mean = mean_of(self, row)};
        if (target.mean == 0)
            continue;
        if (modelled)
            target.mean = expect_effects(self, row, modelled, rates, modelled + samples);
        target.dispersion = dispersion_of(self, row, target.mean, factors);
        double mean = target.mean;
        target.mean *= self->common;
        walk to = start_walk(target);
        for (int32_t place = 0; place < samples; place++) {
            int32_t i = self->samples[place];
            law own = {mean * factors[i], target.dispersion};
            row[i] = (float)move_count(row[i], own, target, to, &random);
            if (!isfinite(row[i]) || isnan(target.mean))
                KC_TRY(kc_fail(error, "gene '%.*s' grows too large for float32; is it of counts?",
                               KC_SHOW(name)));
        }
    }
cleanup:
    free(modelled);
    free(rates);
    return status;
}

kc_status kc_prepare_equal_depth(kc_dataset *dataset, const kc_prepare_params *params, int threads,
                                 kc_error *error)
{
    kc_status status;
    kc_matrix *matrix = &dataset->matrix;
    equaliser self = {.matrix = matrix};
    double least = INFINITY, most = 0;
    kc_single_cells found;
    KC_CHECK(kc_single_cells_examine(&found, dataset->cells ? dataset->cells : dataset, error));
    if (found.counts != KC_COUNTS_PLAIN)
        return kc_prepare_equal_detection(dataset, params, threads, error);
    KC_TRY(kc_names_sort(&matrix->genes, &self.genes, error));
    KC_TRY(kc_names_sort(&matrix->samples, &self.samples, error));
    KC_TRY(KC_ALLOCATE(self.depths, matrix->samples.count, error));
    KC_TRY(KC_ALLOCATE(self.weights, matrix->genes.count, error));
    if (params->batch || params->covariates)
        KC_TRY(kc_batch_model_create(&self.model, dataset, params, error));
    KC_TRY(find_depths(&self, threads, error));
    KC_TRY(kc_parallel_for(threads, KC_DIVIDE_UP(matrix->genes.count, GENES_A_TASK), equalise_genes,
                           &self, error));
    for (int32_t i = 0; i < matrix->samples.count; i++)
        least = fmin(least, self.depths[i]), most = fmax(most, self.depths[i]);
    kc_log_info("brought the counts to one depth, from %.3g to %.3g times that",
                least / self.common, most / self.common);
cleanup:
    kc_batch_model_free(self.model);
    free(self.genes);
    free(self.samples);
    free(self.depths);
    free(self.weights);
    return status;
}
