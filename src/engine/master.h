/* Rank 0's side of a task: deals chunks to every worker, its own too, and stores the results. */
#ifndef KC_ENGINE_MASTER_H
#define KC_ENGINE_MASTER_H

#include "engine/progress.h"
#include "engine/segment.h"
#include "engine/store.h"

/* Scores the pairs of `work` that are not `done`, by the engine's order. The other ranks may still
 * owe their farewells. */
kc_status kc_master_score(kc_engine *engine, kc_store *store, kc_segment *table,
                          const kc_ranges *work, const kc_ranges *done, kc_progress *progress,
                          kc_outcome *outcome, kc_error *error) KC_MUST_USE;

#endif
