/* How deeply each sample was measured. No result depends on the order of rows or columns. */
#ifndef KC_ANALYSIS_PREPARE_DEPTH_H
#define KC_ANALYSIS_PREPARE_DEPTH_H

#include "core/model/matrix.h"

#include <stdbool.h>

/* Replaces x by log2(x + alpha), or by NaN. `lost`, unless NULL, counts the zeros and the negative
 * values that so became missing. */
kc_status kc_depth_take_logs(kc_matrix *matrix, double alpha, int64_t lost[2], int threads,
                             kc_error *error) KC_MUST_USE;

/* A new array: each sample's median difference from the genes' means. */
kc_status kc_depth_find_offsets(const kc_matrix *matrix, double **offsets, int threads,
                                kc_error *error) KC_MUST_USE;

/* Whether its least value is 0, as that of log(x + 1) is. */
bool kc_depth_has_floor(const kc_matrix *matrix);

#endif
