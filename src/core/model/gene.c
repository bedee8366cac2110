#include "core/model/gene.h"

#include "core/stats/sort.h"

/* Standardised values stop here, so that one wild value cannot overflow a fit, or drown the other
 * samples in its rounding. Correlations use the values themselves. */
#define FARTHEST_STANDARD 1024.0
/* The kinc model starts from unit variances; beyond these scales that start is as good as flat, or
 * as a point. */
#define LEAST_SCALE 0x1p-16
#define MOST_SCALE 0x1p16
enum { MOST_CHANCE_TIES = 8 }; /* that rounding gives; or a twentieth of the samples */

KC_ALSO_WIDE static void copy_values(const kc_gene_table *table, kc_gene *gene, const float *row)
{
    const unsigned short *columns = kc_gene_table_columns(table);
    const kc_job *job = &table->job;
    /* The bounds are rounded as the data were, so that a value typed as a bound lies on it. */
    float least = (float)table->params.minexpr, most = (float)table->params.maxexpr;
    float *values = KC_GENE_FIELD(float, gene, job->at_values);
    int samples = job->samples;
#pragma GCC unroll 4
    for (int s = 0; s < samples; s++)
        values[s] = row[columns[s]];
    for (int s = samples; s < 32 * job->mask_words; s++)
        values[s] = NAN;
    for (int w = 0; w < job->mask_words; w++, values += 32) {
        kc_word finite = 0, present = 0;
        for (kc_word bit = 0; bit < 32; bit++) {
            float value = values[bit] + 0.0f; /* -0 ties with 0 */
            kc_word is_present = (value >= least) & (value <= most);
            finite |= (kc_word)(value == value) << bit;
            present |= is_present << bit;
            values[bit] = kc_as_float(kc_as_word(value) & (0u - is_present));
        }
        KC_GENE_FIELD(kc_word, gene, job->at_finite)[w] = finite;
        KC_GENE_FIELD(kc_word, gene, job->at_present)[w] = present;
        gene->present += kc_popcount(present);
    }
}

static void sort_samples(const kc_job *job, kc_gene *gene, uint64_t *keys)
{
    const float *values = KC_GENE_ARRAY(float, gene, job->at_values);
    const kc_word *present = KC_GENE_ARRAY(kc_word, gene, job->at_present);
    int count = 0;
    for (int s = 0; s < job->samples; s++) {
        kc_word bits = kc_as_word(values[s]);
        kc_word rising = bits >> 31 ? ~bits : bits | 0x80000000u;
        keys[count] = (uint64_t)rising << 32 | (kc_word)s;
        count += kc_gene_table_has_bit(present, s);
    }
    kc_sort_radix(keys, keys + job->samples, (size_t)count, sizeof *keys, kc_sort_upper_half, 4, 8);
    for (int place = 0; place < count; place++) {
        unsigned short sample = (unsigned short)keys[place];
        KC_GENE_FIELD(unsigned short, gene, job->at_order)[place] = sample;
        KC_GENE_FIELD(unsigned short, gene, job->at_position)[sample] = (unsigned short)place;
    }
}

static void mark_ties(const kc_job *job, kc_gene *gene)
{
    const unsigned short *order = KC_GENE_ARRAY(unsigned short, gene, job->at_order);
    for (int start = 0, end = 0; start < gene->present; start = end) {
        while (end < gene->present &&
               kc_gene_sorted(job, gene, end) == kc_gene_sorted(job, gene, start))
            end++;
        for (int place = start; place < end; place++)
            KC_GENE_FIELD(kc_word, gene, job->at_ties)[order[place]] = (kc_word)(end << 16 | start);
    }
}

/* The standard deviation with a twentieth of the values at each end, or one, pulled in. */
static double winsorised_deviation(const kc_job *job, const kc_gene *gene, double median)
{
    int count = gene->present, tail = KC_MIN(KC_MAX(1, count / 20), (count - 1) / 2);
    double sum = 0, squares = 0;
    for (int place = 0; place < count; place++) {
        int pulled_in = KC_MIN(KC_MAX(place, tail), count - 1 - tail);
        double offset = kc_gene_sorted(job, gene, pulled_in) - median;
        sum += offset;
        squares += offset * offset;
    }
    return sqrt(KC_MAX(0, squares / count - (sum / count) * (sum / count)));
}

/* For a gene that is nearly all one value: how far the nearest other one is. 1 if there is none. */
static double nearest_gap(const kc_job *job, const kc_gene *gene, double median)
{
    double nearest = INFINITY;
    for (int place = 0; place < gene->present; place++) {
        double gap = fabs(kc_gene_sorted(job, gene, place) - median);
        if (gap > 0 && gap < nearest)
            nearest = gap;
    }
    return isinf(nearest) ? 1 : nearest;
}

static bool is_tied(const kc_job *job, const kc_gene *gene)
{
    int most = KC_MAX(job->samples / 20, MOST_CHANCE_TIES);
    for (int place = most; place < gene->present; place++)
        if (kc_gene_sorted(job, gene, place) == kc_gene_sorted(job, gene, place - most))
            return true;
    return false;
}

static void standardise(const kc_job *job, kc_gene *gene)
{
    int count = gene->present;
    if (count == 0)
        return;
    double median =
        (kc_gene_sorted(job, gene, (count - 1) / 2) + kc_gene_sorted(job, gene, count / 2)) / 2;
    gene->is_tied = is_tied(job, gene);
    double scale = winsorised_deviation(job, gene, median);
    if (scale == 0)
        scale = nearest_gap(job, gene, median);
    gene->scale = (float)KC_MIN(KC_MAX(scale, LEAST_SCALE), MOST_SCALE);
    for (int place = 0; place < count; place++) {
        double standard = (kc_gene_sorted(job, gene, place) - median) / scale;
        int sample = KC_GENE_ARRAY(unsigned short, gene, job->at_order)[place];
        KC_GENE_FIELD(float, gene, job->at_standard)
        [sample] = (float)KC_MIN(KC_MAX(standard, -FARTHEST_STANDARD), FARTHEST_STANDARD);
    }
}

void kc_gene_fill(const kc_gene_table *table, kc_gene *gene, const float *row, uint64_t *scratch)
{
    const kc_job *job = &table->job;
    copy_values(table, gene, row);
    if (job->at_order)
        sort_samples(job, gene, scratch);
    if (job->at_ties)
        mark_ties(job, gene);
    if (job->at_standard)
        standardise(job, gene);
}
