/* The files that a run writes beside its output. */
#ifndef KC_ENGINE_PATHS_H
#define KC_ENGINE_PATHS_H

#include "core/error.h"

#define KC_REPORT_SUFFIX ".run.json"

/* Fails if the output cannot be written, or if it or a file beside it is the input (or NULL). */
kc_status kc_paths_check_output(const char *output, const char *input, kc_error *error) KC_MUST_USE;

#endif
