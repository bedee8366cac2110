#include "run/trailer.h"

#include "run/wait.h"

typedef struct {
    kc_pair_range range;
    int64_t offset;
} place;

struct kc_trailer {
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
    kc_trailer_state state;
    kc_status status;
    kc_error error;
};

kc_status kc_trailer_create(kc_trailer **trailer, const kc_journal *journal, kc_edge_sink sink,
                            const kc_network_header *header, kc_network_resources resources,
                            kc_error *error)
{
    KC_CHECK(KC_ALLOCATE(*trailer, 1, error));
    **trailer = (kc_trailer){.journal = journal,
                             .sink = sink,
                             .header = header,
                             .resources = resources,
                             .lock = PTHREAD_MUTEX_INITIALIZER,
                             .has_next = PTHREAD_COND_INITIALIZER,
                             .has_ended = PTHREAD_COND_INITIALIZER};
    return KC_OK;
}

static kc_status insert(kc_trailer *trailer, place added, kc_error *error)
{
    if (trailer->first > trailer->count / 2) {
        trailer->count -= trailer->first;
        memmove(trailer->places, trailer->places + trailer->first, trailer->count * sizeof added);
        trailer->first = 0;
    }
    KC_CHECK(kc_memory_reserve(&trailer->places, &trailer->capacity, trailer->count + 1,
                               sizeof added, error));
    /* Records come nearly in order, so its place is near the end. */
    size_t at = trailer->count++;
    for (; at > trailer->first && trailer->places[at - 1].range.begin > added.range.begin; at--)
        trailer->places[at] = trailer->places[at - 1];
    trailer->places[at] = added;
    return KC_OK;
}

kc_status kc_trailer_add(kc_trailer *trailer, const kc_entry *entry, kc_error *error)
{
    pthread_mutex_lock(&trailer->lock);
    kc_status status = insert(trailer, (place){entry->range, entry->offset}, error);
    bool is_awaited = entry->range.begin == trailer->state.pairs;
    pthread_mutex_unlock(&trailer->lock);
    if (is_awaited)
        pthread_cond_signal(&trailer->has_next);
    return status;
}

static bool has_next(const kc_trailer *trailer)
{
    return trailer->first < trailer->count &&
           trailer->places[trailer->first].range.begin == trailer->state.pairs;
}

/* Moves `*current` on to the record that follows it. Fails once the trailer is closing. */
static kc_status await_next(kc_trailer *trailer, place *current, kc_error *error)
{
    pthread_mutex_lock(&trailer->lock);
    trailer->state.pairs = current->range.end;
    while (!has_next(trailer) && !trailer->is_closing)
        pthread_cond_wait(&trailer->has_next, &trailer->lock);
    bool is_closing = trailer->is_closing;
    if (!is_closing)
        *current = trailer->places[trailer->first++];
    pthread_mutex_unlock(&trailer->lock);
    return is_closing ? kc_fail(error, "the network was given up") : KC_OK;
}

static kc_status write_network(kc_trailer *trailer, kc_network_summary *summary, kc_error *error)
{
    kc_status status;
    const kc_journal *journal = trailer->journal;
    int64_t pairs = kc_pair_count(journal->job.genes);
    kc_edge_sink sink = trailer->sink;
    kc_edges edges = kc_edges_empty(journal->job.samples);
    kc_bytes scratch = {0};
    KC_TRY(sink.open(sink.context, trailer->header, trailer->resources, error));
    for (place current = {0}; current.range.end < pairs;) {
        KC_TRY(await_next(trailer, &current, error));
        status =
            kc_scan_edges(journal->file, &journal->job, current.offset, &scratch, &edges, error);
        if (status != KC_OK)
            kc_error_prefix(error, "%s", journal->path);
        KC_TRY(status);
        KC_TRY(sink.append(sink.context, &edges, error));
    }
    pthread_mutex_lock(&trailer->lock);
    trailer->state.pairs = pairs;
    pthread_mutex_unlock(&trailer->lock);
    KC_TRY(sink.commit(sink.context, summary, error));
cleanup:
    kc_edges_free(&edges);
    kc_bytes_free(&scratch);
    return status;
}

static void *trail(void *argument)
{
    kc_trailer *trailer = argument;
    kc_network_summary summary = {0};
    kc_status status = write_network(trailer, &summary, &trailer->error);
    pthread_mutex_lock(&trailer->lock);
    trailer->status = status;
    trailer->state.is_finished = status == KC_OK;
    trailer->state.summary = summary;
    pthread_mutex_unlock(&trailer->lock);
    pthread_cond_signal(&trailer->has_ended);
    return NULL;
}

kc_status kc_trailer_start(kc_trailer *trailer, kc_error *error)
{
    if (!trailer->is_started)
        KC_CHECK(kc_wait_start_thread(&trailer->thread, trail, trailer, error));
    trailer->is_started = true;
    return KC_OK;
}

kc_status kc_trailer_poll(kc_trailer *trailer, double seconds, kc_trailer_state *state,
                          kc_error *error)
{
    pthread_mutex_lock(&trailer->lock);
    if (seconds > 0 && trailer->status == KC_OK && !trailer->state.is_finished)
        kc_wait_for(&trailer->has_ended, &trailer->lock, seconds);
    kc_status status = trailer->status;
    *state = trailer->state;
    if (status != KC_OK)
        *error = trailer->error;
    pthread_mutex_unlock(&trailer->lock);
    return status;
}

void kc_trailer_close(kc_trailer *trailer)
{
    if (!trailer)
        return;
    pthread_mutex_lock(&trailer->lock);
    trailer->is_closing = true;
    pthread_mutex_unlock(&trailer->lock);
    pthread_cond_signal(&trailer->has_next);
    if (trailer->is_started)
        pthread_join(trailer->thread, NULL);
    free(trailer->places);
    free(trailer);
}
