/* The sums of Spearman's r with a sample in each lane, for kernels/correlation.h. */
#ifndef KC_KERNELS_CPU_RANK_LANES_H
#define KC_KERNELS_CPU_RANK_LANES_H

#include "kernels/job.h"
#include "kernels/lane.h"

/* A product of centred ranks is under count^2, so a lane can add up at least two. */
KC_INLINE int kc_rank_products_in_a_lane(int count)
{
    return count < 1024 ? 2048 : 0x7fffffff / (count * count);
}

/* kc_tally_before at both ends of each run of ties, added. */
KC_INLINE kc_ints kc_tally_both_ends(const kc_word *tally, int cells, kc_words ties)
{
    kc_words start = kc_words_look_up(tally, cells, (ties & 0xffff) >> 4);
    kc_words end = kc_words_look_up(tally, cells, ties >> 20);
    kc_words one = (kc_words){0} + 1;
    kc_words earlier =
        (start & ((one << (ties & 15)) - 1)) | (end & ((one << (ties >> 16 & 15)) - 1)) << 16;
    return (kc_ints)((start >> 16) + (end >> 16) + kc_words_popcount(earlier));
}

/* A NULL tally stands for all the samples, where a place is its own count. */
KC_INLINE kc_ints kc_centred_ranks(const kc_word *tally, int cells, const kc_word *ties,
                                   kc_word members, int count)
{
    kc_words own = kc_words_load(ties, members);
    kc_ints doubled =
        tally ? kc_tally_both_ends(tally, cells, own) : (kc_ints)((own & 0xffff) + (own >> 16));
    return kc_ints_keep(doubled - count, members);
}

KC_INLINE kc_rank_products kc_sum_rank_lanes(const kc_job *job, const kc_word *x, const kc_word *y,
                                             const kc_word *tally_x, const kc_word *tally_y,
                                             const kc_word *members, int count)
{
    kc_rank_products sums = {0, 0, 0};
    int cells = job->samples / 16 + 1, span = KC_LANES * kc_rank_products_in_a_lane(count);
    for (int s = 0; s < job->samples;) {
        kc_ints xx = {0}, xy = {0}, yy = {0};
        for (int end = s + span < job->samples ? s + span : job->samples; s < end; s += KC_LANES) {
            kc_word bits = members[s >> 5] >> (s & 31);
            kc_ints dx = kc_centred_ranks(tally_x, cells, x + s, bits, count);
            kc_ints dy = kc_centred_ranks(tally_y, cells, y + s, bits, count);
            xx += dx * dx;
            xy += dx * dy;
            yy += dy * dy;
        }
        sums.xx += kc_ints_total(xx);
        sums.xy += kc_ints_total(xy);
        sums.yy += kc_ints_total(yy);
    }
    return sums;
}

KC_INLINE kc_rank_products kc_sum_rank_products(const kc_job *job, const kc_word *x,
                                                const kc_word *y, const kc_word *tally_x,
                                                const kc_word *tally_y, const kc_word *members,
                                                int count)
{
    return count == job->samples ? kc_sum_rank_lanes(job, x, y, NULL, NULL, members, count)
                                 : kc_sum_rank_lanes(job, x, y, tally_x, tally_y, members, count);
}

#endif
