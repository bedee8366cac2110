/* Pearson's and Spearman's r of the samples in a mask, of which there are `count` > 0. */
#ifndef KC_KERNELS_CORRELATION_H
#define KC_KERNELS_CORRELATION_H

#include "kernels/lane.h"
#include "kernels/masks.h"

/* Stands for r where a gene is constant. It is outside every bound, and unlike NaN has one form. */
#define KC_NO_CORRELATION 2.0f

KC_INLINE double kc_correlation_of(double xy, double xx, double yy)
{
    if (!(xx > 0 && yy > 0))
        return KC_NO_CORRELATION;
    double r = xy / sqrt(xx * yy);
    return r > 1 ? 1 : r < -1 ? -1 : r;
}

KC_INLINE double kc_quad_total(kc_quad quad)
{
    return (kc_quad_at(quad, 0) + kc_quad_at(quad, 1)) +
           (kc_quad_at(quad, 2) + kc_quad_at(quad, 3));
}

typedef struct {
    kc_quad x, y, xx, xy, yy;
} kc_quad_sums;

KC_INLINE void kc_quad_sums_add(kc_quad_sums *sums, kc_quad dx, kc_quad dy)
{
    sums->x = kc_quad_add(sums->x, dx);
    sums->y = kc_quad_add(sums->y, dy);
    sums->xx = kc_quad_fma(dx, dx, sums->xx);
    sums->xy = kc_quad_fma(dx, dy, sums->xy);
    sums->yy = kc_quad_fma(dy, dy, sums->yy);
}

/* One pass in float64, about the first member. No member is more than sqrt(count) standard
 * deviations from the mean, which bounds the cancellation; a constant gene gives exact zeros; and
 * no float32 value can overflow or underflow. */
KC_INLINE double kc_pearson(const kc_job *job, kc_gene_pair genes, KC_GLOBAL const kc_word *members,
                            int count, KC_GLOBAL kc_word *scratch)
{
    (void)scratch;
    KC_GLOBAL const float *x = KC_GENE_ARRAY(float, genes.x, job->at_values);
    KC_GLOBAL const float *y = KC_GENE_ARRAY(float, genes.y, job->at_values);
    int first = kc_mask_select(members, 0);
    double origin_x = x[first], origin_y = y[first];
    kc_quad_sums sums;
    sums.x = sums.y = sums.xx = sums.xy = sums.yy = kc_quad_zero();
    for (int w = 0; w < job->mask_words; w++) {
        int s = 32 * w, end = s + 32 < job->samples ? s + 32 : job->samples;
        kc_word bits = KC_AT(members, w);
        if (KC_LANES > 1 && bits == ~0u) { /* then the masking folds away */
            KC_UNROLL
            for (int i = 0; i < 32; i += 4)
                kc_quad_sums_add(&sums, kc_quad_offsets(x + s + i, origin_x, ~0u),
                                 kc_quad_offsets(y + s + i, origin_y, ~0u));
            continue;
        }
        for (; s < end; s += 4, bits >>= 4)
            kc_quad_sums_add(&sums, kc_quad_offsets(x + s, origin_x, bits),
                             kc_quad_offsets(y + s, origin_y, bits));
    }
    double n = count, total_x = kc_quad_total(sums.x), total_y = kc_quad_total(sums.y);
    return kc_correlation_of(n * kc_quad_total(sums.xy) - total_x * total_y,
                             n * kc_quad_total(sums.xx) - total_x * total_x,
                             n * kc_quad_total(sums.yy) - total_y * total_y);
}

/* A tally answers "how many members lie before this place in the gene's order?" with one read.
 * Each cell holds 16 bits of the sorted mask and, above them, the count before those. */
KC_INLINE int kc_tally_words(const kc_job *job)
{
    return 2 * job->mask_words + 1;
}

KC_INLINE void kc_tally_members(const kc_job *job, KC_GLOBAL const kc_gene *gene,
                                KC_GLOBAL const kc_word *members, int count,
                                KC_GLOBAL kc_word *tally)
{
    /* The sorted mask lies in the tally's upper half, and is read before it is overwritten. */
    KC_GLOBAL kc_word *sorted = &KC_AT(tally, job->mask_words + 1);
    kc_word before = 0;
    kc_mask_sort(job, gene, members, count, sorted);
    for (int w = 0; w < job->mask_words; w++) {
        kc_word bits = KC_AT(sorted, w), low = bits & 0xffffu;
        KC_AT(tally, 2 * w) = before << 16 | low;
        KC_AT(tally, 2 * w + 1) = (before + (kc_word)kc_popcount(low)) << 16 | bits >> 16;
        before += (kc_word)kc_popcount(bits);
    }
    KC_AT(tally, 2 * job->mask_words) = before << 16;
}

KC_INLINE int kc_tally_before(KC_GLOBAL const kc_word *tally, kc_word place)
{
    kc_word cell = KC_AT(tally, place >> 4);
    return (int)(cell >> 16) + kc_popcount(cell & ((1u << (place & 15)) - 1));
}

/* Twice a member's distance from the mean rank, ties averaged: a whole number. */
KC_INLINE int kc_centred_rank(KC_GLOBAL const kc_word *tally, kc_word ties, int count)
{
    kc_word start = ties & 0xffffu, end = ties >> 16;
    int smaller = kc_tally_before(tally, start);
    return smaller + (end > start + 1 ? kc_tally_before(tally, end) : smaller + 1) - count;
}

/* Of the members' centred ranks. They are exact, so their order does not matter. */
typedef struct {
    kc_long xx, xy, yy;
} kc_rank_products;

#if KC_LANES > 1
#include "kernels/cpu/rank_lanes.h"
#else
KC_INLINE kc_rank_products kc_sum_rank_products(const kc_job *job, KC_GLOBAL const kc_word *x,
                                                KC_GLOBAL const kc_word *y,
                                                KC_GLOBAL const kc_word *tally_x,
                                                KC_GLOBAL const kc_word *tally_y,
                                                KC_GLOBAL const kc_word *members, int count)
{
    kc_rank_products sums = {0, 0, 0};
    for (int w = 0; w < job->mask_words; w++) {
        int s = 32 * w, end = s + 32 < job->samples ? s + 32 : job->samples;
        for (kc_word bits = KC_AT(members, w); s < end; s += 4, bits >>= 4) {
            kc_word ties_x[4], ties_y[4];
            kc_load_four(x + s, ties_x);
            kc_load_four(y + s, ties_y);
            KC_UNROLL
            for (int i = 0; i < 4; i++) {
                int keep = -(int)(bits >> i & 1);
                int dx = kc_centred_rank(tally_x, ties_x[i], count) & keep;
                int dy = kc_centred_rank(tally_y, ties_y[i], count) & keep;
                sums.xx += (kc_long)dx * dx;
                sums.xy += (kc_long)dx * dy;
                sums.yy += (kc_long)dy * dy;
            }
        }
    }
    return sums;
}
#endif

/* `scratch` holds two tallies. */
KC_INLINE double kc_spearman(const kc_job *job, kc_gene_pair genes,
                             KC_GLOBAL const kc_word *members, int count,
                             KC_GLOBAL kc_word *scratch)
{
    KC_GLOBAL kc_word *tally_x = scratch, *tally_y = &KC_AT(scratch, kc_tally_words(job));
    if (KC_LANES == 1 || count < job->samples) { /* lanes need none for all the samples */
        kc_tally_members(job, genes.x, members, count, tally_x);
        kc_tally_members(job, genes.y, members, count, tally_y);
    }
    kc_rank_products sums = kc_sum_rank_products(job, KC_GENE_ARRAY(kc_word, genes.x, job->at_ties),
                                                 KC_GENE_ARRAY(kc_word, genes.y, job->at_ties),
                                                 tally_x, tally_y, members, count);
    return kc_correlation_of((double)sums.xy, (double)sums.xx, (double)sums.yy);
}

#endif
