#define KC_LANE_HEADER "cpu/lanes_avx512.h"
#include "cpu/stages.h"

void kc_stages_avx512(const kc_job *job, const kc_batch *batch, kc_word *scratch, void *view)
{
    run_stages(job, batch, scratch, view);
}
