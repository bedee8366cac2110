/* The run report beside an output, and the last line: all that the output itself must not hold. */
#ifndef KC_RUN_REPORT_H
#define KC_RUN_REPORT_H

#include "run/outcome.h"
#include "run/setup.h"

#include <jansson.h>

#define KC_REPORT_SUFFIX ".run.json"

/* Each returns a new object, or NULL if memory ran out. */
json_t *kc_report_of_job(const char *command,
                         const kc_run_job *job); /* no names, values or paths */
json_t *kc_report_of_seat(const kc_seat *seat);  /* nor here */

/* The output is whole by now, so a report that cannot be written is only a warning. */
void kc_report_run(const kc_setup *setup, const kc_outcome *outcome,
                   const kc_device_outcome *devices);
void kc_report_merge(const char *output, const kc_run_job *job, const kc_outcome *outcome);

/* Fails early if the output, its journal or its report cannot be written, or is the input. */
kc_status kc_report_check_output(const char *output, const char *input,
                                 kc_error *error) KC_MUST_USE;

#endif
