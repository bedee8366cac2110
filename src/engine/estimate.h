/* What a task will take, from trials of about a second. */
#ifndef KC_ENGINE_ESTIMATE_H
#define KC_ENGINE_ESTIMATE_H

#include "engine/report.h"

typedef struct {
    int64_t pairs, sampled_pairs;
    double edges;
    double scoring_seconds, total_seconds;
    double output_bytes, journal_bytes; /* the disk holds both at the end; a part is its journal */
} kc_estimate;

/* Of a task of every pair. Its trial is then the engine's latest task. */
kc_status kc_estimate_make(kc_estimate *estimate, kc_engine *engine, kc_task task,
                           const kc_run_times *times, kc_error *error) KC_MUST_USE;

#endif
