/* Principal components of the Pearson residuals of variable genes. Pooling along an axis makes the
 * genes that define it correlate, even if it is an axis of noise. So only components above the
 * noise count, and in each only the genes that clearly belong to it. Pooling along a mixture of two
 * programs would join those too, so the components are turned until each has its own genes. */
#include "analysis/prepare/cell_states.h"

#include "core/stats/components.h"
#include "core/stats/sort.h"
#include "io/matrix/samples.h"

#include <math.h>

enum {
    MOST_CELLS = 30000,
    MOST_GENES = 2000,
    LEAST_DETECTED = 20,
    CLIP = 15,
    SWEEPS = 20,
    DEPTH_ROUNDS = 3
};
#define ABOVE_NOISE 1.08  /* times the edge of Marchenko and Pastur's law */
#define CLEAR_LOADING 3.5 /* standard errors */

/* In a cell of depth d, its mean is rate d, and its variance linear d + square d^2. */
typedef struct {
    double rate, linear, square;
    double excess; /* of its variance over the usual */
    int32_t gene, place, detected;
} gene_model;

typedef struct {
    bool has_counts;
    gene_model *genes; /* first all, and then the chosen ones */
    int32_t chosen, *column_of;
    int32_t cells;
    double depth;    /* of them all */
    double *weights; /* of each gene in a cell's depth */
    kc_component_table table;
    float *residuals;
    float (*loadings)[KC_MOST_STATE_AXES];
    kc_cell_states *states;
} finder;

static double depth_of(const finder *self, const kc_sparse_entry *entries, int32_t count)
{
    double depth = !self->has_counts;
    for (int32_t i = 0; self->has_counts && i < count; i++)
        depth += self->weights[entries[i].gene] * entries[i].value;
    return depth;
}

static kc_status add_moments(void *context, int32_t cell, kc_sparse_entry *entries, int32_t count,
                             kc_error *error)
{
    (void)cell, (void)error;
    finder *self = context;
    double depth = depth_of(self, entries, count);
    self->cells++;
    self->depth += depth;
    for (int32_t i = 0; i < count; i++) {
        gene_model *gene = &self->genes[entries[i].gene];
        double value = entries[i].value;
        gene->detected++;
        gene->rate += value;
        gene->square += value * (value - self->has_counts) / depth;
    }
    return KC_OK;
}

static int compare_excess(const void *left, const void *right)
{
    const gene_model *a = left, *b = right;
    return a->excess != b->excess ? (a->excess < b->excess) - (a->excess > b->excess)
                                  : a->place - b->place;
}

/* Turns the sums into models, and moves the genes that can tell anything to the front. */
static int32_t fit_models(finder *self, int32_t genes, bool weighs)
{
    int32_t usable = 0;
    for (int32_t i = 0; i < genes; i++) {
        gene_model gene = self->genes[i];
        gene.rate /= self->depth;
        gene.linear = self->has_counts ? gene.rate : 0;
        gene.excess = gene.square / self->depth - gene.rate * gene.rate;
        gene.square = fmax(gene.excess, 0);
        if (gene.detected >= KC_MAX(LEAST_DETECTED, self->cells / 500) &&
            gene.linear + gene.square > 1e-9 * gene.rate * gene.rate) {
            self->genes[usable++] = gene;
            if (weighs)
                self->weights[gene.gene] =
                    gene.linear / (gene.linear + gene.square * self->depth / self->cells);
        }
    }
    return usable;
}

/* Counts are judged against the median dispersion, so that high genes have no advantage. */
static kc_status rate_dispersions(finder *self, int32_t usable, kc_error *error)
{
    double *dispersions, depth = self->depth / self->cells;
    KC_CHECK(KC_ALLOCATE(dispersions, usable, error));
    for (int32_t i = 0; i < usable; i++)
        dispersions[i] = self->genes[i].square / (self->genes[i].rate * self->genes[i].rate);
    kc_status status = kc_sort_doubles(dispersions, (size_t)usable, error);
    for (gene_model *gene = self->genes; gene < self->genes + usable; gene++)
        gene->excess = (gene->rate + gene->excess * depth) /
                       (gene->rate + dispersions[usable / 2] * gene->rate * gene->rate * depth);
    free(dispersions);
    return status;
}

static kc_status choose_genes(finder *self, const kc_dataset *dataset, kc_error *error)
{
    int32_t genes = dataset->matrix.genes.count, usable = 0;
    KC_CHECK(KC_ALLOCATE(self->genes, genes, error));
    KC_CHECK(kc_names_sort(&dataset->matrix.genes, &self->column_of, error));
    KC_CHECK(KC_ALLOCATE(self->weights, genes, error));
    for (int32_t gene = 0; gene < genes; gene++)
        self->weights[gene] = 1;
    /* In a plain total, one high and variable gene would make a component of all the others. */
    for (int round = 0; round < (self->has_counts ? DEPTH_ROUNDS : 1); round++) {
        for (int32_t place = 0; place < genes; place++)
            self->genes[self->column_of[place]] =
                (gene_model){.gene = self->column_of[place], .place = place};
        self->depth = self->cells = 0;
        KC_CHECK(kc_dataset_visit_some(dataset, MOST_CELLS, add_moments, self, error));
        usable = fit_models(self, genes, round + 1 < DEPTH_ROUNDS);
    }
    if (self->has_counts)
        KC_CHECK(rate_dispersions(self, usable, error));
    qsort(self->genes, (size_t)usable, sizeof *self->genes, compare_excess);
    self->chosen = KC_MIN(usable, MOST_GENES);
    memset(self->column_of, -1, (size_t)genes * sizeof *self->column_of);
    for (int32_t column = 0; column < self->chosen; column++)
        self->column_of[self->genes[column].gene] = column;
    return KC_OK;
}

static void find_residuals(const finder *self, const kc_sparse_entry *entries, int32_t count,
                           float *residuals)
{
    double depth = depth_of(self, entries, count);
    memset(residuals, 0, (size_t)self->chosen * sizeof *residuals);
    for (int32_t i = 0; i < count; i++)
        if (self->column_of[entries[i].gene] >= 0)
            residuals[self->column_of[entries[i].gene]] = entries[i].value;
    for (int32_t column = 0; column < self->chosen; column++) {
        const gene_model *gene = &self->genes[column];
        double residual = (residuals[column] - gene->rate * depth) /
                          sqrt((gene->linear + gene->square * depth) * depth);
        residuals[column] = (float)KC_MAX(-CLIP, KC_MIN(residual, CLIP));
    }
}

static kc_status add_row(void *context, int32_t cell, kc_sparse_entry *entries, int32_t count,
                         kc_error *error)
{
    (void)cell, (void)error;
    finder *self = context;
    find_residuals(self, entries, count,
                   self->table.values + (size_t)self->table.rows++ * (size_t)self->chosen);
    return KC_OK;
}

/* To mean 0 and variance 1, which the noise's edge assumes. */
static void standardise_columns(kc_component_table table)
{
    double means[MOST_GENES] = {0}, scales[MOST_GENES] = {0};
    size_t width = (size_t)table.columns;
    float *end = table.values + (size_t)table.rows * width;
    for (const float *row = table.values; row < end; row += width)
        for (size_t i = 0; i < width; i++) {
            means[i] += row[i];
            scales[i] += (double)row[i] * row[i];
        }
    for (size_t i = 0; i < width; i++) {
        means[i] /= table.rows;
        double variance = scales[i] / table.rows - means[i] * means[i];
        scales[i] = variance > 0 ? 1 / sqrt(variance) : 0;
    }
    for (float *row = table.values; row < end; row += width)
        for (size_t i = 0; i < width; i++)
            row[i] = (float)((row[i] - means[i]) * scales[i]);
}

/* Where the true variance along an axis is v, a gene that has no part in it gets a loading whose
 * own variance is v / (n (v - 1)^2). Those go into `errors`. */
static void take_components(finder *self, const kc_components *components, double *errors)
{
    double cells = self->cells, ratio = self->chosen / cells;
    double edge = (1 + sqrt(ratio)) * (1 + sqrt(ratio));
    for (int axis = 0; axis < KC_MOST_STATE_AXES; self->states->axes = ++axis) {
        double seen = components->squares[axis] / cells, middle = (seen + 1 - ratio) / 2;
        if (!(seen > ABOVE_NOISE * edge))
            return;
        double variance = middle + sqrt(middle * middle - seen);
        errors[axis] = variance / (cells * (variance - 1) * (variance - 1));
        for (int32_t column = 0; column < self->chosen; column++)
            self->loadings[column][axis] = components->axes[column][axis];
    }
}

/* Turns two axes so that their loadings' fourth powers have the greatest sum (quartimax). The angle
 * is a quarter of that of (along, across). */
static void turn_axes(const finder *self, int a, int b, double *errors)
{
    double along = 0, across = 0;
    for (int32_t column = 0; column < self->chosen; column++) {
        double x = self->loadings[column][a], y = self->loadings[column][b];
        double u = x * x - y * y, v = 2 * x * y;
        along += u * u - v * v;
        across += 2 * u * v;
    }
    double length = sqrt(along * along + across * across);
    double of_double = length > 0 ? sqrt(fmax(0, 1 + along / length) / 2) : 1;
    double cosine = sqrt((1 + of_double) / 2);
    double sine = copysign(sqrt(fmax(0, 1 - of_double) / 2), across);
    for (int32_t column = 0; column < self->chosen; column++) {
        double x = self->loadings[column][a], y = self->loadings[column][b];
        self->loadings[column][a] = (float)(cosine * x + sine * y);
        self->loadings[column][b] = (float)(cosine * y - sine * x);
    }
    double moved = sine * sine * (errors[b] - errors[a]);
    errors[a] += moved;
    errors[b] -= moved;
}

static void keep_clear_loadings(finder *self, const kc_components *components)
{
    double errors[KC_MOST_STATE_AXES] = {0};
    take_components(self, components, errors);
    int axes = self->states->axes;
    for (int sweep = 0; sweep < SWEEPS; sweep++)
        for (int a = 0; a < axes; a++)
            for (int b = a + 1; b < axes; b++)
                turn_axes(self, a, b, errors);
    for (int32_t column = 0; column < self->chosen; column++)
        for (int axis = 0; axis < axes; axis++)
            if (fabsf(self->loadings[column][axis]) <= CLEAR_LOADING * sqrt(errors[axis]))
                self->loadings[column][axis] = 0;
}

static kc_status find_loadings(finder *self, const kc_dataset *dataset, int threads,
                               kc_error *error)
{
    kc_status status;
    kc_components components = {0};
    int32_t *order = NULL;
    KC_TRY(KC_ALLOCATE(order, self->cells, error));
    for (int32_t i = 0; i < self->cells; i++)
        order[i] = i;
    self->table = (kc_component_table){.columns = self->chosen, .order = order};
    KC_TRY(KC_ALLOCATE(self->table.values,
                       (size_t)(self->cells + KC_PRODUCT_ROWS) * (size_t)self->chosen, error));
    KC_TRY(KC_ALLOCATE(self->loadings, self->chosen, error));
    KC_TRY(kc_dataset_visit_some(dataset, MOST_CELLS, add_row, self, error));
    standardise_columns(self->table);
    KC_TRY(kc_components_find(&components, self->table, threads, error));
    keep_clear_loadings(self, &components);
cleanup:
    kc_components_free(&components);
    free(self->table.values);
    free(order);
    return status;
}

static kc_status score_cell(void *context, int32_t cell, kc_sparse_entry *entries, int32_t count,
                            kc_error *error)
{
    (void)error;
    const finder *self = context;
    float scores[KC_MOST_STATE_AXES] = {0};
    size_t axes = (size_t)self->states->axes;
    find_residuals(self, entries, count, self->residuals);
    for (int32_t column = 0; column < self->chosen; column++)
        for (int axis = 0; axis < KC_MOST_STATE_AXES; axis++)
            scores[axis] += self->residuals[column] * self->loadings[column][axis];
    memcpy(self->states->scores + (size_t)cell * axes, scores, axes * sizeof *scores);
    return KC_OK;
}

kc_status kc_cell_states_find(kc_cell_states *states, const kc_dataset *dataset, bool has_counts,
                              int threads, kc_error *error)
{
    kc_status status;
    finder self = {.has_counts = has_counts, .states = states};
    *states = (kc_cell_states){0};
    KC_TRY(choose_genes(&self, dataset, error));
    if (self.chosen > 1)
        KC_TRY(find_loadings(&self, dataset, threads, error));
    if (states->axes == 0)
        goto cleanup;
    KC_TRY(KC_ALLOCATE(self.residuals, self.chosen, error));
    KC_TRY(KC_ALLOCATE(states->scores, (size_t)dataset->matrix.samples.count * (size_t)states->axes,
                       error));
    KC_TRY(kc_dataset_visit(dataset, NULL, score_cell, &self, error));
cleanup:
    free(self.weights);
    free(self.genes);
    free(self.column_of);
    free(self.loadings);
    free(self.residuals);
    return status;
}
