/* Tests every edge against the samples' conditions. */
#ifndef KC_ANALYSIS_CONDITIONS_COND_TEST_H
#define KC_ANALYSIS_CONDITIONS_COND_TEST_H

#include "analysis/conditions/catalogue.h"
#include "analysis/conditions/features.h"
#include "analysis/edge_pass/input.h"
#include "io/network/writer.h"

#define KC_COND_TEST_LEVEL 0.05 /* the q up to which edges are counted as significant */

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

/* Keeps every edge, and replaces any earlier tests. There must be a feature. Free the outcome
 * also after a failure. */
kc_status kc_cond_test(kc_pass_input *input, const char *output, const kc_features *features,
                       kc_cond_outcome *outcome, kc_error *error) KC_MUST_USE;

void kc_cond_outcome_free(kc_cond_outcome *outcome);

#endif
