/* Whether a pair's change between two groups holds from donor to donor. */
#ifndef KC_ANALYSIS_CONTRAST_ACROSS_DONORS_H
#define KC_ANALYSIS_CONTRAST_ACROSS_DONORS_H

#include "analysis/conditions/donors.h"

/* Each array has a value for each sample of group A, and then of B. `x` and `y` are standardised in
 * each group, and NaN in gaps; `x` is overwritten. `r` is the pair's common one. */
double kc_across_donors_log_p(const kc_donors *donors, const double *is_in_b, double *x,
                              const double *y, double r);

#endif
