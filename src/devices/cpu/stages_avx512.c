#define KC_LANE_HEADER "kernels/cpu/lanes_avx512.h"
#include "kernels/cpu/stages.h"

void kc_stages_avx512(const kc_job *job, const kc_batch *batch, kc_word *scratch, void *view)
{
    run_stages(job, batch, scratch, view);
}
