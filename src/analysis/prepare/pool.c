/* Pools similar cells. Those that may share a pool are halved along their widest axis, again and
 * again, so that the pools are disjoint and all but equal in size. */
#include "analysis/prepare/steps.h"

#include "analysis/prepare/cell_states.h"
#include "analysis/prepare/labels.h"
#include "analysis/prepare/pool_annotations.h"
#include "analysis/prepare/single_cells.h"
#include "core/log.h"
#include "io/matrix/samples.h"
#include "io/text/clean.h"

#include <stdio.h>

enum { AXES = KC_MOST_STATE_AXES, FAR_WIDER = 4 };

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

/* Adds each axis's sum of squares, and returns the widest. */
static int add_spreads(const pooler *self, part own, double spreads[AXES])
{
    double sums[AXES] = {0}, squares[AXES] = {0};
    int widest = 0;
    for (int32_t i = own.first; i < own.first + own.count; i++)
        for (int axis = 0; axis < self->states.axes; axis++) {
            double score = scores_of(&self->states, self->members[i])[axis];
            sums[axis] += score;
            squares[axis] += score * score;
        }
    for (int axis = 0; axis < self->states.axes; axis++) {
        spreads[axis] += squares[axis] - sums[axis] * sums[axis] / own.count;
        widest = spreads[axis] > spreads[widest] ? axis : widest;
    }
    return widest;
}

/* If each part took its own widest axis, how finely one program is divided would depend on another,
 * and their ranks would correlate. So all take the same, unless their own is far wider. */
static void sort_part(const pooler *self, part own, int common)
{
    double spreads[AXES] = {0};
    int widest = add_spreads(self, own, spreads);
    int axis = spreads[widest] > FAR_WIDER * spreads[common] ? widest : common;
    member *cells = self->members + own.first;
    for (int32_t i = 0; i < own.count; i++)
        cells[i].key = scores_of(&self->states, cells[i])[axis];
    qsort(cells, (size_t)own.count, sizeof *cells, compare_members);
}

/* Halves each part that is to give several pools. A part lies at the place of its first pool. */
static bool halve_parts(const pooler *self, part *parts)
{
    double spreads[AXES] = {0};
    int common = 0;
    bool any = false;
    for (int32_t i = 0; i < self->pools.count; i += parts[i].pools)
        if (parts[i].pools > 1)
            common = add_spreads(self, parts[i], spreads);
    for (int32_t i = 0; i < self->pools.count;) {
        part whole = parts[i];
        if (whole.pools > 1) {
            int32_t pools = whole.pools / 2;
            int32_t count = (int32_t)((int64_t)whole.count * pools / whole.pools);
            if (self->states.axes)
                sort_part(self, whole, common);
            parts[i] = (part){whole.first, count, pools};
            parts[i + pools] = (part){whole.first + count, whole.count - count, whole.pools - pools};
            any = true;
        }
        i += whole.pools;
    }
    return any;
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
    part *parts;
    KC_CHECK(KC_ALLOCATE(parts, cells, error));
    for (int32_t first = 0, end = 0; first < cells; first = end) {
        while (end < cells && self->members[end].key == self->members[first].key)
            end++;
        parts[self->pools.count] = (part){first, end - first, KC_MAX(1, (end - first) / size)};
        self->pools.count += parts[self->pools.count].pools;
    }
    while (halve_parts(self, parts))
        continue;
    for (int32_t pool = 0; pool < self->pools.count; pool++)
        self->pools.starts[pool + 1] = parts[pool].first + parts[pool].count;
    free(parts);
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
