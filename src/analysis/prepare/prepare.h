/* Makes a matrix ready for a network. Stored values come from + - * / in a fixed order alone, so
 * they are the same on any machine and with any number of threads. */
#ifndef KC_ANALYSIS_PREPARE_PREPARE_H
#define KC_ANALYSIS_PREPARE_PREPARE_H

#include "io/matrix/read.h"

/* The steps, in the order in which they are done. A zeroed one does nothing. */
typedef struct {
    const char *merge_by; /* auto for near copies, or annotations joined by commas; or NULL */
    bool cpm;
    bool filter_expression; /* keeps genes that reach min_expression in min_samples samples */
    double min_expression;
    int32_t min_samples;
    double min_peak; /* unless 0: or that reach this in two */
    bool size_factors;
    bool log2;
    double log2_alpha;
    bool kstest;
    double ks_threshold;
    bool filter_missing;
    double max_missing;
    bool quantile;
    bool remove_depth;
    const char *batch;   /* an annotation, or NULL */
    const char *protect; /* annotations whose effects stay, joined by commas; or NULL */
    bool filter_variance;
    double min_variance;
    int32_t top_variance; /* 0: all */
} kc_prepare_params;

/* Logs a line for each step. `threads` may be 0 for every core. */
kc_status kc_prepare(kc_dataset *dataset, const kc_prepare_params *params, int threads,
                     kc_error *error) KC_MUST_USE;

#endif
