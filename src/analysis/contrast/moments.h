/* The sums over one group's samples that the test of a difference needs. */
#ifndef KC_ANALYSIS_CONTRAST_MOMENTS_H
#define KC_ANALYSIS_CONTRAST_MOMENTS_H

#include "analysis/contrast/scores.h"

/* Two genes' scores over the same samples. */
typedef struct {
    const kc_gene_scores *x, *y;
    int32_t count;
    double r;
    double carriers; /* about how many samples carry r */
} kc_half;

typedef struct {
    double squares, fourths;
} kc_pull_sums;

kc_half kc_moments_of_pair(const kc_gene_scores *x, const kc_gene_scores *y, int32_t count);

/* Of the samples' pulls on a correlation of `r`. `work` is for ranks, and has
 * kc_moments_work_length() doubles. */
kc_pull_sums kc_moments_of_pulls(const kc_half *half, double r, double *work);

static inline int32_t kc_moments_work_length(int32_t samples)
{
    return 3 * (samples + KC_VECTOR_WIDTH);
}

#endif
