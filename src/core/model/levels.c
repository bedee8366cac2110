/* A gene's levels, for the screen of kernels/screen.h. */
#include "core/model/gene.h"

#include "kernels/correlation.h"
#include "kernels/shortlist.h"

/* Added to each gene's error, as a share of its length, to cover the screen's own rounding. */
#define ROUNDING_ALLOWANCE 0x1p-9

/* So large a sum rules nothing out, and the screen can still square its root. */
#define MOST_SQUARES 1e30

/* Within this of 1, a float32 product neither overflows nor loses anything to underflow. */
#define LEAST_REFINED_LENGTH 1e-20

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
    if (job->at_ties) {
        kc_word tally[2 * KC_MAX_MASK_WORDS + 1];
        const kc_word *ties = KC_GENE_ARRAY(kc_word, gene, job->at_ties);
        kc_tally_members(job, gene, core, gene->core, tally);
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

/* Places in the gene's order: those that pass its fences whatever the partner, within those that
 * pass them with some partner. */
typedef struct {
    int outer_begin, begin, end, outer_end;
} fenced_places;

/* A partner takes up to most_gaps samples away, of which `below` lie under the first quartile.
 * Each fence moves one way with each quartile, also when rounded, so the extremes bound it. */
static fenced_places bound_fences(const kc_job *job, const kc_gene *gene)
{
    int count = gene->present, gaps = job->most_gaps, least_third = 3 * (count - gaps) / 4;
    float lower = -INFINITY, upper = INFINITY, low, high;
    for (int below = 0; below <= gaps; below++) {
        kc_fences(kc_gene_sorted(job, gene, (count - below) / 4 + below),
                  kc_gene_sorted(job, gene, least_third + below), &low, &high);
        lower = KC_MAX(lower, low);
        upper = KC_MIN(upper, high);
    }
    kc_fences(kc_gene_sorted(job, gene, (count - gaps) / 4),
              kc_gene_sorted(job, gene, least_third + gaps), &low, &high);
    fenced_places places = {0, 0, count, count};
    while (places.begin < places.end && kc_gene_sorted(job, gene, places.begin) < lower)
        places.outer_begin += kc_gene_sorted(job, gene, places.begin++) < low;
    while (places.end > places.begin && kc_gene_sorted(job, gene, places.end - 1) > upper)
        places.outer_end -= kc_gene_sorted(job, gene, --places.end) > high;
    return places;
}

static void mark_core(const kc_job *job, kc_gene *gene, fenced_places places)
{
    kc_word *core = KC_GENE_FIELD(kc_word, gene, job->at_core);
    const unsigned short *order = KC_GENE_ARRAY(unsigned short, gene, job->at_order);
    memcpy(core, KC_GENE_ARRAY(kc_word, gene, job->at_present),
           (size_t)job->mask_words * sizeof *core);
    for (int place = 0; place < places.begin; place++)
        core[order[place] / 32] &= ~(1u << order[place] % 32);
    for (int place = places.end; place < gene->present; place++)
        core[order[place] / 32] &= ~(1u << order[place] % 32);
    gene->core = places.end - places.begin;
    gene->doubtful = (float)(places.outer_end - places.outer_begin - gene->core);
}

/* `mean` is that of the core's offsets from its first value. */
static float doubtful_squares(const kc_job *job, const kc_gene *gene, fenced_places places,
                              double mean, double step)
{
    int first = kc_mask_select(KC_GENE_ARRAY(kc_word, gene, job->at_core), 0);
    double origin = KC_GENE_ARRAY(float, gene, job->at_values)[first], sum = 0;
    for (int place = places.outer_begin; place < places.outer_end; place++)
        if (place < places.begin || place >= places.end) {
            double level = ((kc_gene_sorted(job, gene, place) - origin) - mean) * step;
            sum += level * level;
        }
    return (float)KC_MIN(sum, MOST_SQUARES);
}

/* The error bounds this gene's part in that of kc_shortlist_refine: from rounding its mean, and
 * each term and addition. */
KC_ALSO_WIDE static void prepare_refinement(const kc_job *job, kc_gene *gene, const double *offsets,
                                            double mean)
{
    double squares[STRANDS] = {0}, length = 0;
    for (int s = 0; s < job->samples; s += STRANDS)
        for (int i = 0; i < STRANDS; i++)
            squares[i] += offsets[s + i] * offsets[s + i];
    for (int i = 0; i < STRANDS; i++)
        length += squares[i];
    length = sqrt(length);
    mean += KC_GENE_ARRAY(float, gene, job->at_values)[0];
    if (length < LEAST_REFINED_LENGTH || length > 1 / LEAST_REFINED_LENGTH)
        return;
    double shift = 0x1p-23 * fabs(mean) * sqrt(job->samples) / length;
    gene->mean = (float)mean;
    gene->per_length = (float)(1 / length);
    gene->fine_error =
        shift < 0x1p-6 ? (float)(2 * shift + 0x1p-24 * (job->samples / 8.0 + 32)) : INFINITY;
}

bool kc_levels_fill(const kc_job *job, kc_gene *gene, void *scratch)
{
    double *offsets = scratch, mean = 0, farthest = 0;
    bool screened = !job->preout || job->samples - gene->present <= job->most_gaps;
    fenced_places places = {0, 0, gene->present, gene->present};
    gene->fine_error = INFINITY;
    if (screened) {
        if (job->preout)
            places = bound_fences(job, gene);
        mark_core(job, gene, places);
    }
    const kc_measure *measure = kc_measure_of(job->corrmethod);
    if (measure->vector && gene->core == job->samples) {
        measure->vector(job, gene, offsets);
        farthest = centre(job, gene, offsets, 0);
    } else if (gene->core > 0) {
        mean = gather_offsets(job, gene, offsets) / gene->core;
        farthest = centre(job, gene, offsets, mean);
    }
    if (farthest == 0) {
        /* A constant gene has no edges, so may count as orthogonal to all. */
        screened &= gene->doubtful == 0;
        gene->level_norm = 1;
        gene->level_error = screened ? 0 : INFINITY;
        return screened;
    }
    double step = KC_TOP_LEVEL / farthest;
    round_to_levels(job, gene, offsets, step);
    if (kc_shortlist_can_refine(job, gene->core < job->samples))
        prepare_refinement(job, gene, offsets, mean);
    if (job->at_ties)
        gene->rank_step = (float)step;
    else if (gene->doubtful > 0)
        gene->doubtful_squares = doubtful_squares(job, gene, places, mean, step);
    return true;
}
