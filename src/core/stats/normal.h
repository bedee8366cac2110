/* Seeded normal deviates with the same bits on any machine. */
#ifndef KC_CORE_STATS_NORMAL_H
#define KC_CORE_STATS_NORMAL_H

#include "core/random.h"

/* Fills `values` with independent standard normal deviates. */
void kc_normal_fill(kc_random *random, double *values, int64_t count);

#endif
