/* For kincc network --dry-run: the steps are tried on some of the genes, in TMPDIR, and their time
 * and files are scaled up. */
#ifndef KC_WORKFLOW_TRIAL_H
#define KC_WORKFLOW_TRIAL_H

#include "workflow/steps.h"

/* Sets the workflow's `later`. The steps have been checked, and afterwards only the scoring's can
 * be run. */
kc_status kc_trial_run(kc_step_call calls[KC_NETWORK_STEP_COUNT], const kc_option_group *groups,
                       kc_error *error) KC_MUST_USE;

#endif
