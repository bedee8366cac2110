/* A thread for each slot of this rank's devices. Chunks go in, and messages come out. */
#ifndef KC_RUN_CREW_H
#define KC_RUN_CREW_H

#include "run/message.h"
#include "run/setup.h"

typedef struct kc_crew kc_crew;

/* Takes over the set-up's devices and table, as its threads may outlive the run. Close the crew
 * also after a failure. */
kc_status kc_crew_start(kc_crew **crew, kc_setup *setup, kc_error *error) KC_MUST_USE;

/* The worker must be one of this rank's, and its last message must have been taken. */
void kc_crew_give(kc_crew *crew, int worker, kc_pair_range chunk);

/* Waits up to `seconds` for a worker's message, which the caller then owns. `message` stays empty
 * if none came. */
kc_status kc_crew_take(kc_crew *crew, double seconds, kc_bytes *message,
                       kc_error *error) KC_MUST_USE;

/* Fills one farewell for each device. */
void kc_crew_farewells(kc_crew *crew, kc_farewell *farewells);

/* Does not wait for a worker that is in the middle of a chunk. Accepts NULL. */
void kc_crew_close(kc_crew *crew);

#endif
