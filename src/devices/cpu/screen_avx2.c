/* The screen with AVX2. One byte of a product is under 64 in size and the other under 128, so a sum
 * of four products fits 16 bits. */
#define KC_LANE_HEADER "kernels/cpu/lanes_avx2.h"
#define dot_two(x, y) _mm256_maddubs_epi16((__m256i)(x), (__m256i)(y))
#define dot_eight(sums, x, y, next_x, next_y)                                                      \
    ((sums) + (lane_ints)_mm256_madd_epi16(                                                        \
                  _mm256_add_epi16(dot_two(x, y), dot_two(next_x, next_y)), _mm256_set1_epi16(1)))
#include "devices/cpu/screen.h"

const kc_cpu_screen kc_screen_avx2 = {mark_block, shortlist_block};
