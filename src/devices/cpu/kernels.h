/* The kernels as compiled for each instruction set. */
#ifndef KC_DEVICES_CPU_KERNELS_H
#define KC_DEVICES_CPU_KERNELS_H

#include "devices/backend_ops.h"
#include "kernels/cpu/entry.h"

/* The most sources in one call of the screen, and the most targets that it works on at a time. */
enum { KC_CPU_SCREEN_ROWS = 128, KC_CPU_SCREEN_TARGETS = 4 };

/* Three planes and four fields for each of them. */
static inline size_t kc_cpu_screen_bytes(const kc_job *job)
{
    return (KC_CPU_SCREEN_ROWS + KC_CPU_SCREEN_TARGETS) *
           (3 * KC_ROUND_UP((size_t)job->samples, 64) + 64);
}

/* Sets the bit of each pair of the block that may have an edge. `bitmap` starts zeroed, and has
 * kc_block_words() words for each source. */
typedef void kc_cpu_screen(const kc_gene_table *table, kc_block block, void *spare,
                           kc_word *bitmap);

kc_cpu_screen kc_screen_avx2, kc_screen_avx512;

#endif
