/* A thread for each slot of this rank's devices, for one task. Chunks go in, and messages come out.
 */
#ifndef KC_ENGINE_WORKER_POOL_H
#define KC_ENGINE_WORKER_POOL_H

#include "engine/segment.h"
#include "engine/state.h"

typedef struct kc_worker_pool kc_worker_pool;

/* Loads the engine's devices and takes them over, as its threads may outlive the task. Close the
 * pool also after a failure. */
kc_status kc_worker_pool_start(kc_worker_pool **pool, kc_engine *engine, const kc_order *order,
                               kc_segment *table, kc_error *error) KC_MUST_USE;

/* Takes over a KC_MESSAGE_CHUNK for a slot of this rank, whose last message must have been taken.
 */
void kc_worker_pool_give(kc_worker_pool *pool, kc_bytes *chunk);

/* Waits up to `seconds` for a worker's message, which the caller then owns. `message` stays empty
 * if none came. */
kc_status kc_worker_pool_take(kc_worker_pool *pool, double seconds, kc_bytes *message,
                              kc_error *error) KC_MUST_USE;

/* Fills a farewell for each device, and gives back those that are sound and idle. It does not wait
 * for a worker that is in the middle of a chunk. Accepts NULL. */
void kc_worker_pool_close(kc_worker_pool *pool, kc_farewell farewells[KC_MAX_DEVICES]);

#endif
