/* Whether a module holds more of a gene set than chance would put there: the hypergeometric test.
 */
#ifndef KC_ANALYSIS_MODULES_ENRICHMENT_H
#define KC_ANALYSIS_MODULES_ENRICHMENT_H

#include "analysis/modules/gene_sets.h"
#include "analysis/modules/modules.h"

enum { KC_BACKGROUND_LINKED, KC_BACKGROUND_MEASURED };

/* What users type for each constant, in its order, ended by NULL. */
extern const char *const kc_background_names[];

typedef struct {
    kc_gene_set_file file; /* with no path: no sets */
    int32_t background;
    bool annotated_only;
    int32_t min_genes, max_genes; /* of a set, in the background; 0 is no maximum */
} kc_set_test_options;

/* Counts are of genes in the background. */
typedef struct {
    int32_t module, set;
    int32_t overlap, module_genes, set_genes;
    double fold, log_p, log_q;
} kc_set_test;

/* A zeroed one is empty. */
typedef struct {
    int32_t background, sets; /* the sets that were tested */
    kc_set_test *items;       /* those with an overlap: by module, then by rising p */
    size_t count, capacity;
} kc_set_tests;

/* Free the tests also after a failure. */
kc_status kc_set_tests_run(kc_set_tests *tests, const kc_modules *modules, const kc_gene_sets *sets,
                           const kc_set_test_options *options, kc_error *error) KC_MUST_USE;

void kc_set_tests_free(kc_set_tests *tests);

#endif
