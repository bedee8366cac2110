/* The screen with AVX2. No byte is over 127, so a sum of two products cannot saturate. */
#define KC_LANE_HEADER "kernels/cpu/lanes_avx2.h"
#define dot_four(sums, x, y)                                                                       \
    ((sums) + (lane_ints)_mm256_madd_epi16(_mm256_maddubs_epi16((__m256i)(x), (__m256i)(y)),       \
                                           _mm256_set1_epi16(1)))
#include "devices/cpu/screen.h"

void kc_screen_avx2(const kc_gene_table *table, kc_block block, void *spare, kc_word *bitmap)
{
    screen_block(table, block, spare, bitmap);
}
