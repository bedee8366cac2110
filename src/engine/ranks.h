/* Telling the other ranks of a task, of its end, and of the end of the launch. */
#ifndef KC_ENGINE_RANKS_H
#define KC_ENGINE_RANKS_H

#include "engine/segment.h"
#include "engine/state.h"

/* How long the master waits for a rank that has nothing to do but answer. */
#define KC_RANK_PATIENCE_SECONDS 3.0

/* Sends a message from this rank, which fills in its number. */
kc_status kc_ranks_tell(kc_comm *comm, int rank, kc_message head, const void *body, size_t length,
                        kc_error *error) KC_MUST_USE;

/* On the master: sends the engine's order and its table to the ranks that owe no farewell.
 * `*invited` is their number. */
kc_status kc_ranks_invite(kc_engine *engine, kc_segment *table, int *invited,
                          kc_error *error) KC_MUST_USE;

/* On another rank: gets the table of a KC_MESSAGE_TASK, and passes both on. */
kc_status kc_ranks_accept(kc_engine *engine, const kc_bytes *task, kc_segment **table,
                          kc_error *error) KC_MUST_USE;

/* On the master: true, with the message, if one of the latest task has come. Takes the farewells.
 */
bool kc_ranks_receive(kc_engine *engine, size_t room, kc_bytes *message);

/* Ends the task on the ranks that were invited to it. */
void kc_ranks_dismiss(kc_engine *engine);

/* Waits for their farewells, and names those that do not answer soon. */
void kc_ranks_await(kc_engine *engine);

/* Lets the ranks leave, or marks the comm if some do not answer. */
void kc_ranks_release(kc_engine *engine);

#endif
