/* The lane type of kernels/lane.h, 16 wide. */
#ifndef KC_KERNELS_CPU_LANES_AVX512_H
#define KC_KERNELS_CPU_LANES_AVX512_H

#include "kernels/cpu/quad.h"

#define KC_LANES 16

typedef float kc_lane __attribute__((vector_size(64)));
typedef __mmask16 kc_lane_mask;
typedef __m512i kc_lane_bits;

#define kc_splat(value) ((kc_lane)_mm512_set1_ps(value))
#define kc_lane_at(lanes, lane) ((lanes)[lane])
#define kc_from_ints(ints) ((kc_lane)_mm512_cvtepi32_ps((kc_lane_bits)(ints)))
#define kc_fma(a, b, c) ((kc_lane)_mm512_fmadd_ps((a), (b), (c)))
#define kc_sqrt _mm512_sqrt_ps
#define kc_abs _mm512_abs_ps
#define kc_max _mm512_max_ps
#define kc_less(a, b) _mm512_cmp_ps_mask((a), (b), _CMP_LT_OQ)
#define kc_select(mask, chosen, otherwise) _mm512_mask_blend_ps((mask), (otherwise), (chosen))
#define kc_add_where(mask, sum, term) _mm512_mask_add_ps((sum), (mask), (sum), (term))
#define kc_mask_bits(mask) ((kc_word)(mask))
#define kc_bit_is_set(bits, bit) _mm512_test_epi32_mask((bits), _mm512_set1_epi32(1 << (bit)))
#define kc_shift_down _mm512_srli_epi32
#define kc_reciprocal(x) (kc_splat(1.0f) / (x))
#define kc_fraction(t) _mm512_reduce_ps((t), _MM_FROUND_TO_NEG_INF | _MM_FROUND_NO_EXC)
#define kc_scale _mm512_scalef_ps
#define kc_exponent _mm512_getexp_ps
#define kc_mantissa(x) _mm512_getmant_ps((x), _MM_MANT_NORM_1_2, _MM_MANT_SIGN_zero)

KC_INLINE kc_quad kc_quad_offsets(const float *values, double origin, kc_word bits)
{
    return _mm256_maskz_sub_pd((__mmask8)bits, _mm256_cvtps_pd(_mm_load_ps(values)),
                               _mm256_set1_pd(origin));
}

#define KC_MOST_PERMUTED_BITS 1024
#define KC_PERMUTED_HALF_BITS(words) 1 /* that could be cleared in a word's time */

/* Bit i of `to` is bit order[i] of `from`, or 0 from `count` on. Both have `words` words. */
KC_INLINE void kc_permute_bits(const kc_word *from, int words, const unsigned short *order,
                               int count, kc_word *to)
{
    kc_word held = _bzhi_u32(~0u, (unsigned)words);
    __m512i low = _mm512_maskz_loadu_epi32((__mmask16)held, from);
    __m512i high = _mm512_maskz_loadu_epi32((__mmask16)(held >> 16), from + 16);
    for (int w = 0, left = count; w < words; w++, left -= 32) {
        __mmask32 used = left >= 32 ? ~0u : left > 0 ? (1u << left) - 1 : 0;
        __m512i places = _mm512_maskz_loadu_epi16(used, order + 32 * w);
        __m512i halves = _mm512_permutex2var_epi16(low, _mm512_srli_epi16(places, 4), high);
        __m512i bits = _mm512_srlv_epi16(halves, _mm512_and_si512(places, _mm512_set1_epi16(15)));
        to[w] = _mm512_mask_test_epi16_mask(used, bits, _mm512_set1_epi16(1));
    }
}

/* Whole numbers, for kernels/cpu/rank_lanes.h. */
typedef kc_word kc_words __attribute__((vector_size(64)));
typedef int kc_ints __attribute__((vector_size(64)));

#define kc_words_load(words, bits) ((kc_words)_mm512_maskz_loadu_epi32((__mmask16)(bits), (words)))
#define kc_ints_keep(ints, bits)                                                                   \
    ((kc_ints)_mm512_maskz_mov_epi32((__mmask16)(bits), (__m512i)(ints)))

KC_INLINE kc_words kc_words_look_up(const kc_word *table, int length, kc_words index)
{
    if (length > 2 * KC_LANES)
        return (kc_words)_mm512_i32gather_epi32((__m512i)index, table, sizeof *table);
    kc_word held = _bzhi_u32(~0u, (unsigned)length);
    return (kc_words)_mm512_permutex2var_epi32(
        (__m512i)kc_words_load(table, held), (__m512i)index,
        (__m512i)kc_words_load(table + KC_LANES, held >> KC_LANES));
}

KC_INLINE kc_words kc_words_popcount(kc_words words)
{
    __m512i of_nibble = _mm512_set4_epi32(0x04030302, 0x03020201, 0x03020201, 0x02010100);
    __m512i of_byte =
        _mm512_add_epi8(_mm512_shuffle_epi8(of_nibble, (__m512i)(words & 0x0f0f0f0f)),
                        _mm512_shuffle_epi8(of_nibble, (__m512i)(words >> 4 & 0x0f0f0f0f)));
    return (kc_words)of_byte * 0x01010101 >> 24;
}

KC_INLINE kc_long kc_ints_total(kc_ints ints)
{
    return _mm512_reduce_add_epi64(
        _mm512_add_epi64(_mm512_srai_epi64((__m512i)ints, 32),
                         _mm512_mul_epi32((__m512i)ints, _mm512_set1_epi64(1))));
}

#endif
