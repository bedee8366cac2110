/* Runs one job in its folder, jobs/ID. */
#ifndef KC_DAEMON_JOB_H
#define KC_DAEMON_JOB_H

#include "daemon/lanes.h"
#include "daemon/server.h"

typedef struct {
    const kc_server *server;
    const kc_lane *lane;
    const kc_names *launcher; /* may be empty */
    kc_id id;                 /* empty while the lane is idle */
    atomic_bool is_cancelled;
    pthread_mutex_t lock; /* for the next two */
    double progress;      /* NaN if unknown */
    char message[256];
    FILE *log;
} kc_job;

/* `row` is the job's in the database. */
kc_status kc_job_run(kc_job *job, const json_t *row, kc_error *error) KC_MUST_USE;

/* Offers the job's network, which marks the job as done. */
kc_status kc_job_publish(kc_library *library, const json_t *row, kc_error *error) KC_MUST_USE;

#endif
