/* Makes a matrix ready for a network. Stored values come from + - * / in a fixed order alone, so
 * they are the same on any machine and with any number of threads. */
#ifndef KC_ANALYSIS_PREPARE_PREPARE_H
#define KC_ANALYSIS_PREPARE_PREPARE_H

#include "core/options.h"
#include "io/matrix/read.h"

enum { KC_POOL_NONE = 0, KC_POOL_AUTO = -1 };

/* The steps, in the order in which they are done. A zeroed one does nothing. */
typedef struct {
    kc_option_texts samples; /* conditions, such as COLUMN=LABEL, that all must hold */
    bool recover_counts;     /* from scaled or logged ones; `pool` and `equal_depth` imply it */
    const char *merge_by;    /* auto for near copies, or annotations joined by commas; or NULL */
    int32_t pool;            /* the least cells in one, or KC_POOL_* */
    const char *pool_within; /* annotations joined by commas, or NULL */
    const char *donor;       /* an annotation, or NULL */
    const char *groups;      /* as for a contrast, whose groups pools must not mix; or NULL */
    bool cpm;
    bool filter_expression; /* keeps genes that reach min_expression in min_samples samples */
    double min_expression;
    int32_t min_samples;
    double min_peak;  /* unless 0: or that reach this in two */
    bool equal_depth; /* which also removes the batches and covariates */
    bool size_factors;
    bool log2;
    double log2_alpha;
    bool kstest;
    double ks_threshold;
    bool filter_missing;
    double max_missing;
    bool quantile;
    bool remove_depth;
    const char *batch;      /* an annotation, or NULL */
    const char *covariates; /* more of them, joined by commas; or NULL */
    const char *protect;    /* those whose effects stay, likewise */
    bool filter_variance;
    double min_variance;
    int32_t top_variance; /* 0: all */
} kc_prepare_params;

/* Logs a line for each step. `threads` may be 0 for every core. Sparse values stay so until a step
 * needs them dense. */
kc_status kc_prepare(kc_dataset *dataset, const kc_prepare_params *params, int threads,
                     kc_error *error) KC_MUST_USE;

/* Only the steps up to the pooling, whose pools keep to what the later ones will need. */
kc_status kc_prepare_until_pooled(kc_dataset *dataset, const kc_prepare_params *params, int threads,
                                  kc_error *error) KC_MUST_USE;

#endif
