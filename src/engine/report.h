/* The run report beside an output, and the last line: all that the output itself must not hold. */
#ifndef KC_ENGINE_REPORT_H
#define KC_ENGINE_REPORT_H

#include "engine/outcome.h"
#include "engine/setup.h"

#include <jansson.h>

/* Each returns a new object, or NULL if memory ran out. */
json_t *kc_report_of_job(const char *command,
                         const kc_run_job *job);          /* no names, values or paths */
json_t *kc_report_of_device(const kc_set_device *member); /* nor here */

json_t *kc_report_seconds(double seconds);
json_t *kc_report_join(json_t *object, json_t *more); /* takes over both */

void kc_report_print(const json_t *report, FILE *stream);

/* The output is whole by now, so a report that cannot be written is only a warning. */
void kc_report_run(const kc_setup *setup, const kc_outcome *outcome,
                   const kc_device_outcome *devices);
void kc_report_merge(const char *output, const kc_run_job *job, const kc_outcome *outcome);

#endif
