/* Counts the edges that chance gives: scores shuffled matrices on the devices of every rank. */
#ifndef KC_ANALYSIS_THRESHOLD_PERMUTATION_NULL_H
#define KC_ANALYSIS_THRESHOLD_PERMUTATION_NULL_H

#include "analysis/threshold/strata.h"
#include "engine/device_set.h"

/* Set the first two fields and zero the rest. Devices are opened when first needed. */
typedef struct {
    const kc_run_resources *resources;
    kc_comm *comm;
    kc_local_devices *local;
    double *paces; /* of each rank, in pairs a second */
} kc_permutation_null;

/* On the master: adds shuffles to `tally` until it holds `pairs` or more. The counts depend on the
 * seed and on the targets asked for, and not on the devices. */
kc_status kc_permutation_null_draw(kc_permutation_null *chance, const kc_matrix *matrix,
                                   const kc_params *params, uint64_t seed, int64_t pairs,
                                   kc_strata *tally, kc_error *error) KC_MUST_USE;

/* Every rank calls this once. The master lets the others go; they work for it until then. */
kc_status kc_permutation_null_finish(kc_permutation_null *chance, kc_error *error) KC_MUST_USE;

#endif
