/* Whether a cluster holds more samples of a label than the pair's other clusters do. */
#ifndef KC_ANALYSIS_CONDITIONS_ENRICHMENT_H
#define KC_ANALYSIS_CONDITIONS_ENRICHMENT_H

#include "analysis/conditions/features.h"
#include "analysis/conditions/finding.h"
#include "analysis/conditions/points.h"

/* Tables for up to a number of samples. A zeroed one may be freed. */
typedef struct {
    double *log_factorials;
    double *log2_halves; /* log2(k + 1/2) */
} kc_enrichment;

kc_status kc_enrichment_create(kc_enrichment *tables, int32_t samples, kc_error *error) KC_MUST_USE;

/* Fisher's exact test, one-sided, and the log2 odds ratio, for each of the feature's labels.
 * `scratch` holds 2 (labels + 1) counts. */
void kc_enrichment_test(const kc_enrichment *tables, const kc_feature *feature,
                        const kc_points *points, int32_t *scratch, kc_test_finding *findings);

/* Raises those findings' p to that of a test in which each donor counts once. `scratch` holds two
 * numbers for each sample. */
void kc_enrichment_test_donors(const kc_enrichment *tables, const kc_feature *feature,
                               const kc_points *points, double *scratch, kc_test_finding *findings);

void kc_enrichment_free(kc_enrichment *tables);

#endif
