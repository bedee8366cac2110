/* A gene table's memory: one copy on each machine, shared by its ranks. */
#ifndef KC_ENGINE_SEGMENT_H
#define KC_ENGINE_SEGMENT_H

#include "engine/comm.h"

#include <stdatomic.h>

struct kc_segment {
    void *data; /* aligned to 64 */
    size_t length;
    int id; /* by which other ranks attach to it; -1 if they cannot */
    atomic_int users;
};

/* Collective: the lowest rank that sees the same shared memory as this one. */
kc_status kc_segment_find_group(kc_comm *comm, int *group, kc_error *error) KC_MUST_USE;

/* Both make the caller a user. */
kc_status kc_segment_create(kc_segment **segment, size_t length, bool is_shared,
                            kc_error *error) KC_MUST_USE;
kc_status kc_segment_attach(kc_segment **segment, int id, size_t length,
                            kc_error *error) KC_MUST_USE;

static inline kc_segment *kc_segment_use(kc_segment *segment)
{
    segment->users++;
    return segment;
}

/* The last user frees it. Safe on any thread, and accepts NULL. */
void kc_segment_leave(kc_segment *segment);

#endif
