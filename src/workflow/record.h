/* In kincc network a step is skipped when its work is already there. steps/NAME.json records a key
 * of what it was done from, a checksum of each of its files, and its facts. */
#ifndef KC_WORKFLOW_RECORD_H
#define KC_WORKFLOW_RECORD_H

#include "workflow/steps.h"

/* Runs the step or skips it. Either way, its facts and its network are then the workflow's.
 * `groups` are the command's. */
kc_status kc_record_do_step(kc_step_call *call, const kc_option_group *groups,
                            kc_error *error) KC_MUST_USE;

/* Removes the files of earlier runs' steps that this run did not take, unless they were changed. */
void kc_record_clear_stale(const kc_workflow *workflow, const kc_option_group *groups);

/* A new reference to a fact that a step recorded in a folder of results; NULL if there is none. */
json_t *kc_record_read_fact(const char *folder, const char *step, const char *name);

#endif
