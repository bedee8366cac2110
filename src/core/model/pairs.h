/* Gene pairs, numbered (1,0), (2,0), (2,1), (3,0), ...: the order of edges in a network. */
#ifndef KC_CORE_MODEL_PAIRS_H
#define KC_CORE_MODEL_PAIRS_H

#include "kernels/spec.h"

#include <math.h>
#include <stdint.h>

/* Pairs begin to end - 1. */
typedef struct {
    int64_t begin, end;
} kc_pair_range;

/* Also the number of the first pair whose source is gene number `genes`. */
static inline int64_t kc_pair_count(int64_t genes)
{
    return genes * (genes - 1) / 2;
}

static inline int64_t kc_pair_number(int32_t source, int32_t target)
{
    return kc_pair_count(source) + target;
}

static inline kc_pair kc_pair_at(int64_t number)
{
    int64_t source = (int64_t)((1 + sqrt(1 + 8 * (double)number)) / 2);
    while (kc_pair_count(source) > number)
        source--;
    while (kc_pair_count(source + 1) <= number)
        source++;
    return (kc_pair){(int32_t)source, (int32_t)(number - kc_pair_count(source))};
}

#endif
