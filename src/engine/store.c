#include "engine/store.h"

#include "core/parallel.h"
#include "engine/chunk.h"

#include <string.h>

static kc_status note_entry(kc_store *store, const kc_entry *entry, kc_error *error)
{
    store->edges += entry->edges;
    store->borderline.kept += entry->borderline.kept;
    store->borderline.dropped += entry->borderline.dropped;
    return store->drain ? kc_journal_drain_add(store->drain, entry, error) : KC_OK;
}

/* Starts the network from its first pair, with what the journal holds. */
static kc_status take_stock(kc_store *store, const kc_contents *contents, kc_ranges *done,
                            kc_error *error)
{
    const kc_engine *engine = store->engine;
    const kc_task *task = store->task;
    store->edges = 0;
    store->borderline = (kc_borderline_counts){0, 0};
    store->written = (kc_journal_drain_state){0};
    kc_ranges_free(done);
    if (task->parts == 0 && !task->histogram && !task->nearest && task->trial_seconds == 0)
        KC_CHECK(kc_journal_drain_create(
            &store->drain, &store->journal, kc_pair_set_size(task->pairs, store->journal.job.genes),
            kc_sink_choose(task->sink, &store->file), &store->header,
            (kc_network_resources){engine->threads, engine->order.budget.writer_bytes}, error));
    for (size_t i = 0; i < contents->count; i++) {
        KC_CHECK(note_entry(store, &contents->entries[i], error));
        KC_CHECK(kc_ranges_add(done, contents->entries[i].range, error));
    }
    /* On a single core, scoring and writing would only spoil each other's caches. */
    bool is_one_core =
        kc_parallel_cores() == 1 && engine->all.count == 1 && engine->all.members->plan.slots == 1;
    return store->drain && !is_one_core ? kc_journal_drain_start(store->drain, error) : KC_OK;
}

kc_status kc_store_open(kc_store *store, kc_ranges *done, kc_error *error)
{
    const kc_task *task = store->task;
    const kc_run_job *job = &store->engine->order.job;
    kc_contents contents = {0};
    store->file.path = task->output;
    kc_status status =
        task->journals
            ? kc_journal_folder_take(task->journals, &store->journal, job, &contents, error)
            : kc_journal_open(&store->journal, task->output, job, &contents, error);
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
    kc_journal_drain_close(store->drain);
    store->drain = NULL;
    kc_status status = kc_journal_revoke(&store->journal, author, &contents, error);
    if (status == KC_OK)
        status = take_stock(store, &contents, done, error);
    free(contents.entries);
    return status;
}

kc_status kc_store_poll(kc_store *store, kc_error *error)
{
    return store->drain ? kc_journal_drain_poll(store->drain, 0, &store->written, error) : KC_OK;
}

static kc_status add_counts(kc_strata *histogram, const kc_bytes *data, kc_error *error)
{
    const kc_cell_count *cells = (const kc_cell_count *)data->data;
    for (size_t i = 0; i < data->length / sizeof *cells; i++) {
        if (cells[i].key >= 2 * KC_STRATA_CELLS)
            return kc_fail(error, "a record holds impossible counts");
        kc_strata_add(histogram, (int32_t)(cells[i].key / 2), cells[i].count);
        histogram->negative[cells[i].key / 2] += cells[i].key % 2 ? cells[i].count : 0;
    }
    return KC_OK;
}

static kc_status reduce_record(const kc_store *store, const kc_entry *entry, kc_bytes *data,
                               kc_edges *edges, kc_error *error)
{
    const kc_journal *journal = &store->journal;
    const kc_task *task = store->task;
    if (task->sink) {
        KC_CHECK(kc_scan_edges(journal->file, &journal->job, entry->offset, data, edges, error));
        return task->sink->append(task->sink->context, edges, error);
    }
    KC_CHECK(kc_scan_data(journal->file, &journal->job, entry->offset, data, error));
    return task->nearest ? kc_nearest_fill(task->nearest, entry->range, data, error)
                         : add_counts(task->histogram, data, error);
}

/* For a reducer that no dropped device may have touched, and for a trial, which has gaps. */
static kc_status reduce_at_the_end(kc_store *store, kc_error *error)
{
    kc_status status;
    const kc_journal *journal = &store->journal;
    const kc_task *task = store->task;
    kc_contents contents = {0};
    kc_bytes data = {0};
    kc_edges edges = kc_edges_empty(journal->job.samples);
    if (task->nearest)
        KC_CHECK(kc_nearest_create(task->nearest, task->selection, journal->job.genes, error));
    KC_TRY(kc_scan_records(journal->file, &journal->job, &contents, error));
    for (size_t i = 0; i < contents.count; i++)
        KC_TRY(reduce_record(store, &contents.entries[i], &data, &edges, error));
cleanup:
    if (status != KC_OK)
        kc_error_prefix(error, "%s", journal->path);
    free(contents.entries);
    kc_bytes_free(&data);
    kc_edges_free(&edges);
    return status;
}

kc_status kc_store_finish(kc_store *store, double seconds, kc_error *error)
{
    const kc_task *task = store->task;
    if (store->drain) {
        KC_CHECK(kc_journal_drain_start(store->drain, error));
        KC_CHECK(kc_journal_drain_poll(store->drain, seconds, &store->written, error));
    } else {
        KC_CHECK(task->sink || task->histogram || task->nearest
                     ? reduce_at_the_end(store, error)
                     : kc_journal_publish(&store->journal, task->matrix, error));
        store->written = (kc_journal_drain_state){
            .is_finished = true,
            .summary = {.edges = store->edges, .file_bytes = store->journal.length}};
    }
    if (store->written.is_finished && !task->journals)
        kc_journal_remove(&store->journal);
    return KC_OK;
}

void kc_store_close(kc_store *store)
{
    kc_journal_drain_close(store->drain);
    kc_network_writer_close(store->file.writer);
    kc_journal_close(&store->journal);
}
