/* Seeded integers that are the same on every machine: SplitMix64 (Steele, Lea and Flood, 2014). */
#ifndef KC_CORE_RANDOM_H
#define KC_CORE_RANDOM_H

#include <stdint.h>

/* Any state is a valid seed. */
typedef struct {
    uint64_t state;
} kc_random;

static inline uint64_t kc_random_next(kc_random *random)
{
    uint64_t bits = random->state += 0x9e3779b97f4a7c15u;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9u;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebu;
    return bits ^ (bits >> 31);
}

/* In [0, limit). The bias is under limit / 2^64. */
static inline int64_t kc_random_below(kc_random *random, int64_t limit)
{
    return (int64_t)(kc_random_next(random) % (uint64_t)limit);
}

/* In [0, 1). */
static inline double kc_random_unit(kc_random *random)
{
    return (double)(kc_random_next(random) >> 11) * 0x1p-53;
}

#endif
