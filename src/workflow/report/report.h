/* The report of kincc network: one HTML file that works offline. */
#ifndef KC_WORKFLOW_REPORT_REPORT_H
#define KC_WORKFLOW_REPORT_REPORT_H

#include "workflow/workflow.h"

/* Write errors stay on the stream. */
kc_status kc_report_write(kc_workflow *workflow, FILE *stream, kc_error *error) KC_MUST_USE;

#endif
