#include "server/queue.h"

#include "core/folder.h"
#include "core/json.h"
#include "core/log.h"
#include "server/inputs.h"
#include "server/job.h"
#include "server/job_argv.h"

#include <wordexp.h>

typedef struct {
    kc_queue *queue;
    pthread_t thread;
    kc_server_job job;
} worker;

struct kc_queue {
    kc_server *server;
    kc_names launcher;
    int count, started;
    kc_job_slot slots[KC_MAX_DEVICES];
    worker workers[KC_MAX_DEVICES];
    pthread_mutex_t lock; /* for the workers' ids, and every change of a job's state */
    pthread_cond_t changed;
};

static kc_status split_launcher(kc_queue *queue, const char *launcher, kc_error *error)
{
    wordexp_t words;
    if (wordexp(launcher, &words, WRDE_NOCMD | WRDE_UNDEF) != 0)
        return kc_fail_usage(error, "--launcher takes a program and its arguments, such as "
                                    "'mpirun -np 4'; put anything more into a script");
    kc_status status = KC_OK;
    kc_path absolute;
    for (size_t i = 0; i < words.we_wordc && status == KC_OK; i++) {
        const char *word = words.we_wordv[i];
        /* A job runs in another folder. */
        if (i == 0 && *word != '/' && strchr(word, '/') && realpath(word, absolute.text))
            word = absolute.text;
        status = kc_job_argv_add(&queue->launcher, (const char *[]){word, NULL}, error);
    }
    wordfree(&words);
    return status;
}

kc_status kc_queue_create(kc_queue **created, kc_server *server, kc_error *error)
{
    KC_CHECK(KC_ALLOCATE(*created, 1, error));
    kc_queue *queue = *created;
    queue->server = server;
    pthread_mutex_init(&queue->lock, NULL);
    pthread_cond_init(&queue->changed, NULL);
    if (server->options.launcher)
        KC_CHECK(split_launcher(queue, server->options.launcher, error));
    return kc_job_slots_plan(server->options.devices, queue->slots, &queue->count, error);
}

static void wait_locked(kc_queue *queue, long milliseconds)
{
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    long nanoseconds = until.tv_nsec + milliseconds * 1000000;
    until = (struct timespec){until.tv_sec + nanoseconds / 1000000000, nanoseconds % 1000000000};
    pthread_cond_timedwait(&queue->changed, &queue->lock, &until);
}

static worker *worker_of(kc_queue *queue, const char *id)
{
    for (int i = 0; i < queue->count; i++)
        if (strcmp(queue->workers[i].job.id.text, id) == 0)
            return &queue->workers[i];
    return NULL;
}

/* The oldest job that this slot can run. One that wants a GPU which the server no longer has goes
 * to any slot, to fail there with the reason. */
static json_t *take_job(kc_queue *queue, const kc_job_slot *slot)
{
    json_t *rows;
    kc_error error;
    bool has_cuda = false;
    for (int i = 0; i < queue->count; i++)
        has_cuda |= queue->slots[i].backend == KC_BACKEND_CUDA;
    kc_status status =
        kc_database_run(queue->server->database, &rows, &error,
                        "SELECT id, kind, name, options FROM jobs WHERE state = 'queued' AND "
                        "(backend != 'cuda' OR ?) ORDER BY number LIMIT 1",
                        "i", (int64_t)(slot->backend == KC_BACKEND_CUDA || !has_cuda));
    json_t *row = status == KC_OK ? json_array_get(rows, 0) : NULL;
    int taken = 0;
    if (row)
        status = kc_database_change(queue->server->database, &taken, &error,
                                    "UPDATE jobs SET state = 'running', device = ?, started = "
                                    "coalesce(started, " KC_SQL_NOW
                                    ") WHERE id = ? AND state = 'queued'",
                                    "ss", slot->name, kc_json_get_text(row, "id"));
    if (status != KC_OK)
        kc_log_error("%s", error.message);
    row = taken ? json_incref(row) : NULL;
    json_decref(rows);
    return row;
}

/* Keeps trying while the disk is full, or the job would be running for ever. */
static void record_failure(kc_queue *queue, const char *id, const char *cause)
{
    kc_error error;
    kc_log_warning("job %s failed: %s", id, cause);
    while (kc_database_run(queue->server->database, NULL, &error,
                           "UPDATE jobs SET state = 'failed', error = ?, finished = " KC_SQL_NOW
                           " WHERE id = ? AND state = 'running'",
                           "ss", cause, id) != KC_OK &&
           !queue->server->is_stopping) {
        kc_log_error("%s", error.message);
        wait_locked(queue, 5000);
    }
}

static void *work(void *context)
{
    worker *self = context;
    kc_queue *queue = self->queue;
    kc_server_job *job = &self->job;
    kc_error error;
    pthread_mutex_lock(&queue->lock);
    while (!queue->server->is_stopping) {
        json_t *row = take_job(queue, job->slot);
        if (!row) {
            wait_locked(queue, 30000);
            continue;
        }
        snprintf(job->id.text, sizeof job->id.text, "%s", kc_json_get_text(row, "id"));
        job->is_cancelled = false;
        job->progress = NAN;
        job->message[0] = '\0';
        pthread_cond_broadcast(&queue->changed);
        pthread_mutex_unlock(&queue->lock);
        kc_log_info("job %s runs on %s", job->id.text, job->slot->name);
        kc_database_keep_room();
        kc_status status = kc_job_run(job, row, &error);
        pthread_mutex_lock(&queue->lock);
        if (status == KC_OK && !job->is_cancelled)
            status = kc_job_publish(&queue->server->cache, row, &error);
        if (job->is_cancelled || status == KC_OK)
            kc_log_info("job %s is %s", job->id.text, job->is_cancelled ? "cancelled" : "done");
        else if (!queue->server->is_stopping)
            record_failure(queue, job->id.text, error.message);
        job->id.text[0] = '\0';
        pthread_cond_broadcast(&queue->changed);
        json_decref(row);
    }
    pthread_mutex_unlock(&queue->lock);
    return NULL;
}

kc_status kc_queue_start(kc_queue *queue, kc_error *error)
{
    kc_database_keep_room();
    KC_CHECK(kc_database_run(
        queue->server->database, NULL, error,
        "UPDATE jobs SET state = 'queued', device = NULL WHERE state = 'running'", ""));
    for (; queue->started < queue->count; queue->started++) {
        worker *next = &queue->workers[queue->started];
        next->queue = queue;
        next->job.server = queue->server;
        next->job.slot = &queue->slots[queue->started];
        next->job.launcher = &queue->launcher;
        pthread_mutex_init(&next->job.lock, NULL);
        int refusal = pthread_create(&next->thread, NULL, work, next);
        if (refusal)
            return kc_fail(error, "cannot start a thread: %s", strerror(refusal));
    }
    return KC_OK;
}

void kc_queue_stop(kc_queue *queue)
{
    if (!queue)
        return;
    kc_queue_signal(queue);
    for (int i = 0; i < queue->started; i++)
        pthread_join(queue->workers[i].thread, NULL);
}

void kc_queue_free(kc_queue *queue)
{
    if (queue)
        kc_names_free(&queue->launcher);
    free(queue);
}

const kc_job_slot *kc_queue_find_slot(kc_queue *queue, kc_backend_kind backend)
{
    const kc_job_slot *found = NULL;
    pthread_mutex_lock(&queue->lock);
    for (int i = queue->count - 1; i >= 0; i--)
        if ((backend != KC_BACKEND_CUDA || queue->slots[i].backend == backend) &&
            (!found || !*queue->workers[i].job.id.text))
            found = &queue->slots[i];
    pthread_mutex_unlock(&queue->lock);
    return found;
}

void kc_queue_signal(kc_queue *queue)
{
    pthread_mutex_lock(&queue->lock);
    pthread_cond_broadcast(&queue->changed);
    pthread_mutex_unlock(&queue->lock);
}

void kc_queue_wait(kc_queue *queue)
{
    pthread_mutex_lock(&queue->lock);
    wait_locked(queue, 250);
    pthread_mutex_unlock(&queue->lock);
}

kc_status kc_queue_cancel(kc_queue *queue, const char *id, kc_error *error)
{
    pthread_mutex_lock(&queue->lock);
    kc_status status = kc_database_run(queue->server->database, NULL, error,
                                       "UPDATE jobs SET state = 'cancelled', finished = " KC_SQL_NOW
                                       " WHERE id = ? AND state IN ('queued', 'running')",
                                       "s", id);
    pthread_cond_broadcast(&queue->changed);
    for (worker *holder; status == KC_OK && (holder = worker_of(queue, id));) {
        holder->job.is_cancelled = true;
        wait_locked(queue, 1000);
    }
    pthread_mutex_unlock(&queue->lock);
    return status;
}

static kc_status delete_rows(kc_database *database, const char *id, kc_error *error)
{
    KC_CHECK(kc_inputs_delete_uploads(database, id, error));
    return kc_database_run(database, NULL, error, "DELETE FROM jobs WHERE id = ?", "s", id);
}

kc_status kc_queue_delete(kc_queue *queue, const char *id, kc_error *error)
{
    kc_path folder = kc_path_of("jobs/%s", id), index = kc_path_of("networks/%s", id);
    pthread_mutex_lock(&queue->lock);
    kc_status status = worker_of(queue, id)
                           ? kc_fail_usage(error, "job %s is running; cancel it first", id)
                           : delete_rows(queue->server->database, id, error);
    /* On a full disk, the files must go first, to make room for the change. */
    if (status == KC_FAILED) {
        kc_network_cache_forget(&queue->server->cache, id);
        kc_folder_remove(folder.text);
        status = delete_rows(queue->server->database, id, error);
    }
    pthread_mutex_unlock(&queue->lock);
    KC_CHECK(status);
    kc_network_cache_forget(&queue->server->cache, id);
    kc_folder_remove(folder.text);
    kc_folder_remove(index.text);
    return KC_OK;
}

static int64_t count_bytes(const char *job)
{
    kc_path folder = kc_path_of("jobs/%s", job), index = kc_path_of("networks/%s", job);
    return kc_folder_count_bytes(folder.text) + kc_folder_count_bytes(index.text);
}

void kc_queue_complete_job(kc_server *server, json_t *job)
{
    kc_queue *queue = server->queue;
    const char *state = kc_json_get_text(job, "state");
    json_object_set_new(job, "options", json_loads(kc_json_get_text(job, "options"), 0, NULL));
    json_object_set_new(job, "inputs",
                        kc_inputs_list(server->database, kc_json_get_text(job, "id")));
    json_object_set_new(job, "bytes",
                        kc_json_get_text(job, "finished")
                            ? json_integer(count_bytes(kc_json_get_text(job, "id")))
                            : json_null());
    json_object_set_new(job, "progress", strcmp(state, "done") == 0 ? json_real(1) : json_null());
    json_object_set_new(job, "message", json_null());
    if (strcmp(state, "running") != 0)
        return;
    pthread_mutex_lock(&queue->lock);
    worker *holder = worker_of(queue, kc_json_get_text(job, "id"));
    if (holder) {
        kc_server_job *live = &holder->job;
        pthread_mutex_lock(&live->lock);
        json_object_set_new(job, "progress", kc_json_real(live->progress));
        json_object_set_new(job, "message", kc_json_text(*live->message ? live->message : NULL));
        pthread_mutex_unlock(&live->lock);
    }
    pthread_mutex_unlock(&queue->lock);
}

kc_status kc_queue_find_job(kc_server *server, const char *id, json_t **job, kc_error *error)
{
    KC_CHECK(kc_database_row(server->database, "SELECT " KC_JOB_COLUMNS " FROM jobs WHERE id = ?",
                             id, job, error));
    if (*job)
        kc_queue_complete_job(server, *job);
    return KC_OK;
}

json_t *kc_queue_list_slots(kc_queue *queue)
{
    json_t *slots = json_array();
    if (!queue)
        return slots;
    pthread_mutex_lock(&queue->lock);
    for (int i = 0; i < queue->count; i++) {
        const char *id = queue->workers[i].job.id.text;
        kc_json_append(&slots, json_pack("{so ss?}", "name", kc_json_text(queue->slots[i].name),
                                         "job", *id ? id : NULL));
    }
    pthread_mutex_unlock(&queue->lock);
    return slots;
}
