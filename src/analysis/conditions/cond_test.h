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

typedef struct {
    bool spares_whole_edges; /* the tests of labels, which they cannot pass; so it is if joined */
    bool drops_untied;       /* the clusters that pass no test */
} kc_cond_options;

/* Whether there is any test to make. */
bool kc_cond_test_is_possible(const kc_network_info *info, const kc_features *features,
                              kc_cond_options options);

/* Replaces any earlier tests. Free the outcome also after a failure. */
kc_status kc_cond_test(kc_pass_input *input, const char *output, const kc_features *features,
                       kc_cond_options options, kc_cond_outcome *outcome,
                       kc_error *error) KC_MUST_USE;

void kc_cond_outcome_free(kc_cond_outcome *outcome);

#endif
