/* How dense a set of genes is in other samples, and how like a module its connections are: the
 * statistics of Langfelder, Luo, Oldham and Horvath (2011) that make up their Z summary. */
#ifndef KC_ANALYSIS_PRESERVE_STATISTICS_H
#define KC_ANALYSIS_PRESERVE_STATISTICS_H

#include "analysis/preserve/correlations.h"

enum {
    KC_PRESERVED_VARIANCE,
    KC_PRESERVED_MEMBERSHIP,
    KC_PRESERVED_CORRELATION,
    KC_PRESERVED_ADJACENCY,
    KC_PRESERVED_DENSITIES, /* those of connectivity follow */
    KC_PRESERVED_CONNECTIVITIES = KC_PRESERVED_DENSITIES,
    KC_PRESERVED_MEMBERSHIPS,
    KC_PRESERVED_CORRELATIONS,
    KC_PRESERVED_STATISTICS
};

/* A module in the samples where it was found. A zeroed one may be freed. */
typedef struct {
    kc_correlations correlations;
    double *memberships, *connectivities; /* by gene */
    double sum, squares;                  /* of the correlations */
} kc_module_pattern;

enum { KC_PATTERN_MOST_GENES = 1000 };

/* Fills the rest from its correlations. */
kc_status kc_module_pattern_finish(kc_module_pattern *pattern, kc_error *error) KC_MUST_USE;

/* With as many of the first genes of `other` as the pattern has. A statistic may be NaN. */
void kc_module_pattern_compare(const kc_module_pattern *pattern, const kc_correlations *other,
                               double statistics[KC_PRESERVED_STATISTICS]);

void kc_module_pattern_free(kc_module_pattern *pattern);

#endif
