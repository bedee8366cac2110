/* Pools similar cells. Those that may share a pool are halved along their main axis, again and
 * again, so that the pools are disjoint and all but equal in size. */
#include "analysis/prepare/steps.h"

#include "analysis/prepare/cell_states.h"
#include "analysis/prepare/labels.h"
#include "analysis/prepare/pool_annotations.h"
#include "analysis/prepare/single_cells.h"
#include "core/log.h"
#include "io/matrix/samples.h"
#include "io/text/clean.h"

#include <math.h>
#include <stdio.h>

enum { AXES = KC_MOST_STATE_AXES, POWER_STEPS = 30, DEEPEST = 64 };

typedef struct {
    double key;
    int32_t place; /* in order of name, which breaks ties */
    int32_t cell;
} member;

typedef struct {
    kc_cell_states states;
    member *members;
    kc_pools pools;
} pooler;

typedef struct {
    int32_t first, count, pools;
} part;

static int compare_members(const void *left, const void *right)
{
    const member *a = left, *b = right;
    return a->key != b->key ? (a->key > b->key) - (a->key < b->key) : a->place - b->place;
}

static const float *scores_of(const kc_cell_states *states, member cell)
{
    return states->scores + (size_t)cell.cell * (size_t)states->axes;
}

static void find_covariance(const kc_cell_states *states, const member *cells, int32_t count,
                            double products[AXES][AXES])
{
    double sums[AXES] = {0};
    for (int32_t i = 0; i < count; i++) {
        const float *scores = scores_of(states, cells[i]);
        for (int a = 0; a < states->axes; a++) {
            sums[a] += scores[a];
            for (int b = 0; b <= a; b++)
                products[a][b] += (double)scores[a] * scores[b];
        }
    }
    for (int a = 0; a < states->axes; a++)
        for (int b = 0; b <= a; b++)
            products[b][a] = products[a][b] -= sums[a] * sums[b] / count;
}

/* By the power method. */
static void sort_along_main_axis(const kc_cell_states *states, member *cells, int32_t count)
{
    double products[AXES][AXES] = {{0}}, axis[AXES];
    find_covariance(states, cells, count, products);
    for (int a = 0; a < states->axes; a++)
        axis[a] = products[a][a];
    for (int step = 0; step < POWER_STEPS; step++) {
        double next[AXES] = {0}, largest = 0;
        for (int a = 0; a < states->axes; a++) {
            for (int b = 0; b < states->axes; b++)
                next[a] += products[a][b] * axis[b];
            largest = fmax(largest, fabs(next[a]));
        }
        for (int a = 0; a < states->axes; a++)
            axis[a] = largest > 0 ? next[a] / largest : 0;
    }
    for (int32_t i = 0; i < count; i++) {
        cells[i].key = 0;
        for (int a = 0; a < states->axes; a++)
            cells[i].key += axis[a] * scores_of(states, cells[i])[a];
    }
    qsort(cells, (size_t)count, sizeof *cells, compare_members);
}

static void divide(pooler *self, part whole)
{
    part waiting[DEEPEST] = {whole};
    for (int depth = 1; depth > 0;) {
        part next = waiting[--depth];
        if (next.pools == 1) {
            self->pools.starts[++self->pools.count] = next.first + next.count;
            continue;
        }
        if (self->states.axes)
            sort_along_main_axis(&self->states, self->members + next.first, next.count);
        int32_t pools = next.pools / 2, count = (int32_t)((int64_t)next.count * pools / next.pools);
        waiting[depth++] = (part){next.first + count, next.count - count, next.pools - pools};
        waiting[depth++] = (part){next.first, count, pools};
    }
}

/* Also the labels that later steps need every pool to have. */
static kc_status list_boundaries(kc_column_list *within, const kc_dataset *dataset,
                                 const kc_prepare_params *params, kc_error *error)
{
    const kc_annotations *annotations = &dataset->annotations;
    kc_column_list modelled = {0};
    if (params->donor)
        KC_CHECK(kc_column_list_add(within, annotations, params->donor, error));
    if (params->batch)
        KC_CHECK(kc_column_list_add(within, annotations, params->batch, error));
    KC_CHECK(kc_column_list_check_complete(within, &dataset->matrix.samples, error));
    KC_CHECK(kc_column_list_parse(within, annotations, params->pool_within, error));
    KC_CHECK(kc_column_list_parse(&modelled, annotations, params->covariates, error));
    KC_CHECK(kc_column_list_parse(&modelled, annotations, params->protect, error));
    KC_CHECK(kc_column_list_check_complete(&modelled, &dataset->matrix.samples, error));
    for (int i = 0; i < modelled.count; i++)
        if (kc_pool_annotations_are_labels(modelled.items[i]))
            KC_CHECK(kc_column_list_add(within, annotations, modelled.names[i], error));
    for (int32_t i = 0; params->groups && i < annotations->names.count; i++) {
        kc_span name = kc_clean_span(&annotations->names, i);
        if (kc_span_starts(kc_span_of(params->groups), name.data) &&
            strchr(",", params->groups[name.length]))
            KC_CHECK(kc_column_list_add(within, annotations, name.data, error));
    }
    return KC_OK;
}

/* Sorts the cells by their labels, whose number becomes their key, and then by name. */
static kc_status sort_cells(pooler *self, const kc_dataset *dataset, const kc_column_list *within,
                            kc_error *error)
{
    kc_status status;
    int32_t cells = dataset->matrix.samples.count, *by_name = NULL, *by_label = NULL;
    kc_names labels = {0};
    KC_TRY(kc_column_list_label(within, cells, &labels, error));
    KC_TRY(kc_names_sort(&labels, &by_label, error));
    KC_TRY(kc_names_sort(&dataset->matrix.samples, &by_name, error));
    for (int32_t i = 0, key = 0; i < cells; i++) {
        key += i && strcmp(kc_names_get(&labels, by_label[i]),
                           kc_names_get(&labels, by_label[i - 1])) != 0;
        self->members[by_label[i]].key = key;
        self->members[by_label[i]].cell = by_label[i];
        self->members[by_name[i]].place = i;
    }
    qsort(self->members, (size_t)cells, sizeof *self->members, compare_members);
cleanup:
    kc_names_free(&labels);
    free(by_label);
    free(by_name);
    return status;
}

static kc_status form_pools(pooler *self, const kc_dataset *dataset, const kc_column_list *within,
                            int32_t size, kc_error *error)
{
    int32_t cells = dataset->matrix.samples.count;
    KC_CHECK(KC_ALLOCATE(self->members, cells, error));
    KC_CHECK(KC_ALLOCATE(self->pools.cells, cells, error));
    KC_CHECK(KC_ALLOCATE(self->pools.starts, cells + 1, error));
    KC_CHECK(sort_cells(self, dataset, within, error));
    for (int32_t first = 0, end = 0; first < cells; first = end) {
        while (end < cells && self->members[end].key == self->members[first].key)
            end++;
        divide(self, (part){first, end - first, KC_MAX(1, (end - first) / size)});
    }
    for (int32_t i = 0; i < cells; i++)
        self->pools.cells[i] = self->members[i].cell;
    return self->pools.count >= 2
               ? KC_OK
               : kc_fail(error, "--pool %d would leave one pool of %d cells; lower it", size,
                         cells);
}

/* Fills `pooled`, but for its genes, and gives the cells their pools as their one annotation. */
static kc_status fill_pools(kc_dataset *pooled, kc_dataset *cells, const kc_pools *pools,
                            bool adds_up, kc_error *error)
{
    kc_status status;
    kc_names texts = {0}, *names = &pooled->matrix.samples;
    int32_t *pool_of = NULL;
    int digits = snprintf(NULL, 0, "%d", pools->count);
    KC_TRY(KC_ALLOCATE(pool_of, cells->matrix.samples.count, error));
    for (int32_t pool = 0; pool < pools->count; pool++) {
        KC_TRY(kc_names_printf(names, error, "pool%0*d", digits, pool + 1));
        for (int32_t i = pools->starts[pool]; i < pools->starts[pool + 1]; i++)
            pool_of[pools->cells[i]] = pool;
    }
    KC_TRY(kc_dataset_sum_groups(cells, pool_of, pools->count, !adds_up, &pooled->matrix.values,
                                 error));
    KC_TRY(kc_pool_annotations(&pooled->annotations, &cells->annotations, pools, error));
    for (int32_t i = 0; i < cells->matrix.samples.count; i++) {
        kc_span name = kc_clean_span(names, pool_of[i]);
        KC_TRY(kc_names_add(&texts, name.data, name.length, error));
    }
    kc_annotations_free(&cells->annotations);
    KC_TRY(kc_annotations_add(&cells->annotations, kc_span_of("pool"), &texts, true, error));
cleanup:
    kc_names_free(&texts);
    free(pool_of);
    return status;
}

static kc_status replace_cells(kc_dataset *dataset, const kc_pools *pools, bool adds_up,
                               kc_error *error)
{
    kc_dataset *cells;
    KC_CHECK(KC_ALLOCATE(cells, 1, error));
    *cells = (kc_dataset){dataset->matrix, dataset->sparse, dataset->annotations,
                          .max_memory = dataset->max_memory};
    dataset->matrix = (kc_matrix){0};
    dataset->sparse = NULL;
    dataset->annotations = (kc_annotations){0};
    dataset->cells = cells;
    KC_CHECK(kc_names_copy(&dataset->matrix.genes, &cells->matrix.genes, error));
    return fill_pools(dataset, cells, pools, adds_up, error);
}

kc_status kc_prepare_pool(kc_dataset *dataset, const kc_prepare_params *params, int threads,
                          kc_error *error)
{
    kc_status status;
    int32_t cells = dataset->matrix.samples.count;
    int32_t size = params->pool == KC_POOL_AUTO ? kc_single_cells_pool_size(cells) : params->pool;
    kc_column_list within = {0};
    kc_single_cells found;
    pooler self = {0};
    KC_CHECK(list_boundaries(&within, dataset, params, error));
    if (size == 1)
        return kc_single_cells_mark(dataset, error);
    KC_CHECK(kc_dataset_make_sparse(dataset, NULL, NULL, error));
    KC_CHECK(kc_single_cells_examine(&found, dataset, error));
    bool has_counts = found.counts == KC_COUNTS_PLAIN;
    KC_TRY(kc_cell_states_find(&self.states, dataset, has_counts, threads, error));
    KC_TRY(form_pools(&self, dataset, &within, size, error));
    kc_log_info("%s %d cells into %d pools, by their likeness along %d components",
                has_counts ? "summed" : "averaged", cells, self.pools.count, self.states.axes);
    KC_TRY(replace_cells(dataset, &self.pools, has_counts, error));
cleanup:
    free(self.states.scores);
    free(self.members);
    free(self.pools.cells);
    free(self.pools.starts);
    return status;
}
