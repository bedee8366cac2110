/* The link between ranks, over MPI. */
#ifndef KC_MPI_LAUNCH_H
#define KC_MPI_LAUNCH_H

#include "run/link.h"

/* Joins the ranks that a launcher started. A process that is alone never starts MPI, which takes
 * time and may fail, and gets the solo link. Call it once, on the main thread. */
kc_status kc_launch_join(kc_link **link, kc_error *error) KC_MUST_USE;

/* Leaves them, and returns `status`. Among ranks it prints the error and empties it, since a
 * launcher ends all once one has failed. If ranks were lost, it ends the launch with `status`. */
kc_status kc_launch_leave(kc_link *link, kc_status status, kc_error *error) KC_MUST_USE;

#endif
