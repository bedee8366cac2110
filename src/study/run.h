/* kincc network, from the matrix to the report. */
#ifndef KC_STUDY_RUN_H
#define KC_STUDY_RUN_H

#include "study/study.h"

/* Call it on every rank. Only the first opens a file. */
kc_status kc_study_run(const kc_study_settings *settings, kc_link *link,
                       kc_error *error) KC_MUST_USE;

#endif
