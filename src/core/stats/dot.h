/* Sums whose order of additions is fixed, and suits any width of vector. */
#ifndef KC_CORE_STATS_DOT_H
#define KC_CORE_STATS_DOT_H

#include <stddef.h>

enum { KC_DOT_STRANDS = 8 }; /* part of the numeric spec */

/* `padded` is a multiple of the strands. */
static inline double kc_dot(const double *a, const double *b, size_t padded)
{
    double sums[KC_DOT_STRANDS] = {0}, sum = 0;
    for (size_t i = 0; i < padded; i += KC_DOT_STRANDS)
        for (size_t strand = 0; strand < KC_DOT_STRANDS; strand++)
            sums[strand] += a[i + strand] * b[i + strand];
    for (int strand = 0; strand < KC_DOT_STRANDS; strand++)
        sum += sums[strand];
    return sum;
}

static inline double kc_sum(const double *a, size_t padded)
{
    double sums[KC_DOT_STRANDS] = {0}, sum = 0;
    for (size_t i = 0; i < padded; i += KC_DOT_STRANDS)
        for (size_t strand = 0; strand < KC_DOT_STRANDS; strand++)
            sums[strand] += a[i + strand];
    for (int strand = 0; strand < KC_DOT_STRANDS; strand++)
        sum += sums[strand];
    return sum;
}

#endif
