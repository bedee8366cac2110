/* A hash of all that a step's results follow from. */
#ifndef KC_WORKFLOW_KEY_H
#define KC_WORKFLOW_KEY_H

#include "workflow/step.h"

kc_status kc_key_of_step(const kc_step_call *call, uint64_t *key, kc_error *error) KC_MUST_USE;

/* False if it is no regular file, or cannot be read. */
bool kc_key_of_file(const char *path, uint64_t *key);

#endif
