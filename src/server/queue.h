/* Runs the database's jobs, oldest first, with a thread for each slot. */
#ifndef KC_SERVER_QUEUE_H
#define KC_SERVER_QUEUE_H

#include "server/job_slots.h"
#include "server/server.h"

typedef struct kc_queue kc_queue;

/* For kc_queue_complete_job. */
#define KC_JOB_COLUMNS                                                                             \
    "id, kind, name, options, state, device, error, created, started, finished, "                  \
    "milliseconds / 1e3 AS seconds, "                                                              \
    "iif(state = 'done', id, NULL) AS network, iif(state = 'queued', (SELECT count(*) FROM jobs "  \
    "AS other WHERE other.state = 'running' OR (other.state = 'queued' AND other.number < "        \
    "jobs.number)), NULL) AS jobs_ahead"

/* Finds the devices, and starts no thread. Free the queue also after a failure. */
kc_status kc_queue_create(kc_queue **queue, kc_server *server, kc_error *error) KC_MUST_USE;

/* Jobs that were running when the last server ended are queued again, in their old places. */
kc_status kc_queue_start(kc_queue *queue, kc_error *error) KC_MUST_USE;

/* Both accept NULL. Set the server's `is_stopping` first. */
void kc_queue_stop(kc_queue *queue);
void kc_queue_free(kc_queue *queue);

/* A slot that can run this back end, idle if there is one; or NULL. */
const kc_job_slot *kc_queue_find_slot(kc_queue *queue, kc_backend_kind backend);

/* Tells the slots, and those who wait, that the database's jobs have changed. */
void kc_queue_signal(kc_queue *queue);

/* Returns at the next such change, or after a quarter of a second. */
void kc_queue_wait(kc_queue *queue);

/* Returns once the job has stopped. One that has ended stays as it is. */
kc_status kc_queue_cancel(kc_queue *queue, const char *id, kc_error *error) KC_MUST_USE;

/* Deletes the job with all that it has, and its uploads unless another has them too. A usage error
 * if it is running. */
kc_status kc_queue_delete(kc_queue *queue, const char *id, kc_error *error) KC_MUST_USE;

/* Makes a row of KC_JOB_COLUMNS the API's Job. */
void kc_queue_complete_job(kc_server *server, json_t *job);

/* NULL if there is no such job. */
kc_status kc_queue_find_job(kc_server *server, const char *id, json_t **job,
                            kc_error *error) KC_MUST_USE;

/* Each slot's name and job. Accepts NULL. */
json_t *kc_queue_list_slots(kc_queue *queue);

#endif
