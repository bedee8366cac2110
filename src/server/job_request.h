/* The body of a request for a job, a reading or an estimate. */
#ifndef KC_SERVER_JOB_REQUEST_H
#define KC_SERVER_JOB_REQUEST_H

#include "server/job_argv.h"
#include "server/routes.h"

/* It points into the call's body. */
typedef struct {
    const kc_command *command;
    const char *matrix; /* an upload */
    json_t *options;
    kc_backend_kind backend;
    const kc_job_slot *slot; /* one that can run it */
    kc_id id;
    kc_path folder; /* jobs/ID, which holds the inputs */
} kc_job_request;

/* Checks the body, and makes the folder. Remove that unless a job comes of it. */
kc_status kc_job_request_take(kc_call *call, kc_job_request *order) KC_MUST_USE;

#endif
