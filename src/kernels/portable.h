/* What C, CUDA and OpenCL C spell differently. Nothing here may change a bit of a result. */
#ifndef KC_KERNELS_PORTABLE_H
#define KC_KERNELS_PORTABLE_H

typedef unsigned int kc_word;

#if defined(__OPENCL_VERSION__)

#pragma OPENCL FP_CONTRACT OFF
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define KC_ON_GPU 1
#define KC_GLOBAL __global
#define KC_INLINE static inline __attribute__((always_inline))
#define KC_UNROLL _Pragma("unroll")
#define KC_UNROLL_EIGHT KC_UNROLL
#define KC_NO_UNROLL _Pragma("unroll 1")
typedef long kc_long;
#define kc_as_float as_float
#define kc_as_word as_uint
#define kc_popcount(word) ((int)popcount(word))
#define kc_lowest_bit(word) (31 - (int)clz((word) & (0u - (word))))
#define kc_fetch_and_increment atomic_inc
#define fmaf fma
#define sqrtf sqrt
#define floorf floor
#define fabsf fabs
#define fmaxf fmax
#define fminf fmin

#elif defined(__CUDACC__)

#define KC_ON_GPU 1
#define KC_GLOBAL
#define KC_INLINE static __device__ __forceinline__
#define KC_UNROLL _Pragma("unroll")
#define KC_UNROLL_EIGHT KC_UNROLL
#define KC_NO_UNROLL _Pragma("unroll 1")
typedef long long kc_long;
#define kc_as_float __uint_as_float
#define kc_as_word __float_as_uint
#define kc_popcount __popc
#define kc_lowest_bit(word) (__ffs((int)(word)) - 1)
#define kc_fetch_and_increment(counter) atomicAdd((counter), 1)

#else

#include <math.h>
#include <stdbool.h>
#include <string.h>

#define KC_ON_GPU 0
#define KC_GLOBAL
#define KC_INLINE static inline __attribute__((always_inline, unused))
#define KC_UNROLL _Pragma("GCC unroll 5")
#define KC_UNROLL_EIGHT _Pragma("GCC unroll 8")
#define KC_NO_UNROLL _Pragma("GCC unroll 1")
typedef long long kc_long;
#define kc_popcount __builtin_popcount
#define kc_lowest_bit __builtin_ctz
#define kc_fetch_and_increment(counter) ((*(counter))++)

KC_INLINE float kc_as_float(kc_word word)
{
    float value;
    memcpy(&value, &word, sizeof value);
    return value;
}

KC_INLINE kc_word kc_as_word(float value)
{
    kc_word word;
    memcpy(&word, &value, sizeof word);
    return word;
}

#endif

#define KC_INFINITY kc_as_float(0x7f800000u)

/* On a GPU the words of 32 neighbouring pairs are interleaved, so that a warp reads one line. */
#define KC_STRIDE (KC_ON_GPU ? 32 : 1)
#define KC_AT(words, index) (words)[(index)*KC_STRIDE]

/* Four words from an address aligned to 16 bytes. */
KC_INLINE void kc_load_four(KC_GLOBAL const void *address, kc_word *words)
{
#if KC_ON_GPU
    uint4 four = *(KC_GLOBAL const uint4 *)address;
    words[0] = four.x;
    words[1] = four.y;
    words[2] = four.z;
    words[3] = four.w;
#else
    memcpy(words, address, 4 * sizeof *words);
#endif
}

/* The position of set bit number `rank`, counting from 0. */
KC_INLINE int kc_select_bit(kc_word word, int rank)
{
#if defined(__BMI2__) && !KC_ON_GPU
    return kc_lowest_bit(__builtin_ia32_pdep_si(1u << rank, word));
#else
    int position = 0;
    KC_UNROLL
    for (int width = 16; width > 0; width /= 2) {
        int below = kc_popcount((word >> position) & ((1u << width) - 1));
        position += rank >= below ? width : 0;
        rank -= rank >= below ? below : 0;
    }
    return position;
#endif
}

/* Whether a loop that refills its lanes must go on. Voting keeps a warp's threads in step; left
 * alone, a compiler may make each wait for the slowest fit before it takes its next pair. */
KC_INLINE bool kc_anyone(bool busy)
{
#if defined(__CUDACC__)
    return __any_sync(0xffffffffu, busy);
#elif defined(__NV_CL_C_VERSION)
    kc_word any;
    asm volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.any.pred p, p, 0xffffffff; "
                 "selp.u32 %0, 1, 0, p; }"
                 : "=r"(any)
                 : "r"((kc_word)busy));
    return any != 0;
#else
    return busy;
#endif
}

#endif
