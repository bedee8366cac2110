/* The lane type: one float for each of KC_LANES gene pairs, with + - * and the operations below.
 * This is the one-lane version, which defines them; a vector header gives the same bits. */
#ifndef KC_KERNELS_LANE_H
#define KC_KERNELS_LANE_H

#include "kernels/portable.h"

#ifdef KC_LANE_HEADER
#include KC_LANE_HEADER
#else

#define KC_LANES 1

typedef float kc_lane;
typedef bool kc_lane_mask;
typedef kc_word kc_lane_bits;

#define kc_splat(value) ((float)(value))
#define kc_lane_at(lanes, lane) (*((void)(lane), &(lanes)))
#define kc_fma fmaf
#define kc_sqrt sqrtf
#define kc_abs fabsf
#define kc_less(a, b) ((a) < (b))
#define kc_select(mask, chosen, otherwise) ((mask) ? (chosen) : (otherwise))
#define kc_add_where(mask, sum, term) ((mask) ? (sum) + (term) : (sum))
#define kc_mask_bits(mask) ((kc_word)(mask))
#define kc_bit_is_set(bits, bit) ((((bits) >> (bit)) & 1u) != 0)
#define kc_shift_down(bits, count) ((bits) >> (count))

/* Never given a NaN, and the sign of a zero result never matters. */
KC_INLINE kc_lane kc_max(kc_lane a, kc_lane b)
{
#if KC_ON_GPU
    return fmaxf(a, b);
#else
    return a > b ? a : b;
#endif
}

/* 1 / x, correctly rounded, for x in [1/4, 128]. */
KC_INLINE kc_lane kc_reciprocal(kc_lane x)
{
#if defined(__CUDACC__)
    /* The compiler's own sequence, less its branch for extreme exponents. */
    float estimate;
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(estimate) : "f"(x));
    return fmaf(estimate, fmaf(-x, estimate, 1.0f), estimate);
#else
    return 1.0f / x;
#endif
}

/* t - floor(t), and p 2^floor(t), for t in [-100, -1/2] or 0, and p in [1, 2]. Both are exact. */
#if defined(__CUDACC__)
#define KC_ROUNDER 12582912.0f /* 1.5 * 2^23: adding it leaves the integer in the low bits */
#define kc_fraction(t) ((t) - (__fadd_rd((t), KC_ROUNDER) - KC_ROUNDER))
#define kc_scale(p, t) kc_as_float(kc_as_word(p) + (kc_as_word(__fadd_rd((t), KC_ROUNDER)) << 23))
#else
#define kc_fraction(t) ((t)-floorf(t))
#define kc_scale(p, t) kc_as_float(kc_as_word(p) + ((kc_word)(int)floorf(t) << 23))
#endif

/* x = mantissa 2^exponent with the mantissa in [1, 2), for positive normal x. */
#define kc_exponent(x) ((float)((int)(kc_as_word(x) >> 23) - 127))
#define kc_mantissa(x) kc_as_float((kc_as_word(x) & 0x007fffffu) | 0x3f800000u)

/* Four doubles: the strands of one pair's sum, over the samples that are 0 to 3 modulo 4. */
typedef struct {
    double strand[4];
} kc_quad;

#define kc_quad_at(quad, index) ((quad).strand[index])

KC_INLINE kc_quad kc_quad_zero(void)
{
    kc_quad zero = {{0, 0, 0, 0}};
    return zero;
}

/* Four values less `origin`, and 0 for those whose bit, among the lowest four, is clear. */
KC_INLINE kc_quad kc_quad_offsets(KC_GLOBAL const float *values, double origin, kc_word bits)
{
    kc_word words[4];
    kc_quad offsets;
    kc_load_four(values, words);
    KC_UNROLL
    for (int i = 0; i < 4; i++)
        offsets.strand[i] = kc_bit_is_set(bits, i) ? (double)kc_as_float(words[i]) - origin : 0.0;
    return offsets;
}

KC_INLINE kc_quad kc_quad_add(kc_quad a, kc_quad b)
{
    KC_UNROLL
    for (int i = 0; i < 4; i++)
        a.strand[i] += b.strand[i];
    return a;
}

KC_INLINE kc_quad kc_quad_fma(kc_quad a, kc_quad b, kc_quad c)
{
    KC_UNROLL
    for (int i = 0; i < 4; i++)
        c.strand[i] = fma(a.strand[i], b.strand[i], c.strand[i]);
    return c;
}

#endif

#define KC_ALL_LANES ((1u << KC_LANES) - 1)

/* Runs the statement that follows for each lane whose bit is set in `lanes`. */
// NOLINTBEGIN(bugprone-macro-parentheses): `lane` is a name to declare
#if KC_LANES == 1
#define KC_FOR_LANES(lane, lanes) for (int lane = 0; lane < 1 && (lanes) != 0; lane++)
#else
#define KC_FOR_LANES(lane, lanes)                                                                  \
    for (int lane##_left = (int)(lanes), lane;                                                     \
         lane##_left && (lane = kc_lowest_bit((kc_word)lane##_left), true);                        \
         lane##_left &= lane##_left - 1)
#endif
// NOLINTEND(bugprone-macro-parentheses)

#endif
