/* How the processes of a run reach each other. src/mpi implements it; rank 0 is the master.
 * Use it from one thread. A fault of the transport itself ends every rank. */
#ifndef KC_RUN_LINK_H
#define KC_RUN_LINK_H

#include "base/memory.h"

#include <stdbool.h>

typedef enum { KC_LINK_WORLD, KC_LINK_NODE } kc_link_scope;

typedef struct kc_link kc_link;
struct kc_link {
    int rank, ranks;
    int node;                  /* the lowest rank on this machine */
    int node_rank, node_ranks; /* among the ranks on this machine */
    bool has_lost_ranks;       /* some stopped answering, so nothing collective may follow */

    /* Collective: replaces `all` with what each rank of the scope gave, in order of rank. */
    kc_status (*gather)(kc_link *link, kc_link_scope scope, const void *mine, size_t length,
                        kc_bytes *all, kc_error *error) KC_MUST_USE;
    /* Collective: copies the master's bytes to the ranks that want them. */
    void (*spread)(kc_link *link, void *data, size_t length, bool wanted);

    /* Takes over the message, and does not wait. */
    void (*send)(kc_link *link, int rank, kc_bytes *message);
    /* Does not wait. True if a whole message has arrived, which the caller then owns. New ones are
     * let in only while those on their way in are under `room` bytes. */
    bool (*receive)(kc_link *link, size_t room, kc_bytes *message);
    /* Moves messages along. True if none is on its way in or out. */
    bool (*is_quiet)(kc_link *link);
};

/* The link of a process that has no others. */
kc_link *kc_link_solo(void);

/* Collective: returns the lowest failing rank's status. Only the master gets its message. */
kc_status kc_link_agree(kc_link *link, kc_status status, kc_error *error) KC_MUST_USE;

/* Collective: gives every rank the master's copy of a small value. */
kc_status kc_link_broadcast(kc_link *link, void *value, size_t length, kc_error *error) KC_MUST_USE;

/* Puts this rank and its machine before the message, unless it is the master. */
void kc_link_name_rank(const kc_link *link, kc_error *error);

/* How long to sleep between polls when nothing has come for `quiet_seconds`. */
static inline double kc_link_nap(double quiet_seconds, double longest)
{
    return KC_MIN(KC_MAX(quiet_seconds / 4, 20e-6), longest);
}

#endif
