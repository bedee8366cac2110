#include "contrast/scores.h"

#include "conditions/vectors.h"
#include "model/layout.h"

kc_status kc_scores_create(kc_scores *scores, const kc_table *table, kc_error *error)
{
    KC_CHECK(KC_ALLOCATE(scores->values, table->job.samples + KC_VECTOR_WIDTH, error));
    return table->job.at_ties ? KC_ALLOCATE(scores->order, table->job.samples, error) : KC_OK;
}

/* Turns the values into doubled ranks, ties averaged. */
static void rank_values(kc_scores *scores, const kc_job *job, const kc_gene *gene,
                        const kc_word *mask)
{
    const unsigned short *order = KC_GENE_ARRAY(unsigned short, gene, job->at_order);
    uint16_t before[KC_MAX_MASK_WORDS];
    int32_t count = 0;
    for (int w = 0, sum = 0; w < job->mask_words; sum += kc_popcount(mask[w++]))
        before[w] = (uint16_t)sum;
    for (int i = 0; i < gene->present; i++) {
        int w = order[i] / 32;
        kc_word bit = 1u << order[i] % 32;
        if (mask[w] & bit)
            scores->order[count++] = (uint16_t)(before[w] + kc_popcount(mask[w] & (bit - 1)));
    }
    for (int32_t begin = 0, end = 0; begin < count; begin = end) {
        double value = scores->values[scores->order[begin]];
        while (end < count && scores->values[scores->order[end]] == value)
            end++;
        for (int32_t i = begin; i < end; i++)
            scores->values[scores->order[i]] = begin + end;
    }
}

static double skew_of(const double *values, int32_t count)
{
    double third = 0, fourth = 0;
    for (int32_t i = 0; i < count; i++) {
        double square = values[i] * values[i];
        third += square * values[i];
        fourth += square * square;
    }
    double excess = KC_MAX(0, fourth - 3 * count);
    return (third * third / 6 + excess * excess / 24) / count;
}

const kc_scores *kc_scores_fill(kc_scores *scores, const kc_table *table, int32_t gene,
                                const kc_word *mask)
{
    const kc_job *job = &table->job;
    const kc_gene *record = kc_layout_gene(table, gene);
    const float *values = KC_GENE_ARRAY(float, record, job->at_values);
    int32_t count = 0;
    for (int w = 0; w < job->mask_words; w++)
        for (kc_word bits = mask[w]; bits; bits &= bits - 1)
            scores->values[count++] = values[32 * w + kc_lowest_bit(bits)];
    if (scores->order)
        rank_values(scores, job, record, mask);
    kc_vector_pad(scores->values, count);
    kc_vector_centre(scores->values, count);
    double squares = kc_vector_dot(scores->values, scores->values, count);
    scores->scale = squares > 0 ? sqrt(count / squares) : 0;
    kc_vector_scale(scores->values, scores->scale, count);
    scores->skew = scores->order ? 0 : skew_of(scores->values, count);
    return scores;
}

void kc_scores_add_rank_pulls(double *pulls, const kc_scores *own, const kc_scores *other, double r,
                              int32_t count, double *work)
{
    double below = 0; /* the residuals sum to 0, so those above sum to the negative of this */
    for (int32_t begin = 0, end = 0; begin < count; begin = end) {
        double value = own->values[own->order[begin]], tied = 0;
        for (; end < count && own->values[own->order[end]] == value; end++)
            tied += other->values[own->order[end]] - r * value;
        for (int32_t i = begin; i < end; i++)
            work[own->order[i]] = 2 * below + tied;
        below += tied;
    }
    kc_vector_pad(work, count);
    kc_vector_centre(work, count);
    kc_vector_add(pulls, -own->scale, work, count);
}

void kc_scores_free(kc_scores *scores)
{
    free(scores->values);
    free(scores->order);
    *scores = (kc_scores){0};
}
