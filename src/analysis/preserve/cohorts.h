/* The samples in which modules were found and another set, joined by their genes. */
#ifndef KC_ANALYSIS_PRESERVE_COHORTS_H
#define KC_ANALYSIS_PRESERVE_COHORTS_H

#include "core/model/matrix.h"
#include "io/annotations/gene_info.h"

enum { KC_FIRST_COHORT, KC_SECOND_COHORT, KC_COHORTS };

/* Set the matrices, and zero the rest. */
typedef struct {
    const kc_matrix *matrices[KC_COHORTS];
    int32_t *by_name[KC_COHORTS]; /* the samples */
    int32_t *partners;            /* by gene of the first: that of the second, or -1 */
    int32_t shared;
    int32_t *shared_genes; /* of the second, in order of their partners' names */
} kc_cohorts;

/* By name, or else by the first cohort's symbols. A gene of the second counts if it varies and has
 * half its values. Free the cohorts also after a failure. */
kc_status kc_cohorts_join(kc_cohorts *cohorts, const kc_gene_info *info,
                          kc_error *error) KC_MUST_USE;

void kc_cohorts_free(kc_cohorts *cohorts);

#endif
