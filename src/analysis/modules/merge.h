/* Joins groups of genes whose mean profiles are alike. */
#ifndef KC_ANALYSIS_MODULES_MERGE_H
#define KC_ANALYSIS_MODULES_MERGE_H

#include "analysis/modules/modules.h"

/* Again and again, the two most alike among the groups of `least` genes or more, while the means of
 * their standardised rows in `matrix` correlate at `bar`. Where some links are negative, a gene or
 * a group counts with whichever sign fits. */
kc_status kc_merge_alike(kc_labelling *labelling, const kc_modules *modules,
                         const kc_matrix *matrix, int32_t least, double bar,
                         kc_error *error) KC_MUST_USE;

#endif
