/* A thread for each slot of this rank's devices. Chunks go in, and messages come out. */
#ifndef KC_ENGINE_WORKER_POOL_H
#define KC_ENGINE_WORKER_POOL_H

#include "engine/message.h"
#include "engine/setup.h"

typedef struct kc_worker_pool kc_worker_pool;

/* Takes over the set-up's devices and table, as its threads may outlive the run. Close the pool
 * also after a failure. */
kc_status kc_worker_pool_start(kc_worker_pool **pool, kc_setup *setup, kc_error *error) KC_MUST_USE;

/* The worker must be one of this rank's, and its last message must have been taken. */
void kc_worker_pool_give(kc_worker_pool *pool, int worker, kc_pair_range chunk);

/* Waits up to `seconds` for a worker's message, which the caller then owns. `message` stays empty
 * if none came. */
kc_status kc_worker_pool_take(kc_worker_pool *pool, double seconds, kc_bytes *message,
                              kc_error *error) KC_MUST_USE;

/* Fills one farewell for each device. */
void kc_worker_pool_farewells(kc_worker_pool *pool, kc_farewell *farewells);

/* Does not wait for a worker that is in the middle of a chunk. Accepts NULL. */
void kc_worker_pool_close(kc_worker_pool *pool);

#endif
