#include "core/model/measure.h"

#include "core/model/table_layout.h"
#include "kernels/measures.h"

/* Neumaier's compensated sum. */
typedef struct {
    double sum, lost;
} careful_sum;

static void add_term(careful_sum *total, double term)
{
    double sum = total->sum + term;
    total->lost +=
        fabs(total->sum) >= fabs(term) ? (total->sum - sum) + term : (term - sum) + total->sum;
    total->sum = sum;
}

static double total_of(careful_sum total)
{
    return total.sum + total.lost;
}

/* Two passes, about the first member and then about the mean. */
static double careful_pearson(const kc_job *job, kc_gene_pair genes, const kc_word *members,
                              int count)
{
    const float *x = KC_GENE_ARRAY(float, genes.x, job->at_values);
    const float *y = KC_GENE_ARRAY(float, genes.y, job->at_values);
    int first = kc_mask_select(members, 0);
    double origin_x = x[first], origin_y = y[first];
    careful_sum sx = {0, 0}, sy = sx, sxx = sx, sxy = sx, syy = sx;
    for (int s = first; s < job->samples; s++)
        if (kc_gene_table_has_bit(members, s)) {
            add_term(&sx, x[s] - origin_x);
            add_term(&sy, y[s] - origin_y);
        }
    double mean_x = total_of(sx) / count, mean_y = total_of(sy) / count;
    for (int s = first; s < job->samples; s++)
        if (kc_gene_table_has_bit(members, s)) {
            double dx = (x[s] - origin_x) - mean_x, dy = (y[s] - origin_y) - mean_y;
            add_term(&sxx, dx * dx);
            add_term(&sxy, dx * dy);
            add_term(&syy, dy * dy);
        }
    return kc_correlation_of(total_of(sxy), total_of(sxx), total_of(syy));
}

static void biweighted_values(const kc_job *job, const kc_gene *gene, double *vector)
{
    kc_word sorted[KC_MAX_MASK_WORDS];
    kc_biweight weight = kc_biweight_of(job, gene, KC_GENE_ARRAY(kc_word, gene, job->at_present),
                                        job->samples, sorted);
    for (int s = 0; s < job->samples; s++)
        vector[s] = kc_biweighted(KC_GENE_ARRAY(float, gene, job->at_values)[s] - weight.centre,
                                  weight.per_reach);
}

static const kc_measure pearson = {"Pearson", 1, .has_t_test = true, .careful = careful_pearson};
static const kc_measure spearman = {
    "Spearman",        1, .needs_order = true, .is_of_ranks = true, .resists_outliers = true,
    .has_t_test = true};
static const kc_measure bicor = {"biweight", 2, .needs_order = true, .resists_outliers = true,
                                 .vector = biweighted_values};

#define POINT_TO(name) &(name),

const kc_measure *kc_measure_of(int corrmethod)
{
    static const kc_measure *const measures[] = {KC_MEASURES(POINT_TO)};
    return measures[corrmethod];
}
