/* The parts of a run, in their order. Each looks at the settings to see whether it has work. */
#ifndef KC_WORKFLOW_PARTS_H
#define KC_WORKFLOW_PARTS_H

#include "workflow/step.h"

/* Reads and prepares the matrix, and makes the choices that depend on it. */
kc_workflow_part kc_workflow_prepare;

/* These refuse, before the scoring, what would otherwise fail after it. */
kc_workflow_part kc_workflow_check_groups;
kc_workflow_part kc_workflow_check_base;
kc_workflow_part kc_workflow_check_samples_table;

kc_workflow_part kc_workflow_check_modules;
kc_workflow_part kc_workflow_check_seeds;
kc_workflow_part kc_workflow_score;
kc_workflow_part kc_workflow_control_errors;
kc_workflow_part kc_workflow_scan_thresholds;
kc_workflow_part kc_workflow_filter_bias;
kc_workflow_part kc_workflow_test_conditions;
kc_workflow_part kc_workflow_contrast;
kc_workflow_part kc_workflow_export;
kc_workflow_part kc_workflow_modules;
kc_workflow_part kc_workflow_propagate;

/* What the other ranks do: they score and shuffle when the first one asks. */
kc_workflow_part kc_workflow_follow;

/* The first rank calls this once it needs the others no more, also after a failure. */
kc_workflow_part kc_workflow_dismiss;

#endif
