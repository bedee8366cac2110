/* The threshold at which a network's eigenvalues stop behaving as independent ones, by random
 * matrix theory. */
#ifndef KC_ANALYSIS_THRESHOLD_RMT_H
#define KC_ANALYSIS_THRESHOLD_RMT_H

#include "analysis/threshold/curve.h"
#include "analysis/threshold/eigen.h"
#include "analysis/threshold/spacing.h"
#include "analysis/threshold/sweep.h"

typedef struct {
    kc_spacing_options spacing;
    int32_t solver;     /* KC_SOLVER_* */
    int32_t threads;    /* 0: every core */
    size_t memory;      /* for the components' matrices; 0: no limit */
    int32_t most_genes; /* give up at a larger component; 0: no limit */
    bool as_kinc;       /* the cut-offs do not follow the bins, and the scan never gives up */
    bool is_quiet;
} kc_rmt_options;

/* A step passes under the first, and the scan ends at the second. */
typedef struct {
    double pass, end;
} kc_rmt_cutoffs;

kc_rmt_cutoffs kc_rmt_cutoffs_for(const kc_rmt_options *options);

kc_curve_command kc_rmt_describe(const kc_spacing_options *spacing);

/* Finding no threshold is no failure: the curve then says why. */
kc_status kc_rmt_scan(kc_threshold_sweep *sweep, const kc_rmt_options *options, kc_curve *curve,
                      kc_error *error) KC_MUST_USE;

#endif
