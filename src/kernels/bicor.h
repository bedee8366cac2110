/* The biweight midcorrelation (Wilcox, 2012; Langfelder and Horvath, 2012) of the samples in a
 * mask: the cosine of (x - median) (1 - u^2)^2, where u = (x - median) / (9 MAD), over |u| < 1. */
#ifndef KC_KERNELS_BICOR_H
#define KC_KERNELS_BICOR_H

#include "kernels/correlation.h"

typedef struct {
    double centre, per_reach;
} kc_biweight;

KC_INLINE double kc_sorted_member(const kc_job *job, KC_GLOBAL const kc_gene *gene,
                                  KC_GLOBAL const kc_word *sorted, int rank)
{
    int sample = KC_GENE_ARRAY(unsigned short, gene, job->at_order)[kc_mask_select(sorted, rank)];
    return KC_GENE_ARRAY(float, gene, job->at_values)[sample];
}

/* Distance number `rank` from the median, counting from 0. The nearest rank + 1 members lie side by
 * side, so this is the least reach of any such run. */
KC_INLINE double kc_ranked_distance(const kc_job *job, KC_GLOBAL const kc_gene *gene,
                                    KC_GLOBAL const kc_word *sorted, int count, double median,
                                    int rank)
{
    double least = KC_INFINITY;
    for (int low = 0, high = count - rank; low < high;) {
        int first = (low + high) / 2;
        double below = median - kc_sorted_member(job, gene, sorted, first);
        double above = kc_sorted_member(job, gene, sorted, first + rank) - median;
        double reach = below > above ? below : above;
        least = reach < least ? reach : least;
        if (below > above)
            low = first + 1;
        else
            high = first;
    }
    return least;
}

/* A gene whose MAD is 0 is centred on its mean, and keeps every weight at 1, as in WGCNA. `sorted`
 * is scratch for one mask. */
KC_INLINE kc_biweight kc_biweight_of(const kc_job *job, KC_GLOBAL const kc_gene *gene,
                                     KC_GLOBAL const kc_word *members, int count,
                                     KC_GLOBAL kc_word *sorted)
{
    kc_mask_sort(job, gene, members, count, sorted);
    double median = (kc_sorted_member(job, gene, sorted, (count - 1) / 2) +
                     kc_sorted_member(job, gene, sorted, count / 2)) /
                    2;
    double mad = kc_ranked_distance(job, gene, sorted, count, median, count / 2);
    if (count % 2 == 0)
        mad = (mad + kc_ranked_distance(job, gene, sorted, count, median, count / 2 - 1)) / 2;
    kc_biweight weight = {median, mad > 0 ? 1 / (9 * mad) : 0};
    if (mad > 0)
        return weight;
    double sum = 0;
    for (int w = 0; w < job->mask_words; w++)
        for (kc_word bits = KC_AT(members, w); bits; bits &= bits - 1)
            sum +=
                KC_GENE_ARRAY(float, gene, job->at_values)[32 * w + kc_lowest_bit(bits)] - median;
    weight.centre = median + sum / count;
    return weight;
}

KC_INLINE double kc_biweighted(double offset, double per_reach)
{
    double u = offset * per_reach, weight = 1 - u * u;
    return weight > 0 ? offset * (weight * weight) : 0;
}

KC_INLINE double kc_bicor(const kc_job *job, kc_gene_pair genes, KC_GLOBAL const kc_word *members,
                          int count, KC_GLOBAL kc_word *scratch)
{
    KC_GLOBAL const float *x = KC_GENE_ARRAY(float, genes.x, job->at_values);
    KC_GLOBAL const float *y = KC_GENE_ARRAY(float, genes.y, job->at_values);
    kc_biweight of_x = kc_biweight_of(job, genes.x, members, count, scratch);
    kc_biweight of_y = kc_biweight_of(job, genes.y, members, count, scratch);
    kc_quad sxx = kc_quad_zero(), sxy = sxx, syy = sxx;
    for (int w = 0; w < job->mask_words; w++) {
        int s = 32 * w, end = s + 32 < job->samples ? s + 32 : job->samples;
        for (kc_word bits = KC_AT(members, w); s < end; s += 4, bits >>= 4) {
            kc_quad dx = kc_quad_offsets(x + s, of_x.centre, bits);
            kc_quad dy = kc_quad_offsets(y + s, of_y.centre, bits);
            KC_UNROLL
            for (int i = 0; i < 4; i++) {
                kc_quad_at(dx, i) = kc_biweighted(kc_quad_at(dx, i), of_x.per_reach);
                kc_quad_at(dy, i) = kc_biweighted(kc_quad_at(dy, i), of_y.per_reach);
            }
            sxx = kc_quad_fma(dx, dx, sxx);
            sxy = kc_quad_fma(dx, dy, sxy);
            syy = kc_quad_fma(dy, dy, syy);
        }
    }
    return kc_correlation_of(kc_quad_total(sxy), kc_quad_total(sxx), kc_quad_total(syy));
}

#endif
