/* Matches the edges that two networks have for one pair, and classes what differs. */
#ifndef KC_ANALYSIS_INSPECT_DIFF_COMPARE_H
#define KC_ANALYSIS_INSPECT_DIFF_COMPARE_H

#include "analysis/inspect/diff/side.h"

typedef enum {
    KC_CHANGE_ONLY_A,
    KC_CHANGE_ONLY_B,
    KC_CHANGE_CLUSTER,
    KC_CHANGE_R,
    KC_CHANGE_COUNT,
} kc_change;

typedef enum {
    KC_CAUSE_ROUNDING,
    KC_CAUSE_THRESHOLD,
    KC_CAUSE_CLUSTER_BOUNDARY,
    KC_CAUSE_INPUT,
    KC_CAUSE_UNEXPLAINED,
    KC_CAUSE_COUNT,
} kc_cause;

/* What users read and type for each constant, in its order, ended by NULL. */
extern const char *const kc_change_names[];
extern const char *const kc_cause_names[];

typedef struct {
    kc_change change;
    kc_cause cause;
    bool presumed; /* the cause is the likely one, and a text network cannot confirm it */
    int edge[2];   /* among each side's edges of the pair; -1 for none */
    int moved;     /* samples that only one of the two edges has; -1 if unknown */
} kc_difference;

/* What two sides have in common, and the rules for comparing them. */
typedef struct {
    kc_side *sides;
    double tolerance;
    double mincorr;                              /* weaker edges are left out */
    bool same_method, same_masks, same_mixtures; /* the last two only if known */
    bool *other_values;                          /* by joint gene: it is known to differ */
    char *scratch;
} kc_comparer;

typedef struct {
    kc_pair pair;
    int edges[2];                  /* that each side has, from its first on */
    int compared[2];               /* those of them that are not left out */
    int match[2][KC_MAX_CLUSTERS]; /* for each edge, the other side's; -1 for none */
    int identical, count;
    kc_difference differences[2 * KC_MAX_CLUSTERS];
} kc_pair_outcome;

/* Set the first three fields and zero the rest. Release it in any case. */
kc_status kc_compare_prepare(kc_comparer *comparer, int32_t genes, kc_error *error) KC_MUST_USE;
void kc_compare_release(kc_comparer *comparer);

/* `outcome->pair` and `outcome->edges` say what to compare. Where there are differences, the
 * sides that have edges are left decoded, and `match` is filled. */
void kc_compare_pair(const kc_comparer *comparer, kc_pair_outcome *outcome);

/* In cause.c. Sets the cause of a difference whose change and edges are set. */
void kc_compare_find_cause(const kc_comparer *comparer, const kc_pair_outcome *outcome,
                           kc_difference *difference);

/* The least |r| that the side would hold: for a text network, a guess unless mincorr is set. */
double kc_compare_threshold(const kc_comparer *comparer, const kc_side *side);

#endif
