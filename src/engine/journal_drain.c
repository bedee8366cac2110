#include "engine/journal_drain.h"

#include "core/wait.h"

typedef struct {
    kc_pair_range range;
    int64_t offset;
} place;

struct kc_journal_drain {
    const kc_journal *journal;
    int64_t pairs;
    kc_edge_sink sink;
    const kc_network_header *header;
    kc_network_resources resources;
    pthread_t thread;
    bool is_started;

    pthread_mutex_t lock;
    pthread_cond_t has_next;
    kc_wait_event has_ended;
    place *places; /* in order of pairs; those before `first` are written */
    size_t first, count, capacity;
    bool is_closing;
    kc_journal_drain_state state;
    kc_status status;
    kc_error error;
};

kc_status kc_journal_drain_create(kc_journal_drain **drain, const kc_journal *journal,
                                  int64_t pairs, kc_edge_sink sink, const kc_network_header *header,
                                  kc_network_resources resources, kc_error *error)
{
    KC_CHECK(KC_ALLOCATE(*drain, 1, error));
    **drain = (kc_journal_drain){.journal = journal,
                                 .pairs = pairs,
                                 .sink = sink,
                                 .header = header,
                                 .resources = resources,
                                 .lock = PTHREAD_MUTEX_INITIALIZER,
                                 .has_next = PTHREAD_COND_INITIALIZER};
    kc_wait_init(&(*drain)->has_ended);
    return KC_OK;
}

static kc_status insert(kc_journal_drain *drain, place added, kc_error *error)
{
    if (drain->first > drain->count / 2) {
        drain->count -= drain->first;
        memmove(drain->places, drain->places + drain->first, drain->count * sizeof added);
        drain->first = 0;
    }
    KC_CHECK(
        kc_memory_reserve(&drain->places, &drain->capacity, drain->count + 1, sizeof added, error));
    /* Records come nearly in order, so its place is near the end. */
    size_t at = drain->count++;
    for (; at > drain->first && drain->places[at - 1].range.begin > added.range.begin; at--)
        drain->places[at] = drain->places[at - 1];
    drain->places[at] = added;
    return KC_OK;
}

kc_status kc_journal_drain_add(kc_journal_drain *drain, const kc_entry *entry, kc_error *error)
{
    pthread_mutex_lock(&drain->lock);
    kc_status status = insert(drain, (place){entry->range, entry->offset}, error);
    bool is_awaited = entry->range.begin == drain->state.pairs;
    pthread_mutex_unlock(&drain->lock);
    if (is_awaited)
        pthread_cond_signal(&drain->has_next);
    return status;
}

static bool has_next(const kc_journal_drain *drain)
{
    return drain->first < drain->count &&
           drain->places[drain->first].range.begin == drain->state.pairs;
}

/* Moves `*current` on to the record that follows it. Fails once the drain is closing. */
static kc_status await_next(kc_journal_drain *drain, place *current, kc_error *error)
{
    pthread_mutex_lock(&drain->lock);
    drain->state.pairs = current->range.end;
    while (!has_next(drain) && !drain->is_closing)
        pthread_cond_wait(&drain->has_next, &drain->lock);
    bool is_closing = drain->is_closing;
    if (!is_closing)
        *current = drain->places[drain->first++];
    pthread_mutex_unlock(&drain->lock);
    return is_closing ? kc_fail(error, "the network was given up") : KC_OK;
}

static kc_status write_network(kc_journal_drain *drain, kc_network_summary *summary,
                               kc_error *error)
{
    kc_status status;
    const kc_journal *journal = drain->journal;
    int64_t pairs = drain->pairs;
    kc_edge_sink sink = drain->sink;
    kc_edges edges = kc_edges_empty(journal->job.samples);
    kc_bytes scratch = {0};
    KC_TRY(sink.open(sink.context, drain->header, drain->resources, error));
    for (place current = {0}; current.range.end < pairs;) {
        KC_TRY(await_next(drain, &current, error));
        status =
            kc_scan_edges(journal->file, &journal->job, current.offset, &scratch, &edges, error);
        if (status != KC_OK)
            kc_error_prefix(error, "%s", journal->path);
        KC_TRY(status);
        KC_TRY(sink.append(sink.context, &edges, error));
    }
    pthread_mutex_lock(&drain->lock);
    drain->state.pairs = pairs;
    pthread_mutex_unlock(&drain->lock);
    KC_TRY(sink.commit(sink.context, summary, error));
cleanup:
    kc_edges_free(&edges);
    kc_bytes_free(&scratch);
    return status;
}

static void *drain_as_it_grows(void *argument)
{
    kc_journal_drain *drain = argument;
    kc_network_summary summary = {0};
    kc_status status = write_network(drain, &summary, &drain->error);
    pthread_mutex_lock(&drain->lock);
    drain->status = status;
    drain->state.is_finished = status == KC_OK;
    drain->state.summary = summary;
    pthread_mutex_unlock(&drain->lock);
    pthread_cond_signal(&drain->has_ended.condition);
    return NULL;
}

kc_status kc_journal_drain_start(kc_journal_drain *drain, kc_error *error)
{
    if (!drain->is_started)
        KC_CHECK(kc_wait_start_thread(&drain->thread, drain_as_it_grows, drain, error));
    drain->is_started = true;
    return KC_OK;
}

kc_status kc_journal_drain_poll(kc_journal_drain *drain, double seconds,
                                kc_journal_drain_state *state, kc_error *error)
{
    pthread_mutex_lock(&drain->lock);
    if (seconds > 0 && drain->status == KC_OK && !drain->state.is_finished)
        kc_wait_for(&drain->has_ended, &drain->lock, seconds);
    kc_status status = drain->status;
    *state = drain->state;
    if (status != KC_OK)
        *error = drain->error;
    pthread_mutex_unlock(&drain->lock);
    return status;
}

void kc_journal_drain_close(kc_journal_drain *drain)
{
    if (!drain)
        return;
    pthread_mutex_lock(&drain->lock);
    drain->is_closing = true;
    pthread_mutex_unlock(&drain->lock);
    pthread_cond_signal(&drain->has_next);
    if (drain->is_started)
        pthread_join(drain->thread, NULL);
    free(drain->places);
    free(drain);
}
