/* What a test finds for one edge. */
#ifndef KC_ANALYSIS_CONDITIONS_FINDING_H
#define KC_ANALYSIS_CONDITIONS_FINDING_H

/* NaN stands for no result. */
typedef struct {
    double log_p;
    float effect, r_squared;
} kc_test_finding;

#endif
