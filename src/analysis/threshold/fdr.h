/* A q-value for each edge, and the network of those within a false discovery rate. */
#ifndef KC_ANALYSIS_THRESHOLD_FDR_H
#define KC_ANALYSIS_THRESHOLD_FDR_H

#include "analysis/edge_pass/input.h"
#include "analysis/threshold/strata.h"
#include "engine/engine.h"

#include <stdio.h>

#define KC_FDR_COLUMN "q_value"

enum { KC_FDR_AUTO, KC_FDR_BH, KC_FDR_SHUFFLE };
extern const char *const kc_fdr_method_names[];

typedef struct {
    double max_q;
    int32_t method; /* KC_FDR_* */
    int64_t seed;
    int64_t shuffled_pairs; /* 0: as many as the q-values need */
    bool wants_comparison;  /* draw a few shuffles to show, even if the method needs none */
    bool only_clusters;     /* test and keep only the edges of pairs that were split */
} kc_fdr_options;

/* Release it with kc_fdr_outcome_free. */
typedef struct {
    int32_t method;    /* never auto */
    const char *doubt; /* why the t test fails here, or NULL */
    int64_t untested;
    int32_t first_bin;                 /* weaker shuffled edges were not counted */
    kc_strata *real, *kept, *shuffled; /* the last has no pairs if none were drawn */
    kc_network_summary file;
} kc_fdr_outcome;

/* In a selected network, the chance pairs among all pairs are set against the edges that are kept.
 * Shuffles resume from journals beside the output. */
kc_status kc_fdr(kc_pass_input *input, const char *output, const kc_fdr_options *options,
                 kc_engine *engine, kc_fdr_outcome *outcome, kc_error *error) KC_MUST_USE;

/* A guess at the shuffled pairs that a network with mixtures will need, for a dry run. */
double kc_fdr_likely_shuffles(int64_t pairs, double max_q);

/* A table of real, kept and expected edges, by cluster size and |r|. */
void kc_fdr_print_counts(const kc_fdr_outcome *outcome, FILE *stream);

void kc_fdr_outcome_free(kc_fdr_outcome *outcome);

#endif
