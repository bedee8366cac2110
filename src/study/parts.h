/* The parts of a run, in their order. Each looks at the settings to see whether it has work. */
#ifndef KC_STUDY_PARTS_H
#define KC_STUDY_PARTS_H

#include "study/step.h"

/* Reads and prepares the matrix, and makes the choices that depend on it. */
kc_study_part kc_study_prepare;

/* These refuse, before the scoring, what would otherwise fail after it. */
kc_study_part kc_study_check_groups;
kc_study_part kc_study_check_base;
kc_study_part kc_study_check_samples_table;

kc_study_part kc_study_check_modules;
kc_study_part kc_study_check_seeds;
kc_study_part kc_study_score;
kc_study_part kc_study_control_errors;
kc_study_part kc_study_scan_thresholds;
kc_study_part kc_study_filter_bias;
kc_study_part kc_study_test_conditions;
kc_study_part kc_study_contrast;
kc_study_part kc_study_export;
kc_study_part kc_study_modules;
kc_study_part kc_study_propagate;

/* What the other ranks do: they score and shuffle when the first one asks. */
kc_study_part kc_study_follow;

/* The first rank calls this once it needs the others no more, also after a failure. */
kc_study_part kc_study_dismiss;

#endif
