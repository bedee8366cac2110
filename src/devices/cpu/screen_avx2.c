/* The screen with AVX2. No byte is over 127, so a sum of two products cannot saturate. */
#define KC_LANE_HEADER "kernels/cpu/lanes_avx2.h"
#define dot_four(sums, x, y)                                                                       \
    ((sums) + (lane_ints)_mm256_madd_epi16(_mm256_maddubs_epi16((__m256i)(x), (__m256i)(y)),       \
                                           _mm256_set1_epi16(1)))
#include "devices/cpu/screen.h"

const kc_cpu_screen kc_screen_avx2 = {mark_block, shortlist_block};
