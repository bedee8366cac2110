/* Where the master puts results: into the journal, and from there into the task's reducer. */
#ifndef KC_ENGINE_STORE_H
#define KC_ENGINE_STORE_H

#include "core/model/ranges.h"
#include "engine/journal_drain.h"
#include "engine/state.h"

/* Fill the first three, and zero the rest. It must not move while it is open. */
typedef struct {
    const kc_engine *engine;
    const kc_task *task;
    kc_network_header header;

    kc_journal journal;
    kc_file_sink file;
    kc_journal_drain *drain; /* NULL unless edges go to a sink as they come */
    kc_journal_drain_state written;
    int64_t edges; /* in the journal */
    kc_borderline_counts borderline;
} kc_store;

/* Replaces `done` with the pairs that earlier runs left in the journal. */
kc_status kc_store_open(kc_store *store, kc_ranges *done, kc_error *error) KC_MUST_USE;

/* Takes whole records, one after another. */
kc_status kc_store_add(kc_store *store, const void *records, size_t length,
                       kc_error *error) KC_MUST_USE;

/* Voids an author's records, and replaces `done` with the pairs that are left. */
kc_status kc_store_revoke(kc_store *store, uint64_t author, kc_ranges *done,
                          kc_error *error) KC_MUST_USE;

/* Brings `written` up to date. Fails if the writer has failed. */
kc_status kc_store_poll(kc_store *store, kc_error *error) KC_MUST_USE;

/* Call it once every pair is done, and again until `written.is_finished`. */
kc_status kc_store_finish(kc_store *store, double seconds, kc_error *error) KC_MUST_USE;

void kc_store_close(kc_store *store);

#endif
