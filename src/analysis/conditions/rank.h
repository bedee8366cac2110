/* Ranks the significant edges of each condition, and keeps the best. */
#ifndef KC_ANALYSIS_CONDITIONS_RANK_H
#define KC_ANALYSIS_CONDITIONS_RANK_H

#include "analysis/edge_pass/input.h"
#include "io/network/writer.h"

#include <stdio.h>

#define KC_RANK_COLUMN "rank" /* of a network without tests */

enum { KC_UNIQUE_NONE, KC_UNIQUE_LABEL, KC_UNIQUE_CLASS };

/* What users type for each constant, in its order, ended by NULL. */
extern const char *const kc_unique_names[];

enum { KC_RANK_BY_SCORE, KC_RANK_BY_P, KC_RANK_BY_EFFECT, KC_RANK_BY_SHIFT, KC_RANK_CRITERIA };

typedef struct {
    int64_t top_n;
    double max_q;
    double weights[KC_RANK_CRITERIA];
    int32_t unique; /* KC_UNIQUE_* */
    bool together;  /* one ranking for all tests */
} kc_rank_options;

typedef struct {
    int32_t tests;
    int64_t candidates, ranked; /* an edge counts once for each test */
    kc_network_summary file;
} kc_rank_outcome;

/* `table` gets the ranked edges as text, best first; it may be NULL. */
kc_status kc_rank(kc_pass_input *input, const char *output, const kc_rank_options *options,
                  FILE *table, kc_rank_outcome *outcome, kc_error *error) KC_MUST_USE;

#endif
