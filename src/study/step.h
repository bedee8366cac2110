/* A step of kincc network that is skipped when its work is already there. steps/NAME.json records a
 * key of what it was done from, a checksum of each of its files, and its facts. */
#ifndef KC_STUDY_STEP_H
#define KC_STUDY_STEP_H

#include "study/study.h"

enum { KC_STUDY_MOST_FILES = 8 };

typedef struct {
    const char *name;
    const char *content; /* in a few words, for the report */
} kc_study_file;

typedef struct kc_study_step kc_study_step;
struct kc_study_step {
    const char *name;
    const char *options; /* all that shapes its results, besides the latest network */
    const char *stage;   /* a title if it writes a network, which becomes the latest; or NULL */
    kc_study_file files[KC_STUDY_MOST_FILES]; /* the others that it writes */

    /* `network` is the path for its network. What it puts into `facts` outlasts the run. */
    kc_status (*run)(kc_study *study, const char *network, json_t *facts, kc_error *error);
};

/* Runs the step or skips it. Either way, its facts are then in the study. */
kc_status kc_study_do(kc_study *study, const kc_study_step *step, kc_error *error) KC_MUST_USE;

/* Removes the files of earlier runs' steps that this run did not take, unless they were changed. */
void kc_study_clear_stale(const kc_study *study);

#endif
