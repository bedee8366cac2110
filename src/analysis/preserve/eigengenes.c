/* The modules' eigengenes in the second cohort. */
#include "analysis/preserve/preserve.h"

#include "analysis/modules/eigengene.h"
#include "core/parallel.h"

#include <math.h>

typedef struct {
    const kc_profiles *eigengenes;
    const kc_stored_modules *modules;
    const kc_cohorts *cohorts;
} job;

static kc_status find_eigengene(void *context, int64_t module, int thread, kc_error *error)
{
    kc_status status = KC_OK;
    const job *self = context;
    const kc_matrix *matrix = self->cohorts->matrices[KC_SECOND_COHORT];
    const kc_stored_member *members = kc_stored_members(self->modules, (int32_t)module);
    int32_t size = kc_stored_size(self->modules, (int32_t)module), samples = matrix->samples.count;
    kc_eigengene eigengene = {.values = kc_profiles_row(self->eigengenes, (int32_t)module)};
    kc_profiles genes = {.samples = samples};
    double agreement = 0;
    (void)thread;
    KC_CHECK(KC_ALLOCATE(genes.values, (size_t)size * (size_t)samples, error));
    for (int32_t i = 0; i < size; i++) {
        int32_t gene = self->cohorts->partners[members[i].gene];
        for (int32_t s = 0; s < samples && gene >= 0; s++)
            kc_profiles_row(&genes, genes.genes)[s] =
                kc_matrix_row(matrix, gene)[self->cohorts->by_name[KC_SECOND_COHORT][s]];
        genes.genes += gene >= 0;
    }
    bool is_found = genes.genes >= KC_PRESERVE_LEAST_GENES;
    if (is_found)
        KC_TRY(kc_eigengene_find(&genes, &eigengene, error));
    for (int32_t i = 0, row = 0, both; i < size && is_found; i++)
        if (self->cohorts->partners[members[i].gene] >= 0) {
            double product =
                members[i].membership * kc_eigengene_correlate(kc_profiles_row(&genes, row++),
                                                               eigengene.values, samples, &both);
            agreement += isnan(product) ? 0 : product;
        }
    for (int32_t s = 0; s < samples; s++)
        eigengene.values[s] *= !is_found ? NAN : agreement < 0 ? -1 : 1;
cleanup:
    free(genes.values);
    return status;
}

kc_status kc_preserve_eigengenes(kc_profiles *eigengenes, const kc_stored_modules *modules,
                                 const kc_cohorts *cohorts, int threads, kc_error *error)
{
    *eigengenes =
        (kc_profiles){modules->count, cohorts->matrices[KC_SECOND_COHORT]->samples.count, NULL};
    KC_CHECK(KC_ALLOCATE(eigengenes->values, (size_t)modules->count * (size_t)eigengenes->samples,
                         error));
    return kc_parallel_for(threads, modules->count, find_eigengene,
                           &(job){eigengenes, modules, cohorts}, error);
}

void kc_preserve_print_eigengenes(const kc_profiles *eigengenes, const kc_cohorts *cohorts,
                                  kc_table *table)
{
    const kc_names *samples = &cohorts->matrices[KC_SECOND_COHORT]->samples;
    kc_table_put(table, "module\tsample\teigengene\n");
    for (int32_t m = 0; m < eigengenes->genes; m++)
        for (int32_t s = 0; s < samples->count; s++)
            KC_TABLE_ROW(table, KC_CELL_COUNT(m + 1),
                         KC_CELL_TEXT(kc_names_get(samples, cohorts->by_name[KC_SECOND_COHORT][s])),
                         KC_CELL_REAL(kc_profiles_row(eigengenes, m)[s]));
}
