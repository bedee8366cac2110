/* Each gene's best partners. They rank by strength, and then by name. */
#ifndef KC_CORE_MODEL_PARTNERS_H
#define KC_CORE_MODEL_PARTNERS_H

#include <math.h>
#include <stdint.h>

/* Stored as it is, in journals. A gene's unused places follow the others, and are zeroed. */
typedef struct {
    int32_t gene;
    float r;
    int32_t size; /* samples used for r */
} kc_partner;

/* The `wanted` best of each of genes first to end - 1. */
typedef struct {
    int32_t first, end, wanted;
    int32_t sign; /* 0: by |r|; otherwise only r of this sign counts */
} kc_best_request;

static inline float kc_partner_strength(float r, int32_t sign)
{
    return sign ? (float)sign * r : fabsf(r);
}

#endif
