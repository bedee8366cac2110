/* In kincc network, the way from the user's samples to those that are scored: they are chosen, and
 * then merged or pooled. */
#ifndef KC_WORKFLOW_STEPS_PREPARE_SAMPLES_H
#define KC_WORKFLOW_STEPS_PREPARE_SAMPLES_H

#include "workflow/steps/prepare_options.h"
#include "workflow/workflow.h"

/* Takes those steps out of the options. With `is_auto` it adds those that the samples call for.
 * `*has_cell_counts` says that the result is counts of cells or pools, which may still be sparse.
 */
kc_status kc_prepare_samples(kc_workflow *workflow, kc_prepare_options *options, bool is_auto,
                             bool *has_cell_counts, kc_error *error) KC_MUST_USE;

#endif
