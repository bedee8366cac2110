/* Finds samples that are one sample measured again, such as lanes and reruns. */
#ifndef KC_ANALYSIS_PREPARE_COPIES_H
#define KC_ANALYSIS_PREPARE_COPIES_H

#include "analysis/prepare/diagnosis.h"

/* Gives each sample the one, among it and its copies, whose name is first. */
kc_status kc_copies_find(const kc_matrix *matrix, const kc_matrix_summary *summary,
                         int32_t *leaders, int threads, kc_error *error) KC_MUST_USE;

#endif
