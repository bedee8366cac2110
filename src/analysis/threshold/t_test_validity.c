#include "analysis/threshold/t_test_validity.h"

#include <stdbool.h>

/* On independent genes, false edges begin to pass below this many samples, and near 40% of ties. */
enum { FEWEST_SAMPLES = 25, GENES_PER_TIED_GENE = 100, GENES_PER_SKEWED_GENE = 50 };

const char *kc_t_test_objection(const kc_params *params)
{
    if (params->clusmethod == KC_CLUSTER_GMM)
        return "the clusters were chosen from the data that they are scored on";
    if (!kc_measure_of(params->corrmethod)->has_t_test)
        return "this correlation has no t test";
    if (!kc_measure_of(params->corrmethod)->resists_outliers && !params->preout)
        return "outliers were kept, and one shared outlier can make Pearson's r";
    return NULL;
}

static bool is_usable(float value, const kc_params *params)
{
    return value >= (float)params->minexpr && value <= (float)params->maxexpr;
}

/* Whether the gene varies, and yet one value fills over a third of its usable samples. Any such
 * value wins one of two places in a vote (Misra and Gries, 1982). */
static bool is_tied(const float *row, int32_t samples, const kc_params *params)
{
    float candidates[2] = {0, 0};
    int32_t votes[2] = {0, 0}, copies[2] = {0, 0}, usable = 0;
    for (int32_t i = 0; i < samples; i++) {
        if (!is_usable(row[i], params))
            continue;
        usable++;
        int at = row[i] == candidates[0] ? 0 : row[i] == candidates[1] ? 1 : votes[0] > 0;
        if (row[i] == candidates[at] || votes[at] == 0) {
            candidates[at] = row[i];
            votes[at]++;
        } else {
            votes[0]--;
            votes[1]--;
        }
    }
    for (int32_t i = 0; i < samples; i++)
        for (int at = 0; at < 2; at++)
            copies[at] += row[i] == candidates[at] && is_usable(row[i], params);
    int32_t most = copies[copies[1] > copies[0]];
    return usable >= params->minsamp && most > 1 && 3 * most > usable && most < usable;
}

/* By Jarque and Bera's statistic, which under one normal gene in a hundred passes. */
static bool is_far_from_normal(const float *row, int32_t samples, const kc_params *params)
{
    double count = 0, mean = 0, moments[3] = {0, 0, 0};
    for (int32_t i = 0; i < samples; i++)
        if (is_usable(row[i], params))
            count++, mean += row[i];
    for (int32_t i = 0; i < samples; i++) {
        double value = row[i] - mean / count, power = value;
        for (int k = 0; k < 3 && is_usable(row[i], params); k++)
            moments[k] += (power *= value) / count;
    }
    double skew_squared = moments[1] * moments[1] / (moments[0] * moments[0] * moments[0]);
    double excess = moments[2] / (moments[0] * moments[0]) - 3;
    return count * (skew_squared + excess * excess / 4) / 6 > 20;
}

const char *kc_t_test_doubt(const kc_params *params, const kc_matrix *matrix)
{
    const char *objection = kc_t_test_objection(params);
    int64_t tied = 0, skewed = 0;
    if (objection)
        return objection;
    if (matrix->samples.count < FEWEST_SAMPLES)
        return "there are too few samples";
    for (int32_t gene = 0; gene < matrix->genes.count; gene++) {
        tied += is_tied(kc_matrix_row(matrix, gene), matrix->samples.count, params);
        skewed += !kc_measure_of(params->corrmethod)->is_of_ranks &&
                  is_far_from_normal(kc_matrix_row(matrix, gene), matrix->samples.count, params);
    }
    if (tied > 1 && tied * GENES_PER_TIED_GENE > matrix->genes.count)
        return "many genes have one value, such as zero, in over a third of the samples";
    if (skewed > 2 && skewed * GENES_PER_SKEWED_GENE > matrix->genes.count)
        return "many genes are skewed or have long tails, as unlogged ones do";
    return NULL;
}
