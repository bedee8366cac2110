/* How each module's eigengene goes with each annotation of the samples. */
#ifndef KC_ANALYSIS_MODULES_ASSOCIATIONS_H
#define KC_ANALYSIS_MODULES_ASSOCIATIONS_H

#include "analysis/conditions/features.h"
#include "analysis/modules/modules.h"

enum { KC_WHOLE_FEATURE = -1 };

/* A number; one label against the others; or, if there are three or more, all labels at once. */
typedef struct {
    const kc_feature *feature;
    int32_t label; /* or KC_WHOLE_FEATURE */
} kc_trait;

/* NaN stands for no result. */
typedef struct {
    int32_t samples;
    double r; /* none for all labels at once */
    double r_squared, log_p, log_q;
} kc_association;

/* A zeroed one is empty. The features must outlive it. */
typedef struct {
    int32_t trait_count;
    kc_trait *traits;
    kc_association *items; /* a row for each module, with an item for each trait */
} kc_associations;

static inline kc_association *kc_associations_at(const kc_associations *associations,
                                                 int32_t module, int32_t trait)
{
    return associations->items + (size_t)module * (size_t)associations->trait_count + trait;
}

/* Free them also after a failure. */
kc_status kc_associations_test(kc_associations *associations, const kc_modules *modules,
                               const kc_features *features, kc_error *error) KC_MUST_USE;

void kc_associations_free(kc_associations *associations);

#endif
