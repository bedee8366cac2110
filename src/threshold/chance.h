/* Counts the edges that chance gives: scores shuffled matrices on the devices of every rank. */
#ifndef KC_THRESHOLD_CHANCE_H
#define KC_THRESHOLD_CHANCE_H

#include "run/roster.h"
#include "threshold/strata.h"

/* Set the first two fields and zero the rest. Devices are opened when first needed. */
typedef struct {
    const kc_run_resources *resources;
    kc_link *link;
    kc_local_devices *local;
    double *paces; /* of each rank, in pairs a second */
} kc_chance;

/* On the master: adds shuffles to `tally` until it holds `pairs` or more. The counts depend on the
 * seed and on the targets asked for, and not on the devices. */
kc_status kc_chance_draw(kc_chance *chance, const kc_matrix *matrix, const kc_params *params,
                         uint64_t seed, int64_t pairs, kc_strata *tally,
                         kc_error *error) KC_MUST_USE;

/* Every rank calls this once. The master lets the others go; they work for it until then. */
kc_status kc_chance_finish(kc_chance *chance, kc_error *error) KC_MUST_USE;

#endif
