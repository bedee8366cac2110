/* exp2 and log2 from exact operations, as every platform's own give other bits. */
#ifndef KC_KERNELS_MATHS_H
#define KC_KERNELS_MATHS_H

#include "kernels/lane.h"

#define KC_LN_2 0.693147181f

/* 2^t to a relative 3e-6, for t in [-100, -1/2] or 0. A minimax polynomial on [0, 1). */
KC_INLINE kc_lane kc_exp2(kc_lane t)
{
    kc_lane f = kc_fraction(t);
    kc_lane p = kc_fma(kc_splat(0.0134268478f), f, kc_splat(0.052242212f));
    p = kc_fma(p, f, kc_splat(0.241280332f));
    p = kc_fma(p, f, kc_splat(0.693044841f));
    p = kc_fma(p, f, kc_splat(1.0f));
    return kc_scale(p, t);
}

/* log2 x for positive normal x, to 3e-7 before the last rounding. A minimax polynomial on [1, 2).
 */
KC_INLINE kc_lane kc_log2(kc_lane x)
{
    kc_lane f = kc_mantissa(x) - kc_splat(1.0f);
    kc_lane p = kc_fma(kc_splat(-0.00930892397f), f, kc_splat(0.0520581156f));
    p = kc_fma(p, f, kc_splat(-0.13752003f));
    p = kc_fma(p, f, kc_splat(0.241863772f));
    p = kc_fma(p, f, kc_splat(-0.347300649f));
    p = kc_fma(p, f, kc_splat(0.478683591f));
    p = kc_fma(p, f, kc_splat(-0.721165776f));
    p = kc_fma(p, f, kc_splat(1.4426899f));
    return kc_fma(p, f, kc_exponent(x));
}

#endif
