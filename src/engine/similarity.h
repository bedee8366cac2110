/* The one driver, for a single process, many ranks and a batch chunk. */
#ifndef KC_ENGINE_SIMILARITY_H
#define KC_ENGINE_SIMILARITY_H

#include "engine/outcome.h"
#include "engine/request.h"

/* Scores the request's pairs, resuming from the output's journal if there is one, and writes the
 * network or the part, the run report and the last line.
 *
 * Call it on every rank. Only rank 0 gets the outcome and an error's message. The others return
 * when the pairs are scored, so they do not learn of a failure in the final write. */
kc_status kc_similarity_run(const kc_run_request *request, kc_outcome *outcome,
                            kc_error *error) KC_MUST_USE;

#endif
