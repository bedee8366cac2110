/* A matrix cut into two groups of samples. */
#ifndef KC_ANALYSIS_CONTRAST_SPLIT_H
#define KC_ANALYSIS_CONTRAST_SPLIT_H

#include "analysis/conditions/groups.h"
#include "core/model/matrix.h"
#include "core/model/params.h"

/* Both halves have the genes that vary over minsamp samples or more in each, in order of name.
 * Logs what it found. Free them also after a failure. */
kc_status kc_contrast_split(kc_matrix halves[2], const kc_matrix *matrix, const kc_groups *groups,
                            const kc_params *params, int threads, kc_error *error) KC_MUST_USE;

/* Whether two genes or more would be left. */
bool kc_contrast_is_possible(const kc_matrix *matrix, const kc_groups *groups,
                             const kc_params *params);

#endif
