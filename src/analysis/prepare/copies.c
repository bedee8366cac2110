/* Replicates of a culture or an animal can be far closer to each other than to other samples, so
 * closeness alone proves nothing. Copies differ by the noise of counting, or by very little. */
#include "analysis/prepare/copies.h"

#include "analysis/prepare/depth.h"
#include "core/parallel.h"
#include "core/wide.h"

#include <math.h>

enum {
    MOST_COPIES = 8,
    LEAST_GENES = 20,
    LEAST_PROBED = 48,
    MOST_PROBED = 500,
    LEAST_LEFT = 4, /* with fewer samples left, the "copies" are the groups of a small experiment */
    LEAST_COUNTS = 20,
    LANES = 16,
};

/* Of the farthest copy: its distance over that of the nearest other sample; and that ratio times
 * the distance, in log2 units. Real replicates were seen down to 0.2 and 0.033. */
#define MOST_RATIO 0.25
#define MOST_PRODUCT 0.02

typedef struct {
    const kc_matrix *matrix;
    bool are_counts;
    int32_t genes, *probed; /* highly expressed ones */
    int32_t stride;
    float *logs;              /* of those genes, `stride` samples each, less the samples' offsets */
    int32_t *by_name;         /* the samples */
    int32_t *leaders, *sizes; /* of the group that each sample finds around itself */
} copy_search;

typedef struct {
    double level;
    int32_t place; /* in order of name */
} gene_level;

static int compare_levels(const void *left, const void *right)
{
    const gene_level *a = left, *b = right;
    return a->level == b->level ? a->place - b->place : a->level > b->level ? -1 : 1;
}

/* Evenly spaced among the highest quarter, where noise is least. */
static kc_status choose_genes(copy_search *search, kc_error *error)
{
    const kc_matrix *matrix = search->matrix;
    int32_t genes = matrix->genes.count, samples = matrix->samples.count, *by_name;
    gene_level *levels;
    KC_CHECK(kc_names_sort(&matrix->genes, &by_name, error));
    kc_status status = KC_ALLOCATE(levels, genes, error);
    for (int32_t i = 0; status == KC_OK && i < genes; i++) {
        const float *row = kc_matrix_row(matrix, by_name[i]);
        levels[i].place = i;
        for (int32_t s = 0; s < samples; s++)
            levels[i].level += isnan(row[search->by_name[s]]) ? 0 : row[search->by_name[s]];
    }
    int32_t high = KC_MAX(genes / 4, KC_MIN(genes, 100));
    double affordable = 1e9 / ((double)samples * samples);
    search->genes = KC_MIN(high, (int32_t)fmax(LEAST_PROBED, fmin(affordable, MOST_PROBED)));
    if (status == KC_OK) {
        qsort(levels, (size_t)genes, sizeof *levels, compare_levels);
        status = KC_ALLOCATE(search->probed, search->genes, error);
    }
    for (int32_t i = 0; status == KC_OK && i < search->genes; i++)
        search->probed[i] = by_name[levels[(int64_t)i * high / search->genes].place];
    free(by_name);
    free(levels);
    return status;
}

/* Samples are then in order of name. */
static kc_status take_logs(copy_search *search, bool is_logged, int threads, kc_error *error)
{
    kc_status status;
    int32_t samples = search->matrix->samples.count;
    kc_matrix probe = {0};
    double *offsets = NULL;
    search->stride = KC_ROUND_UP(samples, LANES);
    KC_TRY(kc_matrix_select_genes(&probe, search->matrix, search->probed, search->genes, error));
    if (!is_logged)
        KC_TRY(kc_depth_take_logs(&probe, 1, NULL, threads, error));
    KC_TRY(kc_depth_find_offsets(&probe, &offsets, threads, error));
    KC_TRY(KC_ALLOCATE(search->logs, (size_t)search->genes * (size_t)search->stride, error));
    for (int32_t gene = 0; gene < search->genes; gene++)
        for (int32_t i = 0; i < samples; i++)
            search->logs[((size_t)(i / LANES) * (size_t)search->genes + (size_t)gene) * LANES +
                         i % LANES] = (float)(kc_matrix_row(&probe, gene)[search->by_name[i]] -
                                              offsets[search->by_name[i]]);
cleanup:
    kc_matrix_free(&probe);
    free(offsets);
    return status;
}

/* The mean squared differences of a block of samples from one. */
KC_ALSO_WIDE static void measure_block(const float *block, const float *own, int32_t genes,
                                       float *distances)
{
    float sums[LANES] = {0}, counts[LANES] = {0};
    for (int32_t gene = 0; gene < genes; gene++)
        for (int lane = 0; lane < LANES; lane++) {
            float difference = block[gene * LANES + lane] - own[gene * LANES],
                  square = difference * difference;
            sums[lane] += square == square ? square : 0;
            counts[lane] += square == square ? 1 : 0;
        }
    for (int lane = 0; lane < LANES; lane++)
        distances[lane] = counts[lane] >= LEAST_GENES ? sums[lane] / counts[lane] : INFINITY;
}

/* The variance of two samples' counts over that of Poisson noise, less its own uncertainty. A few
 * wild genes count for little. NaN where counts are too low to tell. */
static double overdispersion(const copy_search *search, int32_t one, int32_t other)
{
    double totals[2] = {0, 0}, sum = 0, count = 0;
    for (int pass = 0; pass < 2; pass++)
        for (int32_t i = 0; i < search->genes; i++) {
            const float *row = kc_matrix_row(search->matrix, search->probed[i]);
            double a = row[search->by_name[one]], b = row[search->by_name[other]];
            if (!(a + b >= LEAST_COUNTS))
                continue;
            if (pass == 0) {
                totals[0] += a, totals[1] += b;
                continue;
            }
            double share = totals[0] / (totals[0] + totals[1]), gap = a - share * (a + b);
            sum += fmin(gap * gap / ((a + b) * share * (1 - share)), 16);
            count++;
        }
    return count >= LEAST_GENES ? sum / count - 4 * sqrt(2 / count) : NAN;
}

static kc_status find_group(void *context, int64_t task, int thread, kc_error *error)
{
    (void)thread, (void)error;
    const copy_search *search = context;
    int32_t own = (int32_t)task, samples = search->matrix->samples.count, near[MOST_COPIES + 1],
            count = 0;
    size_t block_length = (size_t)search->genes * LANES;
    float distances[MOST_COPIES + 1], block[LANES];
    for (int32_t other = 0; other < samples; other++) {
        if (other % LANES == 0)
            measure_block(search->logs + (size_t)(other / LANES) * block_length,
                          search->logs + (size_t)(own / LANES) * block_length + own % LANES,
                          search->genes, block);
        float distance = block[other % LANES];
        if (other == own || !isfinite(distance))
            continue;
        int32_t at = count < MOST_COPIES ? count++ : MOST_COPIES;
        for (; at > 0 && distances[at - 1] > distance; at--)
            near[at] = near[at - 1], distances[at] = distances[at - 1];
        near[at] = other, distances[at] = distance;
    }
    bool is_poisson = search->are_counts;
    search->leaders[own] = own;
    search->sizes[own] = 1;
    for (int32_t i = 0, leader = own; i + 1 < count; i++) {
        double distance = sqrtf(distances[i]), ratio = distance / sqrtf(distances[i + 1]);
        leader = KC_MIN(leader, near[i]);
        is_poisson = is_poisson && overdispersion(search, own, near[i]) < 1.25;
        if ((ratio <= MOST_RATIO && distance * ratio <= MOST_PRODUCT) ||
            (is_poisson && overdispersion(search, own, near[i + 1]) > 2.5))
            search->leaders[own] = leader, search->sizes[own] = i + 2;
    }
    return KC_OK;
}

/* A group holds only if every member finds it. */
static kc_status agree_on_groups(const copy_search *search, int32_t *leaders, kc_error *error)
{
    int32_t samples = search->matrix->samples.count, left = 0, *votes;
    KC_CHECK(KC_ALLOCATE(votes, samples, error));
    for (int32_t i = 0; i < samples; i++)
        votes[search->leaders[i]] += search->sizes[i] == search->sizes[search->leaders[i]];
    for (int32_t i = 0; i < samples; i++) {
        int32_t leader = search->leaders[i];
        bool holds = search->leaders[leader] == leader &&
                     search->sizes[i] == search->sizes[leader] && votes[leader] == search->sizes[i];
        leaders[search->by_name[i]] = search->by_name[holds ? leader : i];
        left += !holds || leader == i;
    }
    for (int32_t i = 0; left < LEAST_LEFT && i < samples; i++)
        leaders[i] = i;
    free(votes);
    return KC_OK;
}

kc_status kc_copies_find(const kc_matrix *matrix, const kc_matrix_summary *summary,
                         int32_t *leaders, int threads, kc_error *error)
{
    kc_status status;
    int32_t samples = matrix->samples.count;
    kc_values_kind kind = kc_values_kind_of(matrix, summary);
    copy_search search = {.matrix = matrix, .are_counts = kind == KC_VALUES_COUNTS};
    for (int32_t i = 0; i < samples; i++)
        leaders[i] = i;
    /* Cells of one type differ by little more than counting does. */
    bool are_cells = samples > 1000 && 2 * summary->zeros > (int64_t)matrix->genes.count * samples;
    if (matrix->genes.count < LEAST_GENES || are_cells)
        return KC_OK;
    KC_TRY(kc_names_sort(&matrix->samples, &search.by_name, error));
    KC_TRY(choose_genes(&search, error));
    KC_TRY(
        take_logs(&search, kind == KC_VALUES_LOGGED || kind == KC_VALUES_SIGNED, threads, error));
    KC_TRY(KC_ALLOCATE(search.leaders, samples, error));
    KC_TRY(KC_ALLOCATE(search.sizes, samples, error));
    KC_TRY(kc_parallel_for(threads, samples, find_group, &search, error));
    status = agree_on_groups(&search, leaders, error);
cleanup:
    free(search.by_name);
    free(search.probed);
    free(search.logs);
    free(search.leaders);
    free(search.sizes);
    return status;
}
