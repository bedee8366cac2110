/* Where stored edges and recomputed ones disagree. */
#ifndef KC_ANALYSIS_INSPECT_VERIFY_FINDINGS_H
#define KC_ANALYSIS_INSPECT_VERIFY_FINDINGS_H

#include "core/model/edges.h"

typedef enum {
    KC_FINDING_MISSING, /* recomputed, and not stored */
    KC_FINDING_EXTRA,   /* stored, and not recomputed */
    KC_FINDING_CLUSTERS,
    KC_FINDING_SIZE,
    KC_FINDING_SAMPLES,
    KC_FINDING_R,
    KC_FINDING_MARGIN,
    KC_FINDING_SCORE, /* or its rank */
} kc_finding_kind;

typedef struct {
    kc_finding_kind kind;     /* the first that applies */
    kc_edge stored, computed; /* where only one exists, both are that one */
} kc_finding;

enum { KC_FINDINGS_KEPT = 20 };

/* A zeroed one is empty. */
typedef struct {
    bool allow_missing;
    int64_t count;
    int kept;
    kc_finding first[KC_FINDINGS_KEPT]; /* in the file's order, however they were found */
} kc_findings;

/* Adds what differs, in any bit, between two batches of the same pairs. */
void kc_findings_compare(kc_findings *findings, const kc_edges *stored, const kc_edges *computed);

void kc_findings_add(kc_findings *findings, kc_finding_kind kind, const kc_edge *stored,
                     const kc_edge *computed);

void kc_findings_merge(kc_findings *findings, const kc_findings *more);

/* What is wrong with the edge, as words to follow its name. */
void kc_finding_describe(const kc_finding *finding, char *text, size_t capacity);

#endif
