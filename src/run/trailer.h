/* A thread that follows a run through its journal, and writes the network in order of pairs. */
#ifndef KC_RUN_TRAILER_H
#define KC_RUN_TRAILER_H

#include "io/journal/journal.h"
#include "run/sink.h"

typedef struct kc_trailer kc_trailer;

/* The journal and the header must outlive it. Close it also after a failure. */
kc_status kc_trailer_create(kc_trailer **trailer, const kc_journal *journal, kc_edge_sink sink,
                            const kc_network_header *header, kc_network_resources resources,
                            kc_error *error) KC_MUST_USE;

/* Tells it of a record in the journal. They may come in any order, but must not overlap. */
kc_status kc_trailer_add(kc_trailer *trailer, const kc_entry *entry, kc_error *error) KC_MUST_USE;

/* Starts the thread, if it has not started. It commits the sink after the last pair. */
kc_status kc_trailer_start(kc_trailer *trailer, kc_error *error) KC_MUST_USE;

typedef struct {
    int64_t pairs; /* written so far */
    bool is_finished;
    kc_network_summary summary; /* once it is finished */
} kc_trailer_state;

/* Waits up to `seconds` for it to finish. Fails if it has failed. */
kc_status kc_trailer_poll(kc_trailer *trailer, double seconds, kc_trailer_state *state,
                          kc_error *error) KC_MUST_USE;

/* Stops it. Accepts NULL. */
void kc_trailer_close(kc_trailer *trailer);

#endif
