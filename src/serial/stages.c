/* The reference: one pair at a time, in plain C, for any processor. */
#include "kernels/cpu/stages.h"

void kc_stages_scalar(const kc_job *job, const kc_batch *batch, kc_word *scratch, void *view)
{
    run_stages(job, batch, scratch, view);
}
