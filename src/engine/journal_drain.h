/* A thread that follows a run through its journal, and writes the network in order of pairs. */
#ifndef KC_ENGINE_JOURNAL_DRAIN_H
#define KC_ENGINE_JOURNAL_DRAIN_H

#include "engine/sink.h"
#include "io/journal/journal.h"

typedef struct kc_journal_drain kc_journal_drain;

/* The journal and the header must outlive it. Close it also after a failure. */
kc_status kc_journal_drain_create(kc_journal_drain **drain, const kc_journal *journal,
                                  int64_t pairs, kc_edge_sink sink, const kc_network_header *header,
                                  kc_network_resources resources, kc_error *error) KC_MUST_USE;

/* Tells it of a record in the journal. They may come in any order, but must not overlap. */
kc_status kc_journal_drain_add(kc_journal_drain *drain, const kc_entry *entry,
                               kc_error *error) KC_MUST_USE;

/* Starts the thread, if it has not started. It commits the sink after the last pair. */
kc_status kc_journal_drain_start(kc_journal_drain *drain, kc_error *error) KC_MUST_USE;

typedef struct {
    int64_t pairs; /* written so far */
    bool is_finished;
    kc_network_summary summary; /* once it is finished */
} kc_journal_drain_state;

/* Waits up to `seconds` for it to finish. Fails if it has failed. */
kc_status kc_journal_drain_poll(kc_journal_drain *drain, double seconds,
                                kc_journal_drain_state *state, kc_error *error) KC_MUST_USE;

/* Stops it. Accepts NULL. */
void kc_journal_drain_close(kc_journal_drain *drain);

#endif
