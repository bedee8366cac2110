/* Tests every edge against the samples' conditions. */
#ifndef KC_CONDITIONS_COND_TEST_H
#define KC_CONDITIONS_COND_TEST_H

#include "conditions/catalogue.h"
#include "conditions/features.h"
#include "conditions/points.h"
#include "io/network/writer.h"
#include "steps/input.h"

#define KC_COND_TEST_LEVEL 0.05 /* the q up to which edges are counted as significant */

/* What a test finds for one edge. NaN stands for no result. */
typedef struct {
    double log_p, effect, r_squared;
} kc_finding;

/* Statistics in place of kincc's own. Sets a finding for each of the feature's labels, or one for
 * a number. It runs on many threads at once. */
typedef struct {
    const char *name; /* for the history */
    void (*test)(void *context, const kc_feature *feature, const kc_points *points,
                 kc_finding *findings);
    void *context;
} kc_cond_method;

typedef struct {
    int64_t untested, significant;
} kc_test_counts;

/* A zeroed one is empty. */
typedef struct {
    kc_catalogue catalogue; /* the names; its column numbers are not the output's */
    kc_test_counts *counts; /* for each test */
    int64_t significant;    /* edges, in any test */
    kc_network_summary file;
} kc_cond_outcome;

/* Keeps every edge, and replaces any earlier tests. There must be a feature. `method` may be NULL.
 * Free the outcome also after a failure. */
kc_status kc_cond_test(kc_step_input *input, const char *output, const kc_features *features,
                       const kc_cond_method *method, kc_cond_outcome *outcome,
                       kc_error *error) KC_MUST_USE;

void kc_cond_outcome_free(kc_cond_outcome *outcome);

#endif
