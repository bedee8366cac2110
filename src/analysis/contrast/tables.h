/* The tables of changed links and of rewired genes. */
#ifndef KC_ANALYSIS_CONTRAST_TABLES_H
#define KC_ANALYSIS_CONTRAST_TABLES_H

#include "analysis/contrast/compare.h"

/* Adds these groups' rows to both, and fills the outcome's changes, ranking and pictures. */
kc_status kc_contrast_write(const kc_contrast_comparison *comparison, const kc_contrast_data *data,
                            const kc_groups *groups, const kc_contrast_options *options,
                            int threads, kc_contrast_outcome *outcome, kc_error *error) KC_MUST_USE;

#endif
