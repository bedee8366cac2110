/* Replaces cells by pools of similar ones. */
#include "analysis/prepare/steps.h"

#include "analysis/prepare/labels.h"
#include "analysis/prepare/pool_annotations.h"
#include "analysis/prepare/single_cells.h"
#include "core/log.h"
#include "io/matrix/samples.h"
#include "io/text/clean.h"

#include <stdio.h>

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
    kc_cell_states states = {0};
    kc_names labels = {0};
    kc_pools pools = {0};
    KC_CHECK(list_boundaries(&within, dataset, params, error));
    if (size == 1)
        return kc_single_cells_mark(dataset, error);
    KC_CHECK(kc_dataset_make_sparse(dataset, NULL, NULL, error));
    KC_CHECK(kc_single_cells_examine(&found, dataset, error));
    bool has_counts = found.counts == KC_COUNTS_PLAIN;
    KC_TRY(kc_column_list_label(&within, cells, &labels, error));
    KC_TRY(kc_cell_states_find(&states, dataset, has_counts, threads, error));
    KC_TRY(kc_pools_divide(&pools, &states, &dataset->matrix.samples, &labels, size, error));
    if (pools.count < 2)
        KC_TRY(kc_fail(error, "--pool %d would leave one pool of %d cells; lower it", size, cells));
    kc_log_info("%s %d cells into %d pools, by their likeness along %d components",
                has_counts ? "summed" : "averaged", cells, pools.count, states.axes);
    KC_TRY(replace_cells(dataset, &pools, has_counts, error));
cleanup:
    free(states.scores);
    kc_names_free(&labels);
    kc_pools_free(&pools);
    return status;
}
