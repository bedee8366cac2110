#include "analysis/contrast/scores.h"

#include "core/model/table_layout.h"

kc_status kc_gene_scores_create(kc_gene_scores **scores, int32_t count, const kc_gene_table *table,
                                kc_error *error)
{
    size_t samples = (size_t)table->job.samples, ranked = table->job.at_ties ? samples : 0;
    size_t ties_at = (samples + KC_VECTOR_WIDTH) * sizeof(double);
    size_t order_at = ties_at + ranked * sizeof(kc_tied_places);
    size_t each = KC_ROUND_UP(order_at + ranked * sizeof(uint16_t), KC_CACHE_LINE);
    size_t heads = KC_ROUND_UP((size_t)count * sizeof **scores, KC_CACHE_LINE);
    *scores = kc_memory_aligned(heads + (size_t)count * each, 1, error);
    if (!*scores)
        return KC_FAILED;
    for (int32_t i = 0; i < count; i++) {
        char *room = (char *)*scores + heads + (size_t)i * each;
        (*scores)[i] = (kc_gene_scores){.values = (double *)room,
                                        .order = ranked ? (uint16_t *)(room + order_at) : NULL,
                                        .ties = (kc_tied_places *)(room + ties_at)};
    }
    return KC_OK;
}

/* Turns the values into doubled ranks, ties averaged. */
static void rank_values(kc_gene_scores *scores, const kc_job *job, const kc_gene *gene,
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
        for (int32_t i = begin; i < end; i++) {
            scores->values[scores->order[i]] = begin + end;
            scores->ties[scores->order[i]] = (kc_tied_places){(uint16_t)begin, (uint16_t)end};
        }
    }
}

static void measure_shape(kc_gene_scores *scores, int32_t count)
{
    const double *values = scores->values;
    double third = 0, fourth = 0;
    for (int32_t i = 0; i < count; i++) {
        double square = values[i] * values[i];
        third += square * values[i];
        fourth += square * square;
    }
    double excess = KC_MAX(0, fourth - 3 * count);
    scores->carriers = (double)count * count / fourth;
    scores->skew = (third * third / 6 + excess * excess / 24) / count;
}

const kc_gene_scores *kc_gene_scores_fill(kc_gene_scores *scores, const kc_gene_table *table,
                                          int32_t gene, const kc_word *mask)
{
    const kc_job *job = &table->job;
    const kc_gene *record = kc_gene_table_gene(table, gene);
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
    scores->skew = 0;
    scores->carriers = count;
    if (!scores->order)
        measure_shape(scores, count);
    return scores;
}
