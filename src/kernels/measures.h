/* From a measure's number to its kernel. */
#ifndef KC_KERNELS_MEASURES_H
#define KC_KERNELS_MEASURES_H

#include "kernels/bicor.h"
#include "kernels/correlation.h"

#define KC_MEASURE_CASE(name)                                                                      \
    case KC_MEASURE_##name:                                                                        \
        return kc_##name(job, genes, members, count, scratch);

/* Of the `count` > 0 samples in a mask. `scratch` has kc_job.scratch_words words. */
KC_INLINE double kc_correlate(int measure, const kc_job *job, kc_gene_pair genes,
                              KC_GLOBAL const kc_word *members, int count,
                              KC_GLOBAL kc_word *scratch)
{
    switch (measure) {
        KC_MEASURES(KC_MEASURE_CASE)
    default:
        return KC_NO_CORRELATION;
    }
}

#endif
