/* kincc network, from the matrix to the report. */
#ifndef KC_WORKFLOW_RUN_H
#define KC_WORKFLOW_RUN_H

#include "workflow/workflow.h"

/* Call it on every rank. Only the first opens a file. */
kc_status kc_workflow_run(const kc_workflow_settings *settings, kc_comm *comm,
                          kc_error *error) KC_MUST_USE;

#endif
