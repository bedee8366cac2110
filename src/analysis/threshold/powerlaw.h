/* The lowest threshold at which a network's degrees still follow a power law. */
#ifndef KC_ANALYSIS_THRESHOLD_POWERLAW_H
#define KC_ANALYSIS_THRESHOLD_POWERLAW_H

#include "analysis/threshold/curve.h"
#include "analysis/threshold/sweep.h"

typedef struct {
    double min_fit;    /* the least R^2 of a step that passes */
    int32_t min_genes; /* fewer give no test */
    int32_t patience;  /* failing steps in a row that end the scan */
    bool as_kinc; /* the score is KINC's correlation, and every step is taken; none is chosen */
} kc_powerlaw_options;

kc_curve_command kc_powerlaw_describe(const kc_powerlaw_options *options);

/* Finding no threshold is no failure: the curve then says why. */
kc_status kc_powerlaw_scan(kc_threshold_sweep *sweep, const kc_powerlaw_options *options,
                           kc_curve *curve, kc_error *error) KC_MUST_USE;

#endif
