/* What a job will take, from a sample of its pairs. */
#ifndef KC_ENGINE_ESTIMATE_H
#define KC_ENGINE_ESTIMATE_H

#include "engine/probe.h"

typedef struct {
    int64_t pairs, sampled_pairs;
    double edges;
    double scoring_seconds, total_seconds;
    double output_bytes, journal_bytes; /* the disk holds both at the end; a part is its journal */
    kc_probe *probes;                   /* for each device of the device set; release with free() */
} kc_estimate;

/* Collective, and so is its status. Only the master gets the figures. */
kc_status kc_estimate_make(kc_estimate *estimate, const kc_setup *setup,
                           kc_error *error) KC_MUST_USE;

#endif
