/* Each gene's association with each annotation: WGCNA's gene significance. */
#ifndef KC_ANALYSIS_MODULES_SIGNIFICANCE_H
#define KC_ANALYSIS_MODULES_SIGNIFICANCE_H

#include "analysis/modules/module_results.h"

#define KC_SIGNIFICANCE_HEADINGS "gene\t" KC_ASSOCIATION_HEADINGS "\tmodule\tmembership"

/* Tests one annotation at a time, and prints its rows. The input's matrix must be loaded. */
kc_status kc_significance_print(const kc_module_results *results, kc_table *table,
                                kc_error *error) KC_MUST_USE;

#endif
