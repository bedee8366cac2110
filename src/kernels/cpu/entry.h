/* What a caller needs to run the stages on a core. */
#ifndef KC_KERNELS_CPU_ENTRY_H
#define KC_KERNELS_CPU_ENTRY_H

#include "kernels/job.h"

#include <stddef.h>

enum { KC_WIDEST_LANE_BYTES = 64 };

/* What kc_view_open needs, in the widest lanes. */
static inline size_t kc_cpu_view_lanes(const kc_job *job)
{
    return job->clusmethod == KC_CLUSTER_GMM ? (2 * 32 + 1) * (size_t)job->mask_words : 0;
}

/* Takes the batch through every stage but the last, which writes the edges. */
typedef void kc_cpu_stages(const kc_job *job, const kc_batch *batch, kc_word *scratch, void *view);

kc_cpu_stages kc_stages_scalar, kc_stages_avx2, kc_stages_avx512;

#endif
