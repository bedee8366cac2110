/* The four strands of a float64 sum, as one AVX vector. */
#ifndef KC_KERNELS_CPU_QUAD_H
#define KC_KERNELS_CPU_QUAD_H

#include "kernels/portable.h"

#include <immintrin.h>

typedef __m256d kc_quad;

#define kc_quad_at(quad, index) ((quad)[index])
#define kc_quad_zero _mm256_setzero_pd
#define kc_quad_add _mm256_add_pd
#define kc_quad_fma _mm256_fmadd_pd

#endif
