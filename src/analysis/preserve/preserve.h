/* Whether modules hold in other samples; kincc-preserve(1) gives the method. */
#ifndef KC_ANALYSIS_PRESERVE_PRESERVE_H
#define KC_ANALYSIS_PRESERVE_PRESERVE_H

#include "analysis/modules/stored.h"
#include "analysis/preserve/cohorts.h"
#include "analysis/preserve/statistics.h"
#include "io/text/table.h"

/* The customary bounds on Z summary. */
enum { KC_PRESERVED_WEAKLY = 2, KC_PRESERVED_STRONGLY = 10 };

enum { KC_PRESERVE_LEAST_GENES = 3, KC_PRESERVE_LEAST_SAMPLES = 4 };

typedef struct {
    int32_t permutations;
    int64_t seed;
    int threads;
} kc_preserve_options;

/* All but the counts are NaN for a module with too few shared genes. */
typedef struct {
    int32_t genes, shared;
    double observed[KC_PRESERVED_STATISTICS], z[KC_PRESERVED_STATISTICS];
    double z_density, z_connectivity, z_summary, median_rank, log_p, log_q;
} kc_preservation;

/* Fills one for each module. */
kc_status kc_preserve(kc_preservation *found, const kc_stored_modules *modules,
                      const kc_cohorts *cohorts, const kc_preserve_options *options,
                      kc_error *error) KC_MUST_USE;

void kc_preservation_print(const kc_preservation *found, int32_t modules, kc_table *table);

/* Each module's first principal component in the second cohort, with samples in order of name, and
 * with the sign that it has in the first. Free its values also after a failure. */
kc_status kc_preserve_eigengenes(kc_profiles *eigengenes, const kc_stored_modules *modules,
                                 const kc_cohorts *cohorts, int threads,
                                 kc_error *error) KC_MUST_USE;

void kc_preserve_print_eigengenes(const kc_profiles *eigengenes, const kc_cohorts *cohorts,
                                  kc_table *table);

#endif
