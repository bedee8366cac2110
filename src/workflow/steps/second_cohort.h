/* Reads a second matrix, and prepares it as kincc network did the first. */
#ifndef KC_WORKFLOW_STEPS_SECOND_COHORT_H
#define KC_WORKFLOW_STEPS_SECOND_COHORT_H

#include "workflow/workflow.h"

/* Fill the settings' input, and how to read it and its annotations. A zeroed one may be freed. */
typedef struct {
    kc_workflow_settings settings;
    kc_workflow workflow; /* which has its dataset, features and methods */
} kc_second_cohort;

/* A new list of the flags of preparation that were typed, each as one word, less those that choose
 * among the first matrix's own genes or samples. NULL if memory ran out. */
json_t *kc_second_cohort_flags(const kc_arguments *arguments);

kc_status kc_second_cohort_read(kc_second_cohort *cohort, const json_t *flags,
                                kc_error *error) KC_MUST_USE;

void kc_second_cohort_free(kc_second_cohort *cohort);

#endif
