/* A dry run: the plan of a job, and what it will take. */
#ifndef KC_ENGINE_PLAN_H
#define KC_ENGINE_PLAN_H

#include "engine/request.h"

#include <stdio.h>

/* Call it on every rank; rank 0 prints. The request may lack an output, and none is written.
 * The JSON holds no values, names or paths. */
kc_status kc_plan_print(const kc_run_request *request, bool as_json, FILE *stream,
                        kc_error *error) KC_MUST_USE;

#endif
