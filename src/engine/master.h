/* Rank 0's side of a run: deals chunks to every worker, its own too, and stores the results. */
#ifndef KC_ENGINE_MASTER_H
#define KC_ENGINE_MASTER_H

#include "engine/outcome.h"
#include "engine/setup.h"

/* Fills a zeroed `devices`, one for each in the device set; the caller frees their faults. */
kc_status kc_master_run(kc_setup *setup, kc_outcome *outcome, kc_device_outcome *devices,
                        kc_error *error) KC_MUST_USE;

#endif
