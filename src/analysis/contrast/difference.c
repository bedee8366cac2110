#include "analysis/contrast/difference.h"

#include "analysis/conditions/dependence.h"
#include "analysis/contrast/across_donors.h"
#include "analysis/contrast/moments.h"
#include "core/model/table_layout.h"
#include "core/parallel.h"
#include "core/stats/elementary.h"
#include "core/stats/tails.h"

#include <math.h>

#define ALMOST_ONE 0.999999    /* nearer to 1, a float's rounding would pass for a difference */
#define SPEARMAN_VARIANCE 1.06 /* Fieller, Hartley and Pearson (1957) */
#define CLEAR_SIGN 2.5758293   /* a two-sided p of 0.01 */

/* Normal data pass both bounds about 97 times in 100. Fewer samples could hide their skew. */
#define MOST_SKEW 16.0
#define MOST_EXCESS 2.5
enum { LEAST_FOR_FISHER = 30 };

/* Of normal data, a third or more of the samples carry r. */
#define FEW_CARRIERS 0.25
#define FAR_WIDER 1.5 /* of two standard deviations */

enum { GENES_IN_A_TASK = 1024 };

typedef struct {
    kc_gene_scores *own[2]; /* x and y, for a pair that has none ready */
    double *work;
    double *by_place; /* x and y, for each sample of both groups */
    kc_word *both;
} thread_space;

struct kc_difference {
    const kc_gene_table *tables[2];
    const kc_donors *donors;
    double *is_in_b; /* for each sample of both groups */
    bool by_rank;
    atomic_bool is_complete[2]; /* the scores are ready, and no gene lacks a sample */
    kc_gene_scores *genes[2];   /* NULL until prepared */
    int threads;
    thread_space *spaces;
};

static double fisher_z(float r)
{
    return kc_stats_atanh(KC_MAX(-ALMOST_ONE, KC_MIN(r, ALMOST_ONE)));
}

kc_link_change kc_difference_classify(const kc_contrast_link *link)
{
    bool is_reversed = (link->r[0] < 0) != (link->r[1] < 0);
    for (int group = 0; group < 2 && is_reversed; group++)
        is_reversed = fabs(fisher_z(link->r[group])) * sqrt(link->sizes[group] - 3) >= CLEAR_SIGN;
    return is_reversed                             ? KC_LINK_REVERSED
           : fabsf(link->r[1]) > fabsf(link->r[0]) ? KC_LINK_GAINED
                                                   : KC_LINK_LOST;
}

double kc_difference_z(const kc_difference *test, const kc_contrast_link *link, double least)
{
    double a = KC_MAX(-ALMOST_ONE, KC_MIN(link->r[0], ALMOST_ONE));
    double b = KC_MAX(-ALMOST_ONE, KC_MIN(link->r[1], ALMOST_ONE));
    double variance = 1.0 / (link->sizes[0] - 3) + 1.0 / (link->sizes[1] - 3);
    variance *= test->by_rank ? SPEARMAN_VARIANCE : 1;
    /* atanh(b) - atanh(a) = atanh(t), and atanh(t)^2 <= t^2 / (1 - t^2) spares most logarithms. */
    double t = (b - a) / (1 - a * b);
    if (t * t < least * least * variance * (1 - t * t))
        return 0;
    return fabs(kc_stats_atanh(t)) / sqrt(variance);
}

/* z has an excess kurtosis of 2 / (n - 1), which matters far out: so Student's t with the same. */
static double fisher_freedom(const kc_contrast_link *link)
{
    double variance = 0, cumulant = 0;
    for (int group = 0; group < 2; group++) {
        double own = 1.0 / (link->sizes[group] - 3);
        variance += own;
        cumulant += 2 * own * own / (link->sizes[group] - 1);
    }
    return 4 + 6 * variance * variance / cumulant;
}

/* The tail is under (1 + z^2 / df)^(-df / 2), which often settles it. */
static double at_least_fishers(double log_p, double z, double freedom)
{
    if (log_p >= -freedom / 2 * kc_stats_log1p(z * z / freedom))
        return log_p;
    return fmax(log_p, kc_tail_t_two_sided(z, freedom));
}

/* The pair's scores over the samples of one group in which both genes are present. */
static kc_half gather(const kc_difference *test, int group, kc_pair pair, thread_space *space)
{
    const kc_gene_table *table = test->tables[group];
    const kc_gene *x = kc_gene_table_gene(table, pair.source),
                  *y = kc_gene_table_gene(table, pair.target);
    const kc_gene_scores *whole = test->genes[group];
    if (test->is_complete[group])
        return kc_moments_of_pair(&whole[pair.source], &whole[pair.target], table->job.samples);
    int32_t count = 0;
    for (int w = 0; w < table->job.mask_words; w++) {
        space->both[w] = KC_GENE_ARRAY(kc_word, x, table->job.at_present)[w] &
                         KC_GENE_ARRAY(kc_word, y, table->job.at_present)[w];
        count += kc_popcount(space->both[w]);
    }
    const kc_gene_scores *scores[2];
    for (int side = 0; side < 2; side++) {
        const kc_gene *gene = side ? y : x;
        scores[side] =
            whole && count == gene->present
                ? &whole[gene->number]
                : kc_gene_scores_fill(&space->own[group][side], table, gene->number, space->both);
    }
    return kc_moments_of_pair(scores[0], scores[1], count);
}

static bool looks_normal(const kc_half halves[2])
{
    double skew = 0, spread = 0, all = halves[0].count + halves[1].count;
    for (int group = 0; group < 2; group++)
        skew += halves[group].x->skew + halves[group].y->skew;
    if (KC_MIN(halves[0].count, halves[1].count) < LEAST_FOR_FISHER || skew > MOST_SKEW)
        return false;
    for (const kc_half *own = halves; own < halves + 2; own++) {
        double normal = 1 - own->r * own->r; /* the pulls' standard deviation, if all is normal */
        spread += kc_moments_of_pulls(own, own->r, NULL).squares / (normal * normal);
    }
    return spread / all <= 1 + MOST_EXCESS * sqrt(8 / all);
}

/* Compares the groups' pulls on the common r, with the spread that they have when shuffled. */
static double shuffle_log_p(const kc_half halves[2], thread_space *space)
{
    double a = halves[0].count, b = halves[1].count, n = a + b, squares = 0, fourths = 0;
    double r = (a * halves[0].r + b * halves[1].r) / n;
    for (int group = 0; group < 2; group++) {
        kc_pull_sums sums = kc_moments_of_pulls(&halves[group], r, space->work);
        squares += sums.squares;
        fourths += sums.fourths;
    }
    double gap = halves[1].r - halves[0].r, r_squared = gap * gap * (a * b / n) / squares;
    if (!(r_squared > 0))
        return 0;
    return kc_dependence_log_p(KC_MIN(r_squared, ALMOST_ONE), fourths / (squares * squares),
                               (a * a * a + b * b * b) / (a * b * n * n), n);
}

static double log_chance_that_all_fall_in(const kc_half *half, double carriers, int32_t samples)
{
    return carriers < FEW_CARRIERS * half->count
               ? carriers * kc_stats_log((double)half->count / samples)
               : -INFINITY;
}

/* A few samples may carry the stronger r, or so much of a gene's variance that they hide its r, and
 * the other group may lack them all by chance. No moment of the pulls shows that, as each group is
 * standardised apart. */
static double log_chance_of_missing_carriers(const kc_half halves[2])
{
    int32_t samples = halves[0].count + halves[1].count;
    const kc_half *strong = &halves[fabs(halves[1].r) > fabs(halves[0].r)];
    double log_p = log_chance_that_all_fall_in(strong, strong->carriers, samples);
    for (int group = 0; group < 2; group++) {
        const kc_half *own = &halves[group], *other = &halves[!group];
        if (FAR_WIDER * own->x->scale < other->x->scale)
            log_p = fmax(log_p, log_chance_that_all_fall_in(own, own->x->carriers, samples));
        if (FAR_WIDER * own->y->scale < other->y->scale)
            log_p = fmax(log_p, log_chance_that_all_fall_in(own, own->y->carriers, samples));
    }
    return log_p;
}

static double log_p_across_donors(const kc_difference *test, kc_pair pair, const kc_half halves[2],
                                  double *x)
{
    double a = halves[0].count, b = halves[1].count;
    double *y = x + test->donors->starts[test->donors->count];
    for (int group = 0, place = 0; group < 2; group++) {
        const kc_gene_table *table = test->tables[group];
        const kc_word *has_x =
            KC_GENE_ARRAY(kc_word, kc_gene_table_gene(table, pair.source), table->job.at_present);
        const kc_word *has_y =
            KC_GENE_ARRAY(kc_word, kc_gene_table_gene(table, pair.target), table->job.at_present);
        for (int32_t s = 0, row = 0; s < table->job.samples; s++, place++) {
            bool has_both = (has_x[s / 32] & has_y[s / 32]) >> s % 32 & 1;
            x[place] = has_both ? halves[group].x->values[row] : NAN;
            y[place] = has_both ? halves[group].y->values[row++] : NAN;
        }
    }
    return kc_across_donors_log_p(test->donors, test->is_in_b, x, y,
                                  (a * halves[0].r + b * halves[1].r) / (a + b));
}

double kc_difference_log_p(const kc_difference *test, const kc_contrast_link *link, double z,
                           double most_log_p, int thread)
{
    thread_space *space = &test->spaces[thread];
    double log_p = -INFINITY;
    kc_half halves[] = {gather(test, 0, link->pair, space), gather(test, 1, link->pair, space)};
    bool lost_outliers = link->sizes[0] < halves[0].count || link->sizes[1] < halves[1].count;
    bool is_robust = kc_measure_of(test->tables[0]->job.corrmethod)->resists_outliers;
    if (is_robust || lost_outliers || !looks_normal(halves)) {
        log_p = log_chance_of_missing_carriers(halves);
        if (log_p <= most_log_p)
            log_p = fmax(log_p, shuffle_log_p(halves, space));
    }
    if (log_p <= most_log_p)
        log_p = at_least_fishers(log_p, z, fisher_freedom(link));
    if (log_p <= most_log_p && test->donors->count) {
        double of_donors = log_p_across_donors(test, link->pair, halves, space->by_place);
        log_p = of_donors < log_p ? log_p : of_donors;
    }
    return log_p <= most_log_p ? log_p : NAN;
}

static kc_status score_genes(void *context, int64_t task, int thread, kc_error *error)
{
    kc_difference *test = context;
    int group = (int)(task % 2);
    const kc_gene_table *table = test->tables[group];
    int32_t first = (int32_t)(task / 2) * GENES_IN_A_TASK;
    for (int32_t gene = first; gene < table->genes && gene - first < GENES_IN_A_TASK; gene++) {
        const kc_gene *record = kc_gene_table_gene(table, gene);
        kc_gene_scores_fill(&test->genes[group][gene], table, gene,
                            KC_GENE_ARRAY(kc_word, record, table->job.at_present));
        if (record->present < table->job.samples)
            test->is_complete[group] = false;
    }
    (void)thread;
    (void)error;
    return KC_OK;
}

static kc_status make_space(thread_space *space, kc_gene_table *const tables[2], kc_error *error)
{
    int32_t most = KC_MAX(kc_gene_table_samples(tables[0]), kc_gene_table_samples(tables[1]));
    for (int group = 0; group < 2; group++)
        KC_CHECK(kc_gene_scores_create(&space->own[group], 2, tables[group], error));
    KC_CHECK(KC_ALLOCATE(space->by_place, 4 * most, error));
    KC_CHECK(KC_ALLOCATE(space->both, KC_MAX_MASK_WORDS, error));
    return KC_ALLOCATE(space->work, kc_moments_work_length(most), error);
}

kc_status kc_difference_create(kc_difference **made, kc_gene_table *const tables[2],
                               const kc_donors *donors, int threads, kc_error *error)
{
    KC_CHECK(KC_ALLOCATE(*made, 1, error));
    kc_difference *test = *made;
    *test = (kc_difference){.tables = {tables[0], tables[1]},
                            .donors = donors,
                            .by_rank = kc_measure_of(tables[0]->job.corrmethod)->is_of_ranks,
                            .threads = threads};
    int32_t in_a = kc_gene_table_samples(tables[0]), all = in_a + kc_gene_table_samples(tables[1]);
    KC_CHECK(KC_ALLOCATE(test->is_in_b, all, error));
    for (int32_t place = in_a; place < all; place++)
        test->is_in_b[place] = 1;
    KC_CHECK(KC_ALLOCATE(test->spaces, threads, error));
    for (int thread = 0; thread < threads; thread++)
        KC_CHECK(make_space(&test->spaces[thread], tables, error));
    return KC_OK;
}

kc_status kc_difference_prepare(kc_difference *test, kc_error *error)
{
    int32_t genes = test->tables[0]->genes;
    for (int group = 0; group < 2; group++) {
        KC_CHECK(kc_gene_scores_create(&test->genes[group], genes, test->tables[group], error));
        test->is_complete[group] = true;
    }
    return kc_parallel_for(test->threads, 2 * KC_DIVIDE_UP((int64_t)genes, GENES_IN_A_TASK),
                           score_genes, test, error);
}

void kc_difference_free(kc_difference *test)
{
    if (!test)
        return;
    for (int thread = 0; test->spaces && thread < test->threads; thread++) {
        thread_space *space = &test->spaces[thread];
        free(space->own[0]);
        free(space->own[1]);
        free(space->both);
        free(space->work);
        free(space->by_place);
    }
    free(test->genes[0]);
    free(test->genes[1]);
    free(test->is_in_b);
    free(test->spaces);
    free(test);
}
