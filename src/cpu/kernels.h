/* The kernels as compiled for each instruction set. */
#ifndef KC_CPU_KERNELS_H
#define KC_CPU_KERNELS_H

#include "backend/engine.h"

enum { KC_WIDEST_LANE_BYTES = 64 };

/* What kc_view_open needs, in the widest lanes. */
static inline size_t kc_cpu_view_lanes(const kc_job *job)
{
    return job->clusmethod == KC_CLUSTER_GMM ? (2 * 32 + 1) * (size_t)job->mask_words : 0;
}

/* Takes the batch through every stage but the last, which writes the edges. */
typedef void kc_cpu_stages(const kc_job *job, const kc_batch *batch, kc_word *scratch, void *view);

kc_cpu_stages kc_stages_scalar, kc_stages_avx2, kc_stages_avx512;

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
typedef void kc_cpu_screen(const kc_table *table, kc_block block, void *spare, kc_word *bitmap);

kc_cpu_screen kc_screen_avx2, kc_screen_avx512;

#endif
