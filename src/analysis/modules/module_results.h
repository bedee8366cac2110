/* All that kincc modules finds out, and the folder of tables that holds it. */
#ifndef KC_ANALYSIS_MODULES_MODULE_RESULTS_H
#define KC_ANALYSIS_MODULES_MODULE_RESULTS_H

#include "analysis/modules/associations.h"
#include "analysis/modules/enrichment.h"
#include "io/matrix/read.h"

typedef struct {
    kc_module_options modules;
    kc_set_test_options sets;
    bool all_memberships, guard_formulas;
} kc_module_results_options;

/* A zeroed one may be freed. */
typedef struct {
    const kc_module_results_options *options;
    const kc_gene_info *gene_info;
    const kc_features *features;
    const kc_dataset *cells; /* whose pools the samples are; or NULL. The caller sets it. */
    kc_modules modules;
    kc_associations associations;
    kc_gene_sets sets;
    kc_set_tests enrichment;
} kc_module_results;

/* Call first, so that a fault in the gene sets or a missing library costs no time. The options and
 * the info must outlive the results. Free it also after a failure. */
kc_status kc_module_results_prepare(kc_module_results *results,
                                    const kc_module_results_options *options, const kc_names *genes,
                                    const kc_gene_info *info, kc_error *error) KC_MUST_USE;

/* The network has those genes. `features` may be empty. Both must outlive the results. */
kc_status kc_module_results_run(kc_module_results *results, kc_pass_input *input,
                                const kc_features *features, kc_error *error) KC_MUST_USE;

/* A usage error if a table in this folder would replace `input`, which may be NULL. */
kc_status kc_module_results_check_not_input(const char *folder, const char *input,
                                            kc_error *error) KC_MUST_USE;

/* Into a folder that exists. No table is replaced until all are written, and then those of an
 * earlier run that this one does not make are removed. */
kc_status kc_module_results_write(const kc_module_results *results, const char *folder,
                                  kc_error *error) KC_MUST_USE;

void kc_module_results_free(kc_module_results *results);

#endif
