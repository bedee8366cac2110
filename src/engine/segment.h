/* The gene table's memory: one copy on each machine, shared by its ranks. */
#ifndef KC_ENGINE_SEGMENT_H
#define KC_ENGINE_SEGMENT_H

#include "engine/comm.h"

/* A zeroed one may be freed. */
typedef struct {
    void *data; /* aligned to 64 */
    size_t length;
    bool is_shared;
} kc_segment;

/* Collective, and so is its status. */
kc_status kc_segment_create(kc_segment *segment, kc_comm *comm, size_t length,
                            kc_error *error) KC_MUST_USE;

/* Collective: once it returns, every rank sees what the master put there. */
kc_status kc_segment_spread(kc_segment *segment, kc_comm *comm, kc_error *error) KC_MUST_USE;

/* Needs no other rank, and is safe on any thread. */
void kc_segment_free(kc_segment *segment);

#endif
