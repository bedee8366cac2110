#include "analysis/contrast/moments.h"

#include "core/wide.h"

#include <math.h>

static double total(const double strands[KC_VECTOR_WIDTH])
{
    return (strands[0] + strands[1]) + (strands[2] + strands[3]);
}

KC_ALSO_WIDE static void sum_products(kc_half *half)
{
    const double *x = half->x->values, *y = half->y->values;
    double sums[KC_VECTOR_WIDTH] = {0}, sizes[KC_VECTOR_WIDTH] = {0};
    double squares[KC_VECTOR_WIDTH] = {0};
    for (int32_t s = 0; s < half->count; s += KC_VECTOR_WIDTH)
        for (int i = 0; i < KC_VECTOR_WIDTH; i++) {
            double product = x[s + i] * y[s + i];
            sums[i] += product;
            sizes[i] += fabs(product);
            squares[i] += product * product;
        }
    half->r = total(sums) / half->count;
    half->carriers = total(sizes) * total(sizes) / total(squares);
}

kc_half kc_moments_of_pair(const kc_gene_scores *x, const kc_gene_scores *y, int32_t count)
{
    kc_half half = {.x = x, .y = y, .count = count};
    sum_products(&half);
    return half;
}

/* A sample also pulls on Spearman's r by moving the ranks of those above it. The residuals sum to
 * 0, so those above sum to the negative of those below. `added` gets that part, centred. */
static void find_rank_pulls(const kc_half *half, double r, double *restrict added,
                            double *restrict below_x, double *restrict below_y)
{
    const kc_gene_scores x = *half->x, y = *half->y;
    double sum_x = below_x[0] = 0, sum_y = below_y[0] = 0, mean = 2 * (half->r - r);
    for (int32_t place = 0; place < half->count; place++) {
        int s = x.order[place], t = y.order[place];
        below_x[place + 1] = sum_x += y.values[s] - r * x.values[s];
        below_y[place + 1] = sum_y += x.values[t] - r * y.values[t];
    }
    for (int32_t s = 0; s < half->count; s++)
        added[s] = -x.scale * (below_x[x.ties[s].begin] + below_x[x.ties[s].end]) -
                   y.scale * (below_y[y.ties[s].begin] + below_y[y.ties[s].end]) - mean;
    kc_vector_pad(added, half->count);
}

static inline __attribute__((always_inline)) kc_pull_sums sum_pulls(const kc_half *half, double r,
                                                                    const double *added)
{
    const double *x = half->x->values, *y = half->y->values;
    double squares[KC_VECTOR_WIDTH] = {0}, fourths[KC_VECTOR_WIDTH] = {0};
    for (int32_t s = 0; s < half->count; s += KC_VECTOR_WIDTH)
        for (int i = 0; i < KC_VECTOR_WIDTH; i++) {
            double pull = KC_PULL(x[s + i], y[s + i], r);
            if (added)
                pull += added[s + i];
            squares[i] += pull * pull;
            fourths[i] += (pull * pull) * (pull * pull);
        }
    return (kc_pull_sums){total(squares), total(fourths)};
}

KC_ALSO_WIDE static kc_pull_sums sum_any_pulls(const kc_half *half, double r, const double *added)
{
    return added ? sum_pulls(half, r, added) : sum_pulls(half, r, NULL);
}

kc_pull_sums kc_moments_of_pulls(const kc_half *half, double r, double *work)
{
    if (!half->x->order)
        return sum_any_pulls(half, r, NULL);
    double *below = work + half->count + KC_VECTOR_WIDTH;
    find_rank_pulls(half, r, work, below, below + half->count + 1);
    return sum_any_pulls(half, r, work);
}
