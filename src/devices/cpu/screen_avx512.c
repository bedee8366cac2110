/* The screen with AVX-512's byte dot product (VNNI). */
#define KC_LANE_HEADER "kernels/cpu/lanes_avx512.h"
#define dot_four(sums, x, y)                                                                       \
    ((lane_ints)_mm512_dpbusd_epi32((__m512i)(sums), (__m512i)(x), (__m512i)(y)))
#define dot_eight(sums, x, y, next_x, next_y) dot_four(dot_four(sums, x, y), next_x, next_y)
#include "devices/cpu/screen.h"

const kc_cpu_screen kc_screen_avx512 = {mark_block, shortlist_block};
