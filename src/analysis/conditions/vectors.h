/* Short vectors of doubles, padded with zeros to a multiple of four. Sums run in four fixed
 * strands, so they are quick and have the same bits on every processor. */
#ifndef KC_ANALYSIS_CONDITIONS_VECTORS_H
#define KC_ANALYSIS_CONDITIONS_VECTORS_H

#include <stdint.h>

enum { KC_VECTOR_WIDTH = 4 };

typedef double kc_duo __attribute__((vector_size(16), aligned(8), may_alias));

#define KC_DUO(values, index) (*(kc_duo *)((values) + (index)))

static inline void kc_vector_pad(double *values, int32_t count)
{
    for (int i = 0; i < KC_VECTOR_WIDTH; i++)
        values[count + i] = 0;
}

static inline double kc_vector_dot(const double *a, const double *b, int32_t count)
{
    kc_duo low = {0, 0}, high = low;
    for (int32_t i = 0; i < count; i += 4) {
        low += KC_DUO(a, i) * KC_DUO(b, i);
        high += KC_DUO(a, i + 2) * KC_DUO(b, i + 2);
    }
    low += high;
    return low[0] + low[1];
}

static inline void kc_vector_centre(double *values, int32_t count)
{
    kc_duo low = {0, 0}, high = low;
    for (int32_t i = 0; i < count; i += 4) {
        low += KC_DUO(values, i);
        high += KC_DUO(values, i + 2);
    }
    low += high;
    double mean = (low[0] + low[1]) / count;
    for (int32_t i = 0; i < count; i += 2)
        KC_DUO(values, i) -= mean;
    kc_vector_pad(values, count);
}

static inline void kc_vector_scale(double *values, double factor, int32_t count)
{
    for (int32_t i = 0; i < count; i += 2)
        KC_DUO(values, i) *= factor;
}

static inline void kc_vector_add(double *values, double factor, const double *more, int32_t count)
{
    for (int32_t i = 0; i < count; i += 2)
        KC_DUO(values, i) += factor * KC_DUO(more, i);
}

/* The influence function of Pearson's r, for standardised x and y: numbers or vectors. */
#define KC_PULL(x, y, r) ((x) * (y) - (r) / 2 * ((x) * (x) + (y) * (y)))

#endif
