/* Runs one job in its folder, jobs/ID. */
#ifndef KC_SERVER_JOB_H
#define KC_SERVER_JOB_H

#include "server/job_slots.h"
#include "server/server.h"

typedef struct {
    const kc_server *server;
    const kc_job_slot *slot;
    const kc_names *launcher; /* may be empty */
    kc_id id;                 /* empty while the slot is idle */
    atomic_bool is_cancelled;
    pthread_mutex_t lock; /* for the next two */
    double progress;      /* NaN if unknown */
    char message[256];
    FILE *log;
    double counted_until; /* the time up to which the database has its running time */
} kc_server_job;

/* `row` is the job's in the database. */
kc_status kc_job_run(kc_server_job *job, const json_t *row, kc_error *error) KC_MUST_USE;

/* Offers the job's network, which marks the job as done. */
kc_status kc_job_publish(kc_network_cache *cache, const json_t *row, kc_error *error) KC_MUST_USE;

#endif
