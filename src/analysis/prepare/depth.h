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

/* The values are the logs of x + alpha. */
typedef struct {
    double unit; /* the natural log of the base; 0 if no x can be told */
    double alpha;
    bool of_counts; /* the least x are whole */
} kc_log_scale;

/* If x is not whole, it is known only from the many zeros that make the least value; the base is
 * then taken to be 2. */
kc_log_scale kc_depth_find_scale(const kc_matrix *matrix);

#endif
