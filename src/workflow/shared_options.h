/* The options that fill a kc_workflow_settings. */
#ifndef KC_WORKFLOW_SHARED_OPTIONS_H
#define KC_WORKFLOW_SHARED_OPTIONS_H

#include "workflow/step.h"

/* Each adds groups at `end`, and returns the new end. The traits are those of a step; the first
 * takes 0 for kincc network. */
kc_option_group *kc_shared_options_of_files(kc_option_group *end, unsigned traits);
kc_option_group *kc_shared_options_of_the_rest(kc_option_group *end, unsigned traits);

#endif
