/* The ranks other than the master: they pass chunks to their crews, and results back. */
#ifndef KC_RUN_FOLLOWER_H
#define KC_RUN_FOLLOWER_H

#include "run/outcome.h"
#include "run/setup.h"

/* Works until the master dismisses it. The master reports every failure, so the error is empty. */
kc_status kc_follower_run(kc_setup *setup, kc_error *error) KC_MUST_USE;

/* The master's side. */
kc_status kc_follower_tell(kc_link *link, int rank, kc_message order, kc_error *error) KC_MUST_USE;
void kc_follower_dismiss_all(kc_link *link, kc_status status);

/* Takes their farewells. Ranks that do not answer soon are named and given up. */
void kc_follower_await_all(kc_link *link, const kc_roster *roster, kc_device_outcome *devices);

#endif
