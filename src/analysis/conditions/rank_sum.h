/* Orders entries by a weighted sum of their dense ranks under several criteria. */
#ifndef KC_ANALYSIS_CONDITIONS_RANK_SUM_H
#define KC_ANALYSIS_CONDITIONS_RANK_SUM_H

#include "analysis/conditions/rank.h"

/* One edge under one test. */
typedef struct {
    int64_t row;
    kc_edge edge;
    int32_t test;
    double keys[KC_RANK_CRITERIA]; /* lower is better, and NaN comes last */
    double rank;
} kc_rank_entry;

/* A zeroed one is empty. */
typedef struct {
    kc_rank_entry *items;
    size_t count, capacity;
} kc_rank_entries;

/* Of the entries from `first` on, leaves the best `top_n`, in order and with their ranks. Ties go
 * by the genes' names, then the cluster, then the test. */
kc_status kc_rank_sums_settle(kc_rank_entries *entries, size_t first, const double *weights,
                              int64_t top_n, const kc_names *genes, kc_error *error) KC_MUST_USE;

#endif
