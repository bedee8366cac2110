/* The q-values that follow from comparing real edges with shuffled ones, stratum by stratum. */
#ifndef KC_ANALYSIS_THRESHOLD_STRATA_H
#define KC_ANALYSIS_THRESHOLD_STRATA_H

#include "core/model/strata.h"

/* How to read a count of shuffled edges. A q-value uses {.unseen = 1}; the rest ask what more
 * shuffles might bring. */
typedef struct {
    double unseen;     /* added to it, as the next shuffled pair might have been the strongest */
    double deviations; /* taken from it, in standard deviations */
    int32_t
        first_bin; /* weaker shuffled edges were not counted, so weaker real ones get a q of 1 */
} kc_strata_reading;

/* Sets the q of each cell that has real edges. */
kc_status kc_strata_q_values(const kc_strata *real, const kc_strata *shuffled,
                             kc_strata_reading reading, double *q, kc_error *error) KC_MUST_USE;

#endif
