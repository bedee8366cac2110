/* Fills gaps from the nearest genes (Troyanskaya and others, 2001), as WGCNA does. */
#ifndef KC_ANALYSIS_MODULES_IMPUTE_H
#define KC_ANALYSIS_MODULES_IMPUTE_H

#include "core/memory.h"

#include <stdint.h>

/* Genes by samples; NaN is a gap. */
typedef struct {
    int32_t genes, samples;
    double *values;
} kc_profiles;

static inline double *kc_profiles_row(const kc_profiles *profiles, int32_t gene)
{
    return profiles->values + (size_t)gene * (size_t)profiles->samples;
}

/* `filled` has the same shape. Only a sample that no gene has keeps its gaps. */
kc_status kc_impute(const kc_profiles *profiles, kc_profiles *filled, kc_error *error) KC_MUST_USE;

#endif
