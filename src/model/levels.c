/* A gene's levels, for the screen of kernels/screen.h. */
#include "model/gene.h"

#include "kernels/correlation.h"
#include "kernels/screen.h"

/* Added to each gene's error, as a share of its length, to cover the screen's own rounding. */
#define ROUNDING_ALLOWANCE 0x1p-9

/* Loops run over a padded length in strands, so that the compiler can use vectors. */
enum { STRANDS = 32 };

/* The core's values or ranks less the first of them, and 0 elsewhere. Returns their sum. */
KC_ALSO_WIDE static double gather_offsets(const kc_job *job, const kc_gene *gene,
                                          double *restrict offsets)
{
    const kc_word *core = KC_GENE_ARRAY(kc_word, gene, job->at_core);
    const float *values = KC_GENE_ARRAY(float, gene, job->at_values);
    double sums[STRANDS] = {0}, sum = 0;
    int padded = KC_ROUND_UP(job->samples, STRANDS);
    if (job->corrmethod == KC_CORRELATION_SPEARMAN) {
        kc_word tally[2 * KC_MAX_MASK_WORDS + 1];
        const kc_word *ties = KC_GENE_ARRAY(kc_word, gene, job->at_ties);
        kc_tally_members(job, gene, core, tally);
        for (int s = 0; s < job->samples; s++)
            offsets[s] = 0.5 * kc_centred_rank(tally, ties[s], gene->core);
    } else {
        double origin = values[kc_mask_select(core, 0)];
        for (int s = 0; s < padded; s += STRANDS)
            for (int i = 0; i < STRANDS; i++)
                offsets[s + i] = values[s + i] - origin;
    }
    for (int w = 0; 32 * w < padded; w++)
        for (kc_word gaps = ~core[w]; gaps; gaps &= gaps - 1)
            offsets[32 * w + kc_lowest_bit(gaps)] = 0;
    for (int s = 0; s < padded; s += STRANDS)
        for (int i = 0; i < STRANDS; i++)
            sums[i] += offsets[s + i];
    for (int i = 0; i < STRANDS; i++)
        sum += sums[i];
    return sum;
}

/* Centres the core's offsets, and returns the largest in size. */
KC_ALSO_WIDE static double centre(const kc_job *job, const kc_gene *gene, double *offsets,
                                  double mean)
{
    const kc_word *core = KC_GENE_ARRAY(kc_word, gene, job->at_core);
    double largest[STRANDS] = {0}, farthest = 0;
    int padded = KC_ROUND_UP(job->samples, STRANDS);
    for (int w = 0; 32 * w < padded; w++)
        for (kc_word gaps = ~core[w]; gaps; gaps &= gaps - 1)
            offsets[32 * w + kc_lowest_bit(gaps)] = mean;
    for (int s = 0; s < padded; s += STRANDS)
        for (int i = 0; i < STRANDS; i++) {
            offsets[s + i] -= mean;
            largest[i] = KC_MAX(largest[i], fabs(offsets[s + i]));
        }
    for (int i = 0; i < STRANDS; i++)
        farthest = KC_MAX(farthest, largest[i]);
    return farthest;
}

KC_ALSO_WIDE static void round_to_levels(const kc_job *job, kc_gene *gene,
                                         const double *restrict offsets, double step)
{
    const float rounder = 0x1.8p23f; /* adding it leaves a whole number */
    signed char *restrict levels = KC_GENE_FIELD(signed char, gene, job->at_levels);
    float squares[STRANDS] = {0}, losses[STRANDS] = {0};
    for (int s = 0; s < job->samples; s += STRANDS)
        for (int i = 0; i < STRANDS; i++) {
            float scaled = (float)(offsets[s + i] * step), level = (scaled + rounder) - rounder;
            levels[s + i] = (signed char)(int)level;
            squares[i] += level * level; /* exact: under 2^24 in a strand */
            losses[i] += (scaled - level) * (scaled - level);
        }
    double square_sum = 0, loss_sum = 0;
    for (int i = 0; i < STRANDS; i++) {
        square_sum += squares[i];
        loss_sum += losses[i];
    }
    gene->level_norm = (float)sqrt(square_sum);
    gene->level_error = (float)(1.001 * sqrt(loss_sum) + ROUNDING_ALLOWANCE * sqrt(square_sum));
}

bool kc_levels_fill(const kc_job *job, kc_gene *gene, void *scratch)
{
    kc_word masks[2 * KC_MAX_MASK_WORDS];
    if (job->preout && gene->present < job->samples) {
        gene->level_error = INFINITY;
        return false;
    }
    kc_word *core = KC_GENE_FIELD(kc_word, gene, job->at_core);
    gene->core = kc_mask_usable(job, (kc_gene_pair){gene, gene}, core, masks);
    if (gene->core == 0)
        return true;
    double *offsets = scratch;
    double farthest = centre(job, gene, offsets, gather_offsets(job, gene, offsets) / gene->core);
    if (farthest == 0) {
        gene->level_norm = 1; /* a constant gene has no edges, so may count as orthogonal to all */
        return true;
    }
    double step = KC_TOP_LEVEL / farthest;
    round_to_levels(job, gene, offsets, step);
    if (job->corrmethod == KC_CORRELATION_SPEARMAN)
        gene->rank_step = (float)step;
    return true;
}
