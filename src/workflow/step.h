/* A step of kincc network that is skipped when its work is already there. steps/NAME.json records a
 * key of what it was done from, a checksum of each of its files, and its facts. */
#ifndef KC_WORKFLOW_STEP_H
#define KC_WORKFLOW_STEP_H

#include "workflow/workflow.h"

enum { KC_WORKFLOW_MOST_FILES = 8 };

typedef struct {
    const char *name;
    const char *content; /* in a few words, for the report */
} kc_workflow_file;

typedef struct kc_workflow_step kc_workflow_step;
struct kc_workflow_step {
    const char *name;
    const char *options; /* all that shapes its results, besides the latest network */
    const char *stage;   /* a title if it writes a network, which becomes the latest; or NULL */
    kc_workflow_file files[KC_WORKFLOW_MOST_FILES]; /* the others that it writes */

    /* `network` is the path for its network. What it puts into `facts` outlasts the run. */
    kc_status (*run)(kc_workflow *workflow, const char *network, json_t *facts, kc_error *error);
};

/* Runs the step or skips it. Either way, its facts are then in the workflow. */
kc_status kc_workflow_do(kc_workflow *workflow, const kc_workflow_step *step,
                         kc_error *error) KC_MUST_USE;

/* Removes the files of earlier runs' steps that this run did not take, unless they were changed. */
void kc_workflow_clear_stale(const kc_workflow *workflow);

#endif
