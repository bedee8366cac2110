/* Which samples a pair uses: masking and Tukey's fences. Each gene was sorted once, so a quartile
 * under any mask takes a few popcounts. Masks here are indexed with KC_AT. */
#ifndef KC_KERNELS_MASKS_H
#define KC_KERNELS_MASKS_H

#include "kernels/job.h"
#include "kernels/lane.h"

KC_INLINE void kc_mask_clear(const kc_job *job, KC_GLOBAL kc_word *mask)
{
    for (int w = 0; w < job->mask_words; w++)
        KC_AT(mask, w) = 0;
}

/* Takes `removed` out of `mask`, and returns how many samples are left. */
KC_INLINE int kc_mask_subtract(const kc_job *job, KC_GLOBAL kc_word *mask,
                               KC_GLOBAL const kc_word *removed)
{
    int count = 0;
    for (int w = 0; w < job->mask_words; w++) {
        kc_word left = KC_AT(mask, w) & ~KC_AT(removed, w);
        KC_AT(mask, w) = left;
        count += kc_popcount(left);
    }
    return count;
}

/* The place of set bit number `rank`, counting from 0. There must be one. */
KC_INLINE int kc_mask_select(KC_GLOBAL const kc_word *mask, int rank)
{
    int w = 0;
    // NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): the bit lies within the words in use
    for (; rank >= kc_popcount(KC_AT(mask, w)); w++)
        rank -= kc_popcount(KC_AT(mask, w));
    return 32 * w + kc_select_bit(KC_AT(mask, w), rank);
}

/* Writes `members`, of which there are `count`, again with its bits in the gene's sorted order. */
KC_INLINE void kc_mask_sort(const kc_job *job, KC_GLOBAL const kc_gene *gene,
                            KC_GLOBAL const kc_word *members, int count, KC_GLOBAL kc_word *sorted)
{
#ifdef KC_MOST_PERMUTED_BITS
    if (job->samples <= KC_MOST_PERMUTED_BITS &&
        2 * (gene->present - count) >= job->mask_words * KC_PERMUTED_HALF_BITS(job->mask_words)) {
        kc_permute_bits(members, job->mask_words,
                        KC_GENE_ARRAY(unsigned short, gene, job->at_order), gene->present, sorted);
        return;
    }
#endif
    (void)count;
    KC_GLOBAL const kc_word *present = KC_GENE_ARRAY(kc_word, gene, job->at_present);
    KC_GLOBAL const unsigned short *position =
        KC_GENE_ARRAY(unsigned short, gene, job->at_position);
    for (int w = 0, left = gene->present; w < job->mask_words; w++, left -= 32)
        KC_AT(sorted, w) = left >= 32 ? ~0u : left > 0 ? (1u << left) - 1 : 0;
    for (int w = 0; w < job->mask_words; w++)
        for (kc_word gone = present[w] & ~KC_AT(members, w); gone; gone &= gone - 1) {
            int place = position[32 * w + kc_lowest_bit(gone)];
            KC_AT(sorted, place >> 5) &= ~(1u << (place & 31));
        }
}

/* Tukey's fences lie 1.5 interquartile ranges outside the quartiles. */
KC_INLINE void kc_fences(float first, float third, float *lower, float *upper)
{
    float reach = 1.5f * (third - first);
    *lower = first - reach;
    *upper = third + reach;
}

/* The fences of `count` > 0 members, whose mask is in the gene's sorted order. */
KC_INLINE void kc_mask_fences(const kc_job *job, KC_GLOBAL const kc_gene *gene,
                              KC_GLOBAL const kc_word *sorted, int count, float *lower,
                              float *upper)
{
    KC_GLOBAL const float *values = KC_GENE_ARRAY(float, gene, job->at_values);
    KC_GLOBAL const unsigned short *order = KC_GENE_ARRAY(unsigned short, gene, job->at_order);
    kc_fences(values[order[kc_mask_select(sorted, count / 4)]],
              values[order[kc_mask_select(sorted, 3 * count / 4)]], lower, upper);
}

/* Adds to `outliers` the members, of which there are `count` > 0, that lie strictly outside the
 * fences. `sorted` is scratch for one mask. */
KC_INLINE void kc_mask_outliers(const kc_job *job, KC_GLOBAL const kc_gene *gene,
                                KC_GLOBAL const kc_word *members, int count,
                                KC_GLOBAL kc_word *outliers, KC_GLOBAL kc_word *sorted)
{
    KC_GLOBAL const float *values = KC_GENE_ARRAY(float, gene, job->at_values);
    KC_GLOBAL const unsigned short *order = KC_GENE_ARRAY(unsigned short, gene, job->at_order);
    kc_mask_sort(job, gene, members, count, sorted);
    float lower, upper;
    kc_mask_fences(job, gene, sorted, count, &lower, &upper);
    /* Both walks end at a quartile at the latest. */
    for (int place = 0, s; values[s = order[place]] < lower; place++)
        KC_AT(outliers, s >> 5) |= KC_AT(members, s >> 5) & 1u << (s & 31);
    for (int place = gene->present - 1, s; values[s = order[place]] > upper; place--)
        KC_AT(outliers, s >> 5) |= KC_AT(members, s >> 5) & 1u << (s & 31);
}

/* Fills `usable` with the samples that the pair starts from, and returns their count.
 * `scratch` holds two masks. */
KC_INLINE int kc_mask_usable(const kc_job *job, kc_gene_pair genes, KC_GLOBAL kc_word *usable,
                             KC_GLOBAL kc_word *scratch)
{
    KC_GLOBAL const kc_word *in_x = KC_GENE_ARRAY(kc_word, genes.x, job->at_present);
    KC_GLOBAL const kc_word *in_y = KC_GENE_ARRAY(kc_word, genes.y, job->at_present);
    int count = 0;
    for (int w = 0; w < job->mask_words; w++) {
        kc_word both = in_x[w] & in_y[w];
        KC_AT(usable, w) = both;
        count += kc_popcount(both);
    }
    if (!job->preout || count == 0)
        return count;
    KC_GLOBAL kc_word *outliers = scratch, *sorted = &KC_AT(scratch, job->mask_words);
    kc_mask_clear(job, outliers);
    kc_mask_outliers(job, genes.x, usable, count, outliers, sorted);
    kc_mask_outliers(job, genes.y, usable, count, outliers, sorted);
    return kc_mask_subtract(job, usable, outliers);
}

#endif
