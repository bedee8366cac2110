/* A job's progress as server-sent events. */
#include "core/clock.h"
#include "server/queue.h"
#include "server/routes.h"

enum { QUIET_SECONDS = 2 }; /* then a comment, which finds out whether the client is still there */

typedef struct {
    kc_server *server;
    kc_id id;
    json_t *last;
    char *event;
    size_t sent;
} listener;

static bool has_ended(const json_t *job)
{
    return kc_json_get_text(job, "finished") != NULL;
}

/* NULL at the end of the stream. */
static char *await_event(listener *f)
{
    kc_error error;
    json_t *job;
    for (double since = kc_clock_now(); kc_clock_now() - since < QUIET_SECONDS;) {
        if (has_ended(f->last))
            return NULL;
        if (f->last)
            kc_queue_wait(f->server->queue);
        if (f->server->is_stopping ||
            kc_queue_find_job(f->server, f->id.text, &job, &error) != KC_OK || !job)
            return NULL;
        bool is_news = !json_equal(job, f->last);
        json_decref(f->last);
        f->last = job;
        if (is_news) {
            char *data = json_dumps(job, JSON_COMPACT | JSON_REAL_PRECISION(15));
            char *event = data ? kc_memory_printf(&error, "event: job\ndata: %s\n\n", data) : NULL;
            free(data);
            return event;
        }
    }
    return strdup(":\n\n");
}

static ssize_t read_events(void *context, uint64_t position, char *buffer, size_t room)
{
    listener *f = context;
    (void)position;
    if (!f->event || !f->event[f->sent]) {
        free(f->event);
        f->sent = 0;
        if (!(f->event = await_event(f)))
            return MHD_CONTENT_READER_END_OF_STREAM;
    }
    size_t length = strnlen(f->event + f->sent, room);
    memcpy(buffer, f->event + f->sent, length);
    f->sent += length;
    return (ssize_t)length;
}

static void release(void *context)
{
    listener *f = context;
    json_decref(f->last);
    free(f->event);
    free(f);
}

kc_status kc_api_events(kc_call *call)
{
    json_t *job;
    listener *f;
    KC_CHECK(kc_api_find_job(call, call->id, &job));
    json_decref(job);
    KC_CHECK(KC_ALLOCATE(f, 1, &call->error));
    f->server = call->server;
    memcpy(f->id.text, call->id, sizeof f->id.text - 1);
    struct MHD_Response *response =
        MHD_create_response_from_callback(MHD_SIZE_UNKNOWN, 4096, read_events, f, release);
    if (!response)
        release(f);
    return kc_reply(call, 200, response, "text/event-stream");
}
