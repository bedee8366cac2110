/* What the steps that make the clusters' edges share with others. */
#ifndef KC_WORKFLOW_STEPS_MIXTURES_H
#define KC_WORKFLOW_STEPS_MIXTURES_H

#include "workflow/step.h"

enum { KC_CLUSTER_AUTO = KC_CLUSTER_GMM + 1 };

/* For --clusmethod in kincc network. */
extern const char *const kc_clustering_names[];

/* The options of the error rate, which fill a kc_fdr_options. */
extern const kc_option kc_fdr_option_table[];

#endif
