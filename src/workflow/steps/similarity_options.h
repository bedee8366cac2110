/* The options of the step that scores the pairs. */
#ifndef KC_WORKFLOW_STEPS_SIMILARITY_OPTIONS_H
#define KC_WORKFLOW_STEPS_SIMILARITY_OPTIONS_H

#include "workflow/step.h"

enum { KC_EDGES_NEAREST, KC_EDGES_ALL };

typedef struct {
    kc_task task;  /* in kincc network, minsamp may be 0 */
    int32_t edges; /* KC_EDGES_*, in kincc network */
    int32_t rule;  /* its --threshold; 0 for none */
    const char *chunk;
    int64_t bsize;
    bool no_screen, dry_run, json;
    int32_t ignored;
} kc_similarity_settings;

extern const kc_option_group kc_similarity_groups[];

extern const char *const kc_threshold_rule_names[];

kc_step_hook kc_similarity_settle;

/* Tells the report how the edges were selected, if they were. */
kc_status kc_similarity_describe_selection(kc_workflow *workflow, kc_error *error) KC_MUST_USE;

#endif
