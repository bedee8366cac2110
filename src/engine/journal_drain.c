#include "engine/journal_drain.h"

#include "core/wait.h"

typedef struct {
    kc_pair_range range;
    int64_t offset;
} place;

struct kc_journal_drain {
    const kc_journal *journal;
    kc_edge_sink sink;
    const kc_network_header *header;
    kc_network_resources resources;
    pthread_t thread;
    bool is_started;

    pthread_mutex_t lock;
    pthread_cond_t has_next, has_ended;
    place *places; /* in order of pairs; those before `first` are written */
    size_t first, count, capacity;
    bool is_closing;
    kc_journal_drain_state state;
    kc_status status;
    kc_error error;
};

kc_status kc_journal_drain_create(kc_journal_drain **journal_drain, const kc_journal *journal,
                                  kc_edge_sink sink, const kc_network_header *header,
                                  kc_network_resources resources, kc_error *error)
{
    KC_CHECK(KC_ALLOCATE(*journal_drain, 1, error));
    **journal_drain = (kc_journal_drain){.journal = journal,
                                         .sink = sink,
                                         .header = header,
                                         .resources = resources,
                                         .lock = PTHREAD_MUTEX_INITIALIZER,
                                         .has_next = PTHREAD_COND_INITIALIZER,
                                         .has_ended = PTHREAD_COND_INITIALIZER};
    return KC_OK;
}

static kc_status insert(kc_journal_drain *journal_drain, place added, kc_error *error)
{
    if (journal_drain->first > journal_drain->count / 2) {
        journal_drain->count -= journal_drain->first;
        memmove(journal_drain->places, journal_drain->places + journal_drain->first,
                journal_drain->count * sizeof added);
        journal_drain->first = 0;
    }
    KC_CHECK(kc_memory_reserve(&journal_drain->places, &journal_drain->capacity,
                               journal_drain->count + 1, sizeof added, error));
    /* Records come nearly in order, so its place is near the end. */
    size_t at = journal_drain->count++;
    for (;
         at > journal_drain->first && journal_drain->places[at - 1].range.begin > added.range.begin;
         at--)
        journal_drain->places[at] = journal_drain->places[at - 1];
    journal_drain->places[at] = added;
    return KC_OK;
}

kc_status kc_journal_drain_add(kc_journal_drain *journal_drain, const kc_entry *entry,
                               kc_error *error)
{
    pthread_mutex_lock(&journal_drain->lock);
    kc_status status = insert(journal_drain, (place){entry->range, entry->offset}, error);
    bool is_awaited = entry->range.begin == journal_drain->state.pairs;
    pthread_mutex_unlock(&journal_drain->lock);
    if (is_awaited)
        pthread_cond_signal(&journal_drain->has_next);
    return status;
}

static bool has_next(const kc_journal_drain *journal_drain)
{
    return journal_drain->first < journal_drain->count &&
           journal_drain->places[journal_drain->first].range.begin == journal_drain->state.pairs;
}

/* Moves `*current` on to the record that follows it. Fails once the drain is closing. */
static kc_status await_next(kc_journal_drain *journal_drain, place *current, kc_error *error)
{
    pthread_mutex_lock(&journal_drain->lock);
    journal_drain->state.pairs = current->range.end;
    while (!has_next(journal_drain) && !journal_drain->is_closing)
        pthread_cond_wait(&journal_drain->has_next, &journal_drain->lock);
    bool is_closing = journal_drain->is_closing;
    if (!is_closing)
        *current = journal_drain->places[journal_drain->first++];
    pthread_mutex_unlock(&journal_drain->lock);
    return is_closing ? kc_fail(error, "the network was given up") : KC_OK;
}

static kc_status write_network(kc_journal_drain *journal_drain, kc_network_summary *summary,
                               kc_error *error)
{
    kc_status status;
    const kc_journal *journal = journal_drain->journal;
    int64_t pairs = kc_pair_count(journal->job.genes);
    kc_edge_sink sink = journal_drain->sink;
    kc_edges edges = kc_edges_empty(journal->job.samples);
    kc_bytes scratch = {0};
    KC_TRY(sink.open(sink.context, journal_drain->header, journal_drain->resources, error));
    for (place current = {0}; current.range.end < pairs;) {
        KC_TRY(await_next(journal_drain, &current, error));
        status =
            kc_scan_edges(journal->file, &journal->job, current.offset, &scratch, &edges, error);
        if (status != KC_OK)
            kc_error_prefix(error, "%s", journal->path);
        KC_TRY(status);
        KC_TRY(sink.append(sink.context, &edges, error));
    }
    pthread_mutex_lock(&journal_drain->lock);
    journal_drain->state.pairs = pairs;
    pthread_mutex_unlock(&journal_drain->lock);
    KC_TRY(sink.commit(sink.context, summary, error));
cleanup:
    kc_edges_free(&edges);
    kc_bytes_free(&scratch);
    return status;
}

static void *drain_as_it_grows(void *argument)
{
    kc_journal_drain *journal_drain = argument;
    kc_network_summary summary = {0};
    kc_status status = write_network(journal_drain, &summary, &journal_drain->error);
    pthread_mutex_lock(&journal_drain->lock);
    journal_drain->status = status;
    journal_drain->state.is_finished = status == KC_OK;
    journal_drain->state.summary = summary;
    pthread_mutex_unlock(&journal_drain->lock);
    pthread_cond_signal(&journal_drain->has_ended);
    return NULL;
}

kc_status kc_journal_drain_start(kc_journal_drain *journal_drain, kc_error *error)
{
    if (!journal_drain->is_started)
        KC_CHECK(
            kc_wait_start_thread(&journal_drain->thread, drain_as_it_grows, journal_drain, error));
    journal_drain->is_started = true;
    return KC_OK;
}

kc_status kc_journal_drain_poll(kc_journal_drain *journal_drain, double seconds,
                                kc_journal_drain_state *state, kc_error *error)
{
    pthread_mutex_lock(&journal_drain->lock);
    if (seconds > 0 && journal_drain->status == KC_OK && !journal_drain->state.is_finished)
        kc_wait_for(&journal_drain->has_ended, &journal_drain->lock, seconds);
    kc_status status = journal_drain->status;
    *state = journal_drain->state;
    if (status != KC_OK)
        *error = journal_drain->error;
    pthread_mutex_unlock(&journal_drain->lock);
    return status;
}

void kc_journal_drain_close(kc_journal_drain *journal_drain)
{
    if (!journal_drain)
        return;
    pthread_mutex_lock(&journal_drain->lock);
    journal_drain->is_closing = true;
    pthread_mutex_unlock(&journal_drain->lock);
    pthread_cond_signal(&journal_drain->has_next);
    if (journal_drain->is_started)
        pthread_join(journal_drain->thread, NULL);
    free(journal_drain->places);
    free(journal_drain);
}
