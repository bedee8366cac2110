/* Replicates of a culture or an animal can be far closer to each other than to other samples, so
 * closeness alone proves nothing. Copies differ by the noise of counting, or by very little. */
#include "analysis/prepare/copies.h"

#include "analysis/prepare/depth.h"
#include "core/parallel.h"
#include "core/stats/sort.h"
#include "core/wide.h"

#include <math.h>
#include <pthread.h>

enum { LEAST_GENES = 20, COUNTED_GENES = 400, COMPARED_GENES = 100, LANES = 16 };

/* Squared coefficients of variation: what lanes and reruns may add to counting, and what replicates
 * add at the least, which is less where all samples are alike. */
#define OF_LANES (0.02 * 0.02)
#define OF_REPLICATES (0.06 * 0.06)
#define OF_CLOSE_REPLICATES (0.035 * 0.035)
/* In log2 units, for values other than counts. Real replicates were seen down to 0.098. */
#define MOST_DISTANCE 0.088
#define SQUARED_LOG2_E (M_LOG2E * M_LOG2E)

typedef struct {
    kc_matrix top; /* the highest genes, where noise is least */
    bool are_counts;
    int32_t compared; /* how many of them have logs */
    float *logs;      /* for each block of LANES samples, gene after gene */
    double *counting; /* the variance that counting gives each sample's logs */
    double usual;     /* the variance of the median gene's, less that */
    int32_t *parents;
    int64_t links, votes; /* links that fit counting well, less those that barely do */
    pthread_mutex_t lock; /* of those */
} copy_search;

static int compare_levels(const void *left, const void *right, void *context)
{
    const double *levels = context;
    int32_t a = *(const int32_t *)left, b = *(const int32_t *)right;
    return levels[a] == levels[b] ? a - b : levels[a] > levels[b] ? -1 : 1;
}

static kc_status choose_genes(copy_search *search, const kc_matrix *matrix,
                              const int32_t *samples_by_name, kc_error *error)
{
    kc_status status;
    int32_t genes = matrix->genes.count, *by_name = NULL, *order = NULL;
    double *levels = NULL;
    KC_TRY(kc_names_sort(&matrix->genes, &by_name, error));
    KC_TRY(KC_ALLOCATE(levels, genes, error));
    KC_TRY(KC_ALLOCATE(order, genes, error));
    for (int32_t i = 0; i < genes; i++) {
        const float *row = kc_matrix_row(matrix, by_name[order[i] = i]);
        for (int32_t s = 0; s < matrix->samples.count; s++)
            levels[i] += isnan(row[samples_by_name[s]]) ? 0 : row[samples_by_name[s]];
    }
    qsort_r(order, (size_t)genes, sizeof *order, compare_levels, levels);
    for (int32_t i = 0; i < genes; i++)
        order[i] = by_name[order[i]];
    search->compared = KC_MIN(genes, COMPARED_GENES);
    status =
        kc_matrix_select_genes(&search->top, matrix, order, KC_MIN(genes, COUNTED_GENES), error);
cleanup:
    free(by_name);
    free(levels);
    free(order);
    return status;
}

static kc_status take_logs(copy_search *search, bool is_logged, const int32_t *by_name,
                           kc_error *error)
{
    kc_status status;
    int32_t samples = search->top.samples.count, genes = search->compared, first[COMPARED_GENES];
    kc_matrix logs = {0};
    double *offsets = NULL, variances[COMPARED_GENES];
    for (int32_t gene = 0; gene < genes; gene++)
        first[gene] = gene;
    KC_TRY(kc_matrix_select_genes(&logs, &search->top, first, genes, error));
    if (!is_logged)
        KC_TRY(kc_depth_take_logs(&logs, 1, NULL, 1, error));
    KC_TRY(kc_depth_find_offsets(&logs, &offsets, 1, error));
    KC_TRY(KC_ALLOCATE(search->logs, genes * KC_ROUND_UP(samples, LANES), error));
    KC_TRY(KC_ALLOCATE(search->counting, samples, error));
    for (int32_t gene = 0; gene < genes; gene++) {
        double n = 1e-9, sum = 0, squares = 0;
        for (const int32_t *i = by_name; i < by_name + samples; i++) {
            double value = kc_matrix_row(&logs, gene)[*i];
            value = value == 0 ? NAN : value - offsets[*i]; /* any sparse samples share zeros */
            search->logs[(*i / LANES * genes + gene) * LANES + *i % LANES] = (float)value;
            if (isnan(value))
                continue;
            double counting = search->are_counts
                                  ? SQUARED_LOG2_E / (kc_matrix_row(&search->top, gene)[*i] + 1)
                                  : 0;
            n++, sum += value, squares += value * value - counting;
            search->counting[*i] += counting / genes;
        }
        variances[gene] = (squares - sum * sum / n) / n;
    }
    KC_TRY(kc_sort_doubles(variances, (size_t)genes, error));
    search->usual = variances[genes / 2];
cleanup:
    kc_matrix_free(&logs);
    free(offsets);
    return status;
}

/* The variances of the differences of a block of samples from one, over so many genes. */
KC_ALSO_WIDE static void measure_block(const float *block, const float *own, int32_t genes,
                                       float *variances, float *present)
{
    float sums[LANES] = {0}, squares[LANES] = {0}, counts[LANES] = {0};
    for (int32_t gene = 0; gene < genes; gene++)
        for (int lane = 0; lane < LANES; lane++) {
            float gap = block[gene * LANES + lane] - own[gene * LANES],
                  known = gap == gap ? gap : 0;
            sums[lane] += known, squares[lane] += known * known, counts[lane] += gap == gap ? 1 : 0;
        }
    for (int lane = 0; lane < LANES; lane++) {
        variances[lane] = (squares[lane] - sums[lane] * sums[lane] / counts[lane]) / counts[lane];
        present[lane] = counts[lane];
    }
}

/* By how many standard errors two samples differ more than Poisson counts do; infinite if they are
 * too shallow to rule out the noise of replicates. A few wild genes count for little. */
static double excess_over_counting(const copy_search *search, int32_t one, int32_t other)
{
    const kc_matrix *top = &search->top;
    double of_replicates =
        fmin(fmax(search->usual / SQUARED_LOG2_E / 9, OF_CLOSE_REPLICATES), OF_REPLICATES);
    double totals[2] = {0, 0}, count = 0, excess = 0, shortfall = 0, weights = 0;
    for (int32_t gene = 0; gene < top->genes.count; gene++) {
        const float *row = kc_matrix_row(top, gene);
        if (!isnan(row[one] + row[other]))
            totals[0] += row[one], totals[1] += row[other];
    }
    double share = totals[0] / (totals[0] + totals[1]), rest = totals[1] / (totals[0] + totals[1]);
    for (int32_t gene = 0; gene < top->genes.count; gene++) {
        double a = kc_matrix_row(top, gene)[one], b = kc_matrix_row(top, gene)[other];
        double mean = 2 * (a + b) * (share * rest), gap = a * rest - b * share;
        if (!(mean >= 5))
            continue;
        double chi = fmin(2 * gap * gap / mean / (1 + mean * OF_LANES), 25);
        double weight = 1 - (1 + mean * OF_LANES) / (1 + mean * of_replicates);
        count++, excess += chi - 1;
        shortfall += weight * (1 - chi * (1 - weight)), weights += weight * weight;
    }
    return shortfall > 3 * sqrt(2 * weights) ? excess / sqrt(2 * count) : INFINITY;
}

static int32_t root_of(const int32_t *parents, int32_t sample)
{
    while (parents[sample] != sample)
        sample = parents[sample];
    return sample;
}

static kc_status link_to_earlier(void *context, int64_t task, int thread, kc_error *error)
{
    (void)thread, (void)error;
    copy_search *search = context;
    int32_t own = (int32_t)task, length = search->compared * LANES;
    const float *logs = search->logs + own / LANES * length + own % LANES;
    float variances[LANES], genes[LANES];
    for (int32_t other = 0; other < own; other++) {
        int lane = other % LANES;
        if (lane == 0)
            measure_block(search->logs + other / LANES * length, logs, search->compared, variances,
                          genes);
        double variance = fmax(variances[lane], 0), excess = 0;
        bool is_near = search->are_counts
                           ? variance < 3 * (search->counting[own] + search->counting[other]) + 0.01
                           : variance < 0.22 * search->usual &&
                                 sqrt(variance) * (1 + 1.5 / sqrtf(genes[lane])) < MOST_DISTANCE;
        if (genes[lane] < LEAST_GENES || !is_near ||
            (search->are_counts && (excess = excess_over_counting(search, own, other)) > 4))
            continue;
        pthread_mutex_lock(&search->lock);
        int32_t a = root_of(search->parents, own), b = root_of(search->parents, other);
        search->parents[KC_MAX(a, b)] = KC_MIN(a, b);
        search->links++;
        search->votes += excess < 1 ? 1 : -1;
        pthread_mutex_unlock(&search->lock);
    }
    return KC_OK;
}

kc_status kc_copies_find(const kc_matrix *matrix, const kc_matrix_summary *summary,
                         const int32_t *by_name, int32_t *groups, int threads, kc_error *error)
{
    kc_status status;
    int32_t samples = matrix->samples.count, left = 0, *sizes = NULL;
    int64_t pairs = 0;
    kc_values_kind kind = kc_values_kind_of(matrix, summary);
    copy_search search = {.are_counts = kind == KC_VALUES_COUNTS,
                          .parents = groups,
                          .lock = PTHREAD_MUTEX_INITIALIZER};
    for (int32_t i = 0; i < samples; i++)
        groups[i] = i;
    bool are_cells = samples > 1000 && 2 * summary->zeros > (int64_t)matrix->genes.count * samples;
    if (matrix->genes.count < LEAST_GENES || are_cells)
        return KC_OK;
    KC_TRY(choose_genes(&search, matrix, by_name, error));
    KC_TRY(
        take_logs(&search, kind == KC_VALUES_LOGGED || kind == KC_VALUES_SIGNED, by_name, error));
    /* Where most genes never differ by more than counting, that marks no copy. */
    if (!search.are_counts || search.usual > SQUARED_LOG2_E * OF_CLOSE_REPLICATES)
        KC_TRY(kc_parallel_for(threads, samples, link_to_earlier, &search, error));
    KC_TRY(KC_ALLOCATE(sizes, samples, error));
    for (int32_t i = 0; i < samples; i++) {
        left += (groups[i] = root_of(groups, i)) == i;
        pairs += sizes[groups[i]]++;
    }
    /* Too few groups are those of a small experiment, and chains are close steps in time. */
    bool are_replicates =
        left < (search.are_counts ? 3 : 4) || search.votes < 0 || 2 * search.links < pairs;
    for (int32_t i = 0; are_replicates && i < samples; i++)
        groups[i] = i;
cleanup:
    kc_matrix_free(&search.top);
    free(sizes);
    free(search.logs);
    free(search.counting);
    return status;
}
