#include "analysis/modules/significance.h"

#include "core/parallel.h"
#include "core/stats/qvalues.h"

#include <math.h>

enum { GENES_IN_A_TASK = 256 };

typedef struct {
    const kc_module_results *results;
    const kc_feature *feature;
    kc_member *places;     /* by vertex: in the module in which it is strongest */
    kc_association *found; /* by vertex, and then by the feature's trait */
    double *logs;          /* by vertex */
} tester;

static kc_status test_genes(void *context, int64_t task, int thread, kc_error *error)
{
    const tester *self = context;
    const kc_modules *modules = &self->results->modules;
    int32_t first = (int32_t)task * GENES_IN_A_TASK;
    double *values;
    (void)thread;
    KC_CHECK(KC_ALLOCATE(values, 4 * (size_t)modules->samples, error));
    for (int32_t v = first; v < KC_MIN(first + GENES_IN_A_TASK, modules->graph.vertices); v++) {
        kc_modules_profile(modules, v, values);
        kc_association_test(values, modules->samples, self->feature, values + modules->samples,
                            self->found + (size_t)v * (size_t)kc_trait_count(self->feature));
    }
    free(values);
    return KC_OK;
}

static kc_status print_trait(const tester *self, int32_t trait, kc_table *table, kc_error *error)
{
    const kc_modules *modules = &self->results->modules;
    size_t genes = (size_t)modules->graph.vertices, traits = (size_t)kc_trait_count(self->feature);
    for (size_t v = 0; v < genes; v++)
        self->logs[v] = self->found[v * traits + (size_t)trait].log_p;
    KC_CHECK(kc_qvalues_adjust(self->logs, genes, 0, self->logs, error));
    for (size_t v = 0; v < genes; v++) {
        const char *gene = kc_modules_gene(modules, (int32_t)v);
        const kc_member *place = &self->places[v];
        kc_association found = self->found[v * traits + (size_t)trait];
        kc_table_cell cells[] = {
            KC_CELL_TEXT(gene),
            [1 + KC_ASSOCIATION_CELLS] = KC_CELL_COUNT(place->module < 0 ? -1 : place->module + 1),
            KC_CELL_REAL(place->membership),
            KC_CELL_TEXT(kc_gene_info_cell(self->results->gene_info, KC_GENE_SYMBOL, gene))};
        found.log_q = self->logs[v];
        kc_association_fill_cells(cells + 1, kc_trait_of(self->feature, trait), &found);
        kc_table_row(table, cells, KC_COUNT_OF(cells));
    }
    return KC_OK;
}

kc_status kc_significance_print(const kc_module_results *results, kc_table *table, kc_error *error)
{
    kc_status status;
    const kc_modules *modules = &results->modules;
    int32_t genes = modules->graph.vertices;
    tester self = {.results = results};
    KC_TRY(KC_ALLOCATE(self.places, genes, error));
    KC_TRY(KC_ALLOCATE(self.logs, genes, error));
    for (int32_t v = 0; v < genes; v++)
        self.places[v] = (kc_member){.module = KC_NO_GROUP, .strength = -1, .membership = NAN};
    for (int32_t m = 0; m < modules->count; m++)
        for (int32_t i = 0; i < modules->items[m].size; i++) {
            const kc_member *member = &modules->items[m].members[i];
            if (member->strength > self.places[member->vertex].strength)
                self.places[member->vertex] = *member;
        }
    for (int32_t f = 0; f < results->features->count; f++) {
        self.feature = &results->features->items[f];
        free(self.found);
        KC_TRY(
            KC_ALLOCATE(self.found, (size_t)genes * (size_t)kc_trait_count(self.feature), error));
        KC_TRY(kc_parallel_for(modules->input->threads, KC_DIVIDE_UP(genes, GENES_IN_A_TASK),
                               test_genes, &self, error));
        for (int32_t trait = 0; trait < kc_trait_count(self.feature); trait++)
            KC_TRY(print_trait(&self, trait, table, error));
    }
cleanup:
    free(self.places);
    free(self.found);
    free(self.logs);
    return status;
}
