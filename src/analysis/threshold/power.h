/* Keeps the edges whose cluster is large enough to detect a correlation as strong as theirs. */
#ifndef KC_ANALYSIS_THRESHOLD_POWER_H
#define KC_ANALYSIS_THRESHOLD_POWER_H

#include "analysis/edge_pass/input.h"
#include "io/network/writer.h"

#define KC_POWER_COLUMN "power"

typedef struct {
    double alpha; /* two-sided */
    double power; /* the least that an edge needs */
    bool as_kinc; /* KINC's formula, which has the second tail inside the first's bracket */
} kc_power_options;

/* Fisher's z of the least |r| that is significant with n samples. Slow: keep it for each n. */
double kc_power_critical_z(int32_t n, double alpha);

/* Cohen's approximation, as in R's pwr.r.test. NaN for fewer than 4 samples. */
double kc_power_of(double r, int32_t n, double critical_z, bool as_kinc);

typedef struct {
    int64_t untested;
    kc_network_summary file;
} kc_power_outcome;

kc_status kc_power_filter(kc_pass_input *input, const char *output, const kc_power_options *options,
                          kc_power_outcome *outcome, kc_error *error) KC_MUST_USE;

#endif
