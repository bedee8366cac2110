/* A gene's shortlist: the partners that the screen cannot rule out of its k best.
 *
 * The screen's products are taken with a growing sample of the genes, and at last with all. After
 * each round the gene's bar rises to what its best partners so far are likely to reach. Whatever is
 * left out is proven to lie below the final bar. That k partners reach the bar is only likely, so
 * the caller checks it with their exact r. None of this can change a result. */
#ifndef KC_KERNELS_SHORTLIST_H
#define KC_KERNELS_SHORTLIST_H

#include "kernels/screen.h"

#define KC_SHORTLIST_ROOM 2064 /* no power of two, so that the lists do not share cache sets */
#define KC_SHORTLIST_MOST_WANTED 256
#define KC_SHORTLIST_GROWTH 8
#define KC_SHORTLIST_FIRST_SAMPLE 256
#define KC_SHORTLIST_HALVINGS 10 /* in the search for a bar */

/* One in `stride` of the genes is a target, and the bar is then set for the `wanted` best. */
typedef struct {
    int stride, wanted, sign;
} kc_shortlist_round;

/* Round number `left` from the end. A sample's best are given four standard deviations to spare. */
KC_INLINE kc_shortlist_round kc_shortlist_round_of(int left, int wanted, int sign)
{
    kc_shortlist_round round = {1, wanted, sign};
    for (; left > 0; left--) {
        float expected = (float)round.wanted / KC_SHORTLIST_GROWTH;
        round.stride *= KC_SHORTLIST_GROWTH;
        round.wanted = (int)(expected + 4 * sqrtf(expected)) + 1;
    }
    return round;
}

KC_INLINE int kc_shortlist_rounds(int genes)
{
    int rounds = 1;
    for (; genes > KC_SHORTLIST_FIRST_SAMPLE; genes /= KC_SHORTLIST_GROWTH)
        rounds++;
    return rounds;
}

/* At a scattered place within its stride, as a matrix's rows may repeat with any period. */
KC_INLINE int kc_shortlist_target(int column, int stride)
{
    return column * stride + (int)((kc_word)column * 0x9e3779b1u >> 8 & (kc_word)(stride - 1));
}

/* A strength that the pair is very likely to reach; negative or NaN if nothing is known. */
KC_INLINE kc_lane kc_shortlist_likely(const kc_screen_terms *terms, kc_lane product, kc_lane bound)
{
    kc_lane estimate = product / kc_sqrt(terms->lengths);
    return kc_fma(kc_splat(0.1f), estimate - bound, estimate);
}

/* Where r is Pearson's over all samples, a float32 product of the values less their means is far
 * cheaper than r, and close enough to leave hardly more than the k best. Sum it in 8 strands or
 * more, with x's terms multiplied by its `per_length` first. */
KC_INLINE bool kc_shortlist_can_refine(const kc_job *job, bool masked)
{
    return !masked && job->corrmethod == KC_MEASURE_pearson;
}

/* Leaves the two as they are where nothing is known. */
KC_INLINE void kc_shortlist_refine(KC_GLOBAL const kc_gene *x, KC_GLOBAL const kc_gene *y,
                                   float product, int sign, KC_GLOBAL float *likely,
                                   KC_GLOBAL float *bound)
{
    float r = product * y->per_length, error = x->fine_error + y->fine_error;
    if (!(fabsf(r) + error < 2))
        return;
    r = sign ? (float)sign * r : fabsf(r);
    *likely = r - error;
    *bound = r + error;
}

#endif
