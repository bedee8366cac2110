/* How the processes of a run reach each other. engine/mpi.c implements it; rank 0 is the master.
 * Use it from one thread at a time. A fault of the transport itself ends every rank. */
#ifndef KC_ENGINE_COMM_H
#define KC_ENGINE_COMM_H

#include "core/memory.h"

#include <stdbool.h>

typedef enum { KC_COMM_WORLD, KC_COMM_NODE } kc_comm_scope;

typedef struct kc_segment kc_segment;

typedef struct kc_comm kc_comm;
struct kc_comm {
    int rank, ranks;
    int node;                  /* the lowest rank on this machine */
    int node_rank, node_ranks; /* among the ranks on this machine */
    bool has_lost_ranks;       /* some stopped answering, so nothing collective may follow */

    /* Collective: replaces `all` with what each rank of the scope gave, in order of rank. */
    kc_status (*gather)(kc_comm *comm, kc_comm_scope scope, const void *mine, size_t length,
                        kc_bytes *all, kc_error *error) KC_MUST_USE;

    /* Takes over the message, and does not wait. */
    void (*send)(kc_comm *comm, int rank, kc_bytes *message);
    /* Does not wait. True if a whole message has arrived, which the caller then owns. New ones are
     * let in only while those on their way in are under `room` bytes. */
    bool (*receive)(kc_comm *comm, size_t room, kc_bytes *message);
    /* Does not wait, and keeps a share in the segment until it has gone. */
    void (*send_segment)(kc_comm *comm, int rank, kc_segment *segment);
    /* Waits until all of it has come. */
    void (*receive_segment)(kc_comm *comm, int rank, kc_segment *segment);
    /* Moves messages along. True if none is on its way in or out. */
    bool (*is_quiet)(kc_comm *comm);
};

/* The comm of a process that has no others. */
kc_comm *kc_comm_solo(void);

/* Collective: returns the lowest failing rank's status. Only the master gets its message. */
kc_status kc_comm_agree(kc_comm *comm, kc_status status, kc_error *error) KC_MUST_USE;

/* Puts this rank and its machine before the message, unless it is the master. */
void kc_comm_name_rank(const kc_comm *comm, kc_error *error);

/* How long to sleep between polls when nothing has come for `quiet_seconds`. */
static inline double kc_comm_nap(double quiet_seconds, double longest)
{
    return KC_MIN(KC_MAX(quiet_seconds / 4, 20e-6), longest);
}

#endif
