/* The comm between ranks, over MPI. */
#ifndef KC_ENGINE_MPI_H
#define KC_ENGINE_MPI_H

#include "engine/comm.h"

/* Joins the ranks that a launcher started. A process that is alone never starts MPI, which takes
 * time and may fail, and gets the solo comm. Call it once, on the main thread. */
kc_status kc_mpi_join(kc_comm **comm, kc_error *error) KC_MUST_USE;

/* Leaves them, and returns `status`. Among ranks it prints the error and empties it, since a
 * launcher ends all once one has failed. If ranks were lost, it ends the launch with `status`. */
kc_status kc_mpi_leave(kc_comm *comm, kc_status status, kc_error *error) KC_MUST_USE;

/* Its name and version, such as "Open MPI v5.0.8"; NULL in a build without MPI. */
const char *kc_mpi_library(void);

#endif
