#include "analysis/preserve/cohorts.h"

#include "io/annotations/gene_index.h"

#include <math.h>

static bool is_usable(const kc_matrix *matrix, int32_t gene)
{
    const float *row = kc_matrix_row(matrix, gene);
    float least = INFINITY, most = -INFINITY;
    int32_t present = 0;
    for (int32_t s = 0; s < matrix->samples.count; s++)
        if (!isnan(row[s])) {
            least = KC_MIN(least, row[s]);
            most = KC_MAX(most, row[s]);
            present++;
        }
    return 2 * present >= matrix->samples.count && least < most;
}

/* A name that is the same wins over any other word, and a symbol of several genes joins none. */
static void find_partners(kc_cohorts *cohorts, const kc_gene_index *index, const int32_t *order)
{
    const kc_matrix *first = cohorts->matrices[KC_FIRST_COHORT];
    const kc_matrix *second = cohorts->matrices[KC_SECOND_COHORT];
    for (int32_t gene = 0; gene < first->genes.count; gene++)
        cohorts->partners[gene] = -1;
    for (int32_t i = 0; i < second->genes.count; i++) {
        const char *name = kc_names_get(&second->genes, order[i]);
        kc_gene_match match = kc_gene_index_find(index, kc_span_of(name));
        if (match.count != 1 || !is_usable(second, order[i]))
            continue;
        int32_t gene = index->genes[*match.places];
        if (cohorts->partners[gene] < 0 || strcmp(name, kc_names_get(&first->genes, gene)) == 0)
            cohorts->partners[gene] = order[i];
    }
    for (int32_t place = 0; place < first->genes.count; place++)
        if (cohorts->partners[index->genes[place]] >= 0)
            cohorts->shared_genes[cohorts->shared++] = cohorts->partners[index->genes[place]];
}

kc_status kc_cohorts_join(kc_cohorts *cohorts, const kc_gene_info *info, kc_error *error)
{
    kc_status status;
    const kc_names *genes = &cohorts->matrices[KC_FIRST_COHORT]->genes;
    kc_gene_index index;
    int32_t *order = NULL;
    KC_TRY(kc_gene_index_make(&index, genes, info, error));
    KC_TRY(kc_names_sort(&cohorts->matrices[KC_SECOND_COHORT]->genes, &order, error));
    for (int i = 0; i < KC_COHORTS; i++)
        KC_TRY(kc_names_sort(&cohorts->matrices[i]->samples, &cohorts->by_name[i], error));
    KC_TRY(KC_ALLOCATE(cohorts->partners, genes->count, error));
    KC_TRY(KC_ALLOCATE(cohorts->shared_genes, genes->count, error));
    find_partners(cohorts, &index, order);
cleanup:
    kc_gene_index_free(&index);
    free(order);
    return status;
}

void kc_cohorts_free(kc_cohorts *cohorts)
{
    for (int i = 0; i < KC_COHORTS; i++)
        free(cohorts->by_name[i]);
    free(cohorts->partners);
    free(cohorts->shared_genes);
    *cohorts = (kc_cohorts){0};
}
