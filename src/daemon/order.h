/* The body of a request for a job, a reading or an estimate. */
#ifndef KC_DAEMON_ORDER_H
#define KC_DAEMON_ORDER_H

#include "daemon/recipe.h"
#include "daemon/routes.h"

/* It points into the call's body. */
typedef struct {
    const kc_command *command;
    const char *matrix, *annotations; /* uploads */
    json_t *options;
    kc_backend_kind backend;
    const kc_lane *lane; /* one that can run it */
    kc_id id;
    kc_path folder; /* jobs/ID, which holds the inputs */
} kc_order;

/* Checks the body, and makes the folder. Remove that unless a job comes of it. */
kc_status kc_order_take(kc_call *call, kc_order *order) KC_MUST_USE;

#endif
