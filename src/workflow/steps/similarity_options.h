/* The options of the step that scores the pairs. */
#ifndef KC_WORKFLOW_STEPS_SIMILARITY_OPTIONS_H
#define KC_WORKFLOW_STEPS_SIMILARITY_OPTIONS_H

#include "workflow/step.h"

enum { KC_CLUSTER_AUTO = KC_CLUSTER_GMM + 1 };

typedef struct {
    kc_task task; /* in kincc network, clusmethod may be KC_CLUSTER_AUTO, and minsamp 0 */
    const char *chunk;
    int64_t bsize;
    bool no_screen, dry_run, json;
    int32_t ignored;
} kc_similarity_settings;

extern const kc_option_group kc_similarity_groups[];

kc_step_hook kc_similarity_settle;

#endif
