/* The lane type of kernels/lane.h, 8 wide. Only the sign bit of a mask counts. */
#ifndef KC_KERNELS_CPU_LANES_AVX2_H
#define KC_KERNELS_CPU_LANES_AVX2_H

#include "kernels/cpu/quad.h"

#define KC_LANES 8

typedef float kc_lane __attribute__((vector_size(32)));
typedef __m256 kc_lane_mask;
typedef __m256i kc_lane_bits;

#define kc_splat(value) ((kc_lane)_mm256_set1_ps(value))
#define kc_lane_at(lanes, lane) ((lanes)[lane])
#define kc_from_ints(ints) ((kc_lane)_mm256_cvtepi32_ps((kc_lane_bits)(ints)))
#define kc_fma(a, b, c) ((kc_lane)_mm256_fmadd_ps((a), (b), (c)))
#define kc_sqrt _mm256_sqrt_ps
#define kc_abs(x) _mm256_andnot_ps(kc_splat(-0.0f), (x))
#define kc_max _mm256_max_ps
#define kc_less(a, b) _mm256_cmp_ps((a), (b), _CMP_LT_OQ)
#define kc_select(mask, chosen, otherwise) _mm256_blendv_ps((otherwise), (chosen), (mask))
#define kc_add_where(mask, sum, term) kc_select((mask), (sum) + (term), (sum))
#define kc_mask_bits(mask) ((kc_word)_mm256_movemask_ps(mask))
#define kc_bit_is_set(bits, bit) ((kc_lane)_mm256_slli_epi32((bits), 31 - (bit)))
#define kc_shift_down _mm256_srli_epi32
#define kc_reciprocal(x) (kc_splat(1.0f) / (x))
#define kc_fraction(t) ((t)-_mm256_floor_ps(t))

KC_INLINE kc_lane kc_scale(kc_lane p, kc_lane t)
{
    __m256i whole = _mm256_cvttps_epi32(_mm256_floor_ps(t));
    return (kc_lane)_mm256_add_epi32((__m256i)p, _mm256_slli_epi32(whole, 23));
}

KC_INLINE kc_lane kc_exponent(kc_lane x)
{
    return _mm256_cvtepi32_ps(_mm256_srli_epi32((__m256i)x, 23)) - kc_splat(127.0f);
}

KC_INLINE kc_lane kc_mantissa(kc_lane x)
{
    return _mm256_or_ps(_mm256_and_ps(x, (kc_lane)_mm256_set1_epi32(0x007fffff)), kc_splat(1.0f));
}

KC_INLINE kc_quad kc_quad_offsets(const float *values, double origin, kc_word bits)
{
    __m256i each = _mm256_setr_epi64x(1, 2, 4, 8);
    __m256i kept = (_mm256_set1_epi64x(bits) & each) == each;
    return (kc_quad)(kept &
                     (__m256i)(_mm256_cvtps_pd(_mm_load_ps(values)) - _mm256_set1_pd(origin)));
}

#define KC_MOST_PERMUTED_BITS 1024
#define KC_PERMUTED_HALF_BITS(words)                                                               \
    (3 + (words) / 2) /* that could be cleared in a word's time                                    \
                       */

/* Bit i of `to` is bit order[i] of `from`, or 0 from `count` on. Both have `words` words, and
 * `order` is padded to as many bits. */
KC_INLINE void kc_permute_bits(const kc_word *from, int words, const unsigned short *order,
                               int count, kc_word *to)
{
    __m256i tables[KC_MOST_PERMUTED_BITS / 128], seven = _mm256_set1_epi16(7);
    for (int first = 0; first < words; first += 4)
        tables[first / 4] = _mm256_broadcastsi128_si256(_mm_maskload_epi32(
            (const int *)from + first,
            _mm_cmpgt_epi32(_mm_set1_epi32(words - first), _mm_setr_epi32(0, 1, 2, 3))));
    for (int w = 0, left = count; w < words; w++, left -= 32) {
        __m256i low = _mm256_loadu_si256((const __m256i *)(order + 32 * w)),
                high = _mm256_loadu_si256((const __m256i *)(order + 32 * w + 16));
        __m256i bytes = _mm256_packus_epi16(_mm256_srli_epi16(low, 3), _mm256_srli_epi16(high, 3)),
                found = _mm256_setzero_si256();
        __m256i bits = _mm256_shuffle_epi8(_mm256_set1_epi64x((long long)0x8040201008040201u),
                                           _mm256_packus_epi16(low & seven, high & seven));
        for (int first = 0; first < words;
             first += 4) { /* a byte of another table gets its top bit, and gives 0 */
            found |= _mm256_shuffle_epi8(tables[first / 4],
                                         _mm256_adds_epu8(bytes, _mm256_set1_epi8(0x70)));
            bytes = _mm256_sub_epi8(bytes, _mm256_set1_epi8(16));
        }
        /* Packing took the halves' middle quarters out of order. */
        kc_word word = (kc_word)_mm256_movemask_epi8(
            _mm256_permute4x64_epi64(_mm256_cmpeq_epi8(found & bits, bits), 0xd8));
        to[w] = left >= 32 ? word : left > 0 ? word & ((1u << left) - 1) : 0;
    }
}

/* Whole numbers, for kernels/cpu/rank_lanes.h. */
typedef kc_word kc_words __attribute__((vector_size(32)));
typedef int kc_ints __attribute__((vector_size(32)));

/* A gene's arrays are padded to eight words, so no lane need be left out. */
#define kc_words_load(words, bits) ((kc_words)_mm256_loadu_si256((const __m256i *)(words)))

KC_INLINE kc_ints kc_ints_keep(kc_ints ints, kc_word bits)
{
    kc_words each = {1, 2, 4, 8, 16, 32, 64, 128};
    return ints & ((each & bits) == each);
}

KC_INLINE kc_words kc_words_look_up(const kc_word *table, int length, kc_words index)
{
    (void)length;
    return (kc_words)_mm256_i32gather_epi32((const int *)table, (__m256i)index, sizeof *table);
}

KC_INLINE kc_words kc_words_popcount(kc_words words)
{
    __m256i of_nibble =
        _mm256_broadcastsi128_si256(_mm_set_epi32(0x04030302, 0x03020201, 0x03020201, 0x02010100));
    __m256i of_byte =
        _mm256_add_epi8(_mm256_shuffle_epi8(of_nibble, (__m256i)(words & 0x0f0f0f0f)),
                        _mm256_shuffle_epi8(of_nibble, (__m256i)(words >> 4 & 0x0f0f0f0f)));
    return (kc_words)of_byte * 0x01010101 >> 24;
}

KC_INLINE kc_long kc_ints_total(kc_ints ints)
{
    __m256i sums = _mm256_cvtepi32_epi64(_mm256_castsi256_si128((__m256i)ints)) +
                   _mm256_cvtepi32_epi64(_mm256_extracti128_si256((__m256i)ints, 1));
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

#endif
