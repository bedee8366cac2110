#include "contrast/difference.h"

#include "base/parallel.h"
#include "conditions/dependence.h"
#include "conditions/vectors.h"
#include "contrast/scores.h"
#include "model/layout.h"
#include "stats/elementary.h"
#include "stats/tails.h"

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

typedef struct {
    kc_scores x[2], y[2]; /* for a pair that lacks some of a gene's samples */
    double *pulls[2], *work;
    kc_word *both;
} thread_space;

struct kc_difference {
    const kc_table *tables[2];
    bool by_rank;
    kc_scores *genes[2];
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
    for (int group = 0; group < 2; group++)
        is_reversed &= fabs(fisher_z(link->r[group])) * sqrt(link->sizes[group] - 3) >= CLEAR_SIGN;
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
typedef struct {
    const kc_scores *x, *y;
    int32_t count;
    double r;
} half;

static half gather(const kc_difference *test, int group, kc_pair pair, thread_space *space)
{
    const kc_table *table = test->tables[group];
    const kc_gene *x = kc_layout_gene(table, pair.source), *y = kc_layout_gene(table, pair.target);
    half found = {&test->genes[group][pair.source], &test->genes[group][pair.target], 0, 0};
    for (int w = 0; w < table->job.mask_words; w++) {
        space->both[w] = KC_GENE_ARRAY(kc_word, x, table->job.at_present)[w] &
                         KC_GENE_ARRAY(kc_word, y, table->job.at_present)[w];
        found.count += kc_popcount(space->both[w]);
    }
    if (found.count < x->present)
        found.x = kc_scores_fill(&space->x[group], table, pair.source, space->both);
    if (found.count < y->present)
        found.y = kc_scores_fill(&space->y[group], table, pair.target, space->both);
    found.r = kc_vector_dot(found.x->values, found.y->values, found.count) / found.count;
    return found;
}

static bool looks_normal(const half halves[2], thread_space *space)
{
    double skew = 0, spread = 0, all = halves[0].count + halves[1].count;
    for (int group = 0; group < 2; group++)
        skew += halves[group].x->skew + halves[group].y->skew;
    if (KC_MIN(halves[0].count, halves[1].count) < LEAST_FOR_FISHER || skew > MOST_SKEW)
        return false;
    for (int group = 0; group < 2; group++) {
        const half *own = &halves[group];
        double normal = 1 - own->r * own->r; /* the pulls' standard deviation, if all is normal */
        kc_vector_pulls(space->work, own->x->values, own->y->values, own->r, own->count);
        kc_vector_pad(space->work, own->count);
        spread += kc_vector_dot(space->work, space->work, own->count) / (normal * normal);
    }
    return spread / all <= 1 + MOST_EXCESS * sqrt(8 / all);
}

/* Compares the groups' pulls on the common r, with the spread that they have when shuffled. */
static double shuffle_log_p(const kc_difference *test, const half halves[2], thread_space *space)
{
    double a = halves[0].count, b = halves[1].count, n = a + b, squares = 0, fourths = 0;
    double r = (a * halves[0].r + b * halves[1].r) / n;
    for (int group = 0; group < 2; group++) {
        const half *own = &halves[group];
        double *pulls = space->pulls[group];
        kc_vector_pulls(pulls, own->x->values, own->y->values, r, own->count);
        kc_vector_pad(pulls, own->count);
        if (test->by_rank) {
            kc_scores_add_rank_pulls(pulls, own->x, own->y, r, own->count, space->work);
            kc_scores_add_rank_pulls(pulls, own->y, own->x, r, own->count, space->work);
        }
        squares += kc_vector_dot(pulls, pulls, own->count);
        kc_vector_multiply(pulls, pulls, pulls, own->count);
        fourths += kc_vector_dot(pulls, pulls, own->count);
    }
    double gap = halves[1].r - halves[0].r, r_squared = gap * gap * (a * b / n) / squares;
    if (!(r_squared > 0))
        return 0;
    return kc_dependence_log_p(KC_MIN(r_squared, ALMOST_ONE), fourths / (squares * squares),
                               (a * a * a + b * b * b) / (a * b * n * n), n);
}

/* Where few samples carry the stronger r, the other group may lack them all by chance. No moment of
 * the pulls shows that, as each group is standardised apart. */
static double log_chance_of_missing_carriers(const half halves[2])
{
    const half *strong = &halves[fabs(halves[1].r) > fabs(halves[0].r)];
    double sum = 0, squares = 0;
    for (int32_t i = 0; i < strong->count; i++) {
        double product = strong->x->values[i] * strong->y->values[i];
        sum += fabs(product);
        squares += product * product;
    }
    double carriers = sum * sum / squares;
    if (!(carriers < FEW_CARRIERS * strong->count))
        return -INFINITY;
    return carriers * kc_stats_log((double)strong->count / (halves[0].count + halves[1].count));
}

double kc_difference_log_p(const kc_difference *test, const kc_contrast_link *link,
                           double most_log_p, int thread)
{
    thread_space *space = &test->spaces[thread];
    double log_p = -INFINITY;
    half halves[] = {gather(test, 0, link->pair, space), gather(test, 1, link->pair, space)};
    bool lost_outliers = link->sizes[0] < halves[0].count || link->sizes[1] < halves[1].count;
    if (test->by_rank || lost_outliers || !looks_normal(halves, space)) {
        log_p = shuffle_log_p(test, halves, space);
        if (log_p <= most_log_p)
            log_p = fmax(log_p, log_chance_of_missing_carriers(halves));
    }
    if (log_p <= most_log_p)
        log_p = at_least_fishers(log_p, kc_difference_z(test, link, 0), fisher_freedom(link));
    return log_p <= most_log_p ? log_p : NAN;
}

static kc_status score_gene(void *context, int64_t gene, int thread, kc_error *error)
{
    const kc_difference *test = context;
    (void)thread;
    for (int group = 0; group < 2; group++) {
        const kc_table *table = test->tables[group];
        const kc_gene *record = kc_layout_gene(table, (int32_t)gene);
        KC_CHECK(kc_scores_create(&test->genes[group][gene], table, error));
        kc_scores_fill(&test->genes[group][gene], table, (int32_t)gene,
                       KC_GENE_ARRAY(kc_word, record, table->job.at_present));
    }
    return KC_OK;
}

static kc_status make_space(thread_space *space, kc_table *const tables[2], kc_error *error)
{
    int32_t most = KC_MAX(kc_table_samples(tables[0]), kc_table_samples(tables[1]));
    for (int group = 0; group < 2; group++) {
        KC_CHECK(kc_scores_create(&space->x[group], tables[group], error));
        KC_CHECK(kc_scores_create(&space->y[group], tables[group], error));
        KC_CHECK(KC_ALLOCATE(space->pulls[group], most + KC_VECTOR_WIDTH, error));
    }
    KC_CHECK(KC_ALLOCATE(space->both, KC_MAX_MASK_WORDS, error));
    return KC_ALLOCATE(space->work, most + KC_VECTOR_WIDTH, error);
}

kc_status kc_difference_create(kc_difference **made, kc_table *const tables[2], int threads,
                               kc_error *error)
{
    int32_t genes = kc_table_genes(tables[0]);
    KC_CHECK(KC_ALLOCATE(*made, 1, error));
    kc_difference *test = *made;
    *test = (kc_difference){.tables = {tables[0], tables[1]},
                            .by_rank = tables[0]->job.corrmethod == KC_CORRELATION_SPEARMAN,
                            .threads = threads};
    KC_CHECK(KC_ALLOCATE(test->spaces, threads, error));
    for (int thread = 0; thread < threads; thread++)
        KC_CHECK(make_space(&test->spaces[thread], tables, error));
    for (int group = 0; group < 2; group++)
        KC_CHECK(KC_ALLOCATE(test->genes[group], genes, error));
    return kc_parallel_for(threads, genes, score_gene, test, error);
}

void kc_difference_free(kc_difference *test)
{
    if (!test)
        return;
    for (int thread = 0; test->spaces && thread < test->threads; thread++) {
        thread_space *space = &test->spaces[thread];
        for (int group = 0; group < 2; group++) {
            kc_scores_free(&space->x[group]);
            kc_scores_free(&space->y[group]);
            free(space->pulls[group]);
        }
        free(space->both);
        free(space->work);
    }
    for (int group = 0; group < 2; group++) {
        for (int32_t gene = 0; test->genes[group] && gene < test->tables[0]->genes; gene++)
            kc_scores_free(&test->genes[group][gene]);
        free(test->genes[group]);
    }
    free(test->spaces);
    free(test);
}
