/* A gene's own draws could give no p under 1 / draws, which thousands of tests would swamp. So its
 * score is compared with those of all genes of about its degree, in every draw. */
#include "analysis/propagate/chance.h"

#include "core/random.h"
#include "core/stats/elementary.h"
#include "core/stop.h"

enum { SEED_BINS = 50, POOLS = 10, LEAST_BIN = 20 };

typedef struct {
    const kc_graph *graph;
    const bool *seeds;
    int32_t *by_degree; /* the vertices; shuffled within each bin as seeds are drawn */
    int32_t *by_score;  /* the vertices of each pool in turn, by falling score */
    int32_t bins[SEED_BINS + 3], pools[POOLS + 3]; /* where each starts, and where the last ends */
    int32_t bin_count, pool_count;
    int64_t *reached; /* by place in by_score: the random scores that reach this and none above */
    int64_t pooled[POOLS + 2];
    bool *drawn; /* by gene */
    double *drawn_scores;
} tester;

static int compare_degrees(const void *left, const void *right, void *degrees)
{
    int32_t a = *(const int32_t *)left, b = *(const int32_t *)right;
    const int32_t *of = degrees;
    return of[a] != of[b] ? of[a] - of[b] : a - b;
}

static int compare_scores(const void *left, const void *right, void *scores)
{
    int32_t a = *(const int32_t *)left, b = *(const int32_t *)right;
    const double *of = scores;
    return of[a] != of[b] ? (of[a] < of[b]) - (of[a] > of[b]) : a - b;
}

/* Into at most so many runs, after one for the genes with no link. Equal degrees stay together. */
static int32_t divide(const tester *self, int32_t most, int32_t *starts)
{
    const int32_t *degrees = self->graph->degrees, *order = self->by_degree;
    int32_t vertices = self->graph->vertices, count = 1, end = 0;
    while (end < vertices && degrees[order[end]] == 0)
        end++;
    int32_t least = KC_MAX(LEAST_BIN, KC_DIVIDE_UP(vertices - end, most));
    for (starts[0] = 0, starts[1] = end; end < vertices; starts[++count] = end) {
        for (end += least; end < vertices && degrees[order[end]] == degrees[order[end - 1]];)
            end++;
        end = vertices - end < least / 2 ? vertices : end;
    }
    return count;
}

static void draw_seeds(tester *self, kc_random *random)
{
    const int32_t *gene_of = self->graph->gene_of;
    memset(self->drawn, 0, (size_t)self->graph->vertices);
    for (int32_t bin = 0; bin < self->bin_count; bin++) {
        int32_t *vertices = self->by_degree + self->bins[bin], wanted = 0;
        int32_t size = self->bins[bin + 1] - self->bins[bin];
        for (int32_t i = 0; i < size; i++)
            wanted += self->seeds[gene_of[vertices[i]]];
        for (int32_t i = 0; i < KC_MIN(wanted, size); i++) {
            int64_t other = i + kc_random_below(random, size - i);
            int32_t vertex = vertices[other];
            vertices[other] = vertices[i];
            vertices[i] = vertex;
            self->drawn[gene_of[vertex]] = true;
        }
    }
}

static void tally(tester *self, const double *scores)
{
    for (int32_t pool = 1; pool < self->pool_count; pool++)
        for (int32_t i = self->pools[pool], end = self->pools[pool + 1]; i < end; i++) {
            int32_t vertex = self->by_score[i], low = self->pools[pool];
            if (self->drawn[self->graph->gene_of[vertex]])
                continue;
            for (int32_t high = end; low < high;) {
                int32_t middle = low + (high - low) / 2;
                if (scores[self->by_score[middle]] > self->drawn_scores[vertex])
                    low = middle + 1;
                else
                    high = middle;
            }
            self->reached[low] += low < end;
            self->pooled[pool]++;
        }
}

static void give_p_values(const tester *self, const double *scores, double *log_p)
{
    for (int32_t pool = 0; pool < self->pool_count; pool++) {
        int64_t reached = 0;
        for (int32_t i = self->pools[pool]; i < self->pools[pool + 1]; i++) {
            int32_t vertex = self->by_score[i];
            reached += self->reached[i];
            double p = (1 + (double)reached) / (1 + (double)self->pooled[pool]);
            log_p[vertex] = pool == 0 || self->seeds[self->graph->gene_of[vertex]] ? NAN
                            : scores[vertex] > 0                                   ? kc_stats_log(p)
                                                                                   : 0;
        }
    }
}

kc_status kc_propagation_test(kc_propagator *propagator, const kc_graph *graph, const bool *seeds,
                              const double *scores, int32_t draws, double *log_p, kc_error *error)
{
    kc_status status;
    size_t count = (size_t)graph->vertices;
    tester self = {.graph = graph, .seeds = seeds};
    kc_random random = {1};
    KC_TRY(KC_ALLOCATE(self.by_degree, count, error));
    KC_TRY(KC_ALLOCATE(self.by_score, count, error));
    KC_TRY(KC_ALLOCATE(self.reached, count + 1, error));
    KC_TRY(KC_ALLOCATE(self.drawn, count, error));
    KC_TRY(KC_ALLOCATE(self.drawn_scores, count, error));
    for (int32_t v = 0; v < graph->vertices; v++)
        self.by_degree[v] = v;
    qsort_r(self.by_degree, count, sizeof(int32_t), compare_degrees, graph->degrees);
    memcpy(self.by_score, self.by_degree, count * sizeof(int32_t));
    self.bin_count = divide(&self, SEED_BINS, self.bins);
    self.pool_count = divide(&self, POOLS, self.pools);
    for (int32_t pool = 0; pool < self.pool_count; pool++)
        qsort_r(self.by_score + self.pools[pool], (size_t)(self.pools[pool + 1] - self.pools[pool]),
                sizeof(int32_t), compare_scores, (void *)scores);
    for (int32_t draw = 0; draw < draws; draw++) {
        KC_TRY(kc_stop_check(error));
        draw_seeds(&self, &random);
        KC_TRY(kc_propagate(propagator, self.drawn, self.drawn_scores, NULL, error));
        tally(&self, scores);
    }
    give_p_values(&self, scores, log_p);
cleanup:
    free(self.by_degree);
    free(self.by_score);
    free(self.reached);
    free(self.drawn);
    free(self.drawn_scores);
    return status;
}
