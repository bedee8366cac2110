/* The run report beside an output, and the last line: all that the output itself must not hold. */
#ifndef KC_ENGINE_REPORT_H
#define KC_ENGINE_REPORT_H

#include "engine/state.h"

#include <jansson.h>

/* What came before a task, in seconds. */
typedef struct {
    double started_at;
    double reading, startup; /* the second, until the devices were open too */
    double bounding;         /* for --top-n */
} kc_run_times;

/* Each returns a new object, or NULL if memory ran out. */
json_t *kc_report_of_job(const char *command,
                         const kc_run_job *job);          /* no names, values or paths */
json_t *kc_report_of_device(const kc_set_device *member); /* nor here */

json_t *kc_report_of_workers(const kc_engine *engine); /* in the latest task */

json_t *kc_report_seconds(double seconds);
json_t *kc_report_join(json_t *object, json_t *more); /* takes over both */

void kc_report_print(const json_t *report, FILE *stream);

/* The output is whole by now, so a report that cannot be written is only a warning. */
void kc_report_run(const kc_engine *engine, const char *input, const char *output,
                   const kc_run_times *times, const kc_outcome *outcome, json_t *workers);
void kc_report_merge(const char *output, const kc_run_job *job, const kc_outcome *outcome);

/* The last line alone. */
void kc_report_outcome(const char *title, const kc_outcome *outcome);

#endif
