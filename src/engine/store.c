#include "engine/store.h"

#include "core/parallel.h"

#include <string.h>

static kc_status note_entry(kc_store *store, const kc_entry *entry, kc_error *error)
{
    store->edges += entry->edges;
    store->borderline.kept += entry->borderline.kept;
    store->borderline.dropped += entry->borderline.dropped;
    return store->journal_drain ? kc_journal_drain_add(store->journal_drain, entry, error) : KC_OK;
}

/* Starts the network from its first pair, with what the journal holds. */
static kc_status take_stock(kc_store *store, const kc_contents *contents, kc_ranges *done,
                            kc_error *error)
{
    const kc_setup *setup = store->setup;
    store->edges = 0;
    store->borderline = (kc_borderline_counts){0, 0};
    store->written = (kc_journal_drain_state){0};
    kc_ranges_free(done);
    if (setup->job.parts == 0) {
        kc_network_resources resources = {setup->threads, setup->budget.writer_bytes};
        KC_CHECK(kc_journal_drain_create(&store->journal_drain, &store->journal,
                                         kc_sink_choose(setup->request->sink, &store->file),
                                         &setup->header, resources, error));
    }
    for (size_t i = 0; i < contents->count; i++) {
        KC_CHECK(note_entry(store, &contents->entries[i], error));
        KC_CHECK(kc_ranges_add(done, contents->entries[i].range, error));
    }
    /* On a single core, scoring and writing would only spoil each other's caches. */
    bool is_one_core = kc_parallel_cores() == 1 && setup->device_set.workers == 1;
    return store->journal_drain && !is_one_core
               ? kc_journal_drain_start(store->journal_drain, error)
               : KC_OK;
}

kc_status kc_store_open(kc_store *store, const kc_setup *setup, kc_ranges *done, kc_error *error)
{
    kc_contents contents = {0};
    store->setup = setup;
    store->file.path = setup->request->output;
    kc_status status =
        kc_journal_open(&store->journal, setup->request->output, &setup->job, &contents, error);
    if (status == KC_OK)
        status = take_stock(store, &contents, done, error);
    free(contents.entries);
    return status;
}

kc_status kc_store_add(kc_store *store, const void *records, size_t length, kc_error *error)
{
    int64_t start = store->journal.length;
    KC_CHECK(kc_journal_append(&store->journal, records, length, error));
    for (size_t done = 0; done < length;) {
        kc_journal_record record = {0};
        memcpy(&record, (const char *)records + done, KC_MIN(sizeof record, length - done));
        if (!kc_journal_record_is_sound(&record, &store->journal.job))
            return kc_fail(error, "a worker's result was damaged on its way; check the network");
        kc_entry entry = kc_scan_entry(&record, start + (int64_t)done);
        KC_CHECK(note_entry(store, &entry, error));
        done += sizeof record + record.payload_bytes;
    }
    return KC_OK;
}

kc_status kc_store_revoke(kc_store *store, uint64_t author, kc_ranges *done, kc_error *error)
{
    kc_contents contents = {0};
    kc_journal_drain_close(store->journal_drain);
    store->journal_drain = NULL;
    kc_status status = kc_journal_revoke(&store->journal, author, &contents, error);
    if (status == KC_OK)
        status = take_stock(store, &contents, done, error);
    free(contents.entries);
    return status;
}

kc_status kc_store_poll(kc_store *store, kc_error *error)
{
    return store->journal_drain
               ? kc_journal_drain_poll(store->journal_drain, 0, &store->written, error)
               : KC_OK;
}

kc_status kc_store_finish(kc_store *store, double seconds, kc_error *error)
{
    if (!store->journal_drain) {
        KC_CHECK(kc_journal_publish(&store->journal, store->setup->header.matrix, error));
        store->written = (kc_journal_drain_state){
            .is_finished = true,
            .summary = {.edges = store->edges, .file_bytes = store->journal.length}};
        return KC_OK;
    }
    KC_CHECK(kc_journal_drain_start(store->journal_drain, error));
    KC_CHECK(kc_journal_drain_poll(store->journal_drain, seconds, &store->written, error));
    if (store->written.is_finished)
        kc_journal_remove(&store->journal);
    return KC_OK;
}

void kc_store_close(kc_store *store)
{
    kc_journal_drain_close(store->journal_drain);
    kc_network_writer_close(store->file.writer);
    kc_journal_close(&store->journal);
}
