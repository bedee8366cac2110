/* The ranks other than the master: they pass chunks to their pool, and results back. */
#ifndef KC_ENGINE_WORKER_RANK_H
#define KC_ENGINE_WORKER_RANK_H

#include "engine/outcome.h"
#include "engine/setup.h"

/* Works until the master dismisses it. The master reports every failure, so the error is empty. */
kc_status kc_worker_rank_run(kc_setup *setup, kc_error *error) KC_MUST_USE;

/* The master's side. */
kc_status kc_worker_rank_tell(kc_comm *comm, int rank, kc_message order,
                              kc_error *error) KC_MUST_USE;
void kc_worker_rank_dismiss_all(kc_comm *comm, kc_status status);

/* Takes their farewells. Ranks that do not answer soon are named and given up. */
void kc_worker_rank_await_all(kc_comm *comm, const kc_device_set *device_set,
                              kc_device_outcome *devices);

#endif
