/* Finds samples that are one sample measured again, such as lanes and reruns. */
#ifndef KC_ANALYSIS_PREPARE_COPIES_H
#define KC_ANALYSIS_PREPARE_COPIES_H

#include "analysis/prepare/diagnosis.h"

/* Gives each sample the first of its group of copies. `by_name` lists the samples. */
kc_status kc_copies_find(const kc_matrix *matrix, const kc_matrix_summary *summary,
                         const int32_t *by_name, int32_t *groups, int threads,
                         kc_error *error) KC_MUST_USE;

#endif
