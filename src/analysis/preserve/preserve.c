/* Random modules are drawn from one pool of genes whose correlations are found once, so a draw does
 * not cost more with more samples. One draw serves every module, which takes its first genes. */
#include "analysis/preserve/preserve.h"

#include "core/parallel.h"
#include "core/random.h"
#include "core/stats/elementary.h"
#include "core/stats/qvalues.h"
#include "core/stats/tails.h"
#include "core/stop.h"

#include <math.h>

enum { MOST_POOLED = 4000, STATISTICS = KC_PRESERVED_STATISTICS };

typedef struct {
    kc_preservation *found;
    const kc_stored_modules *modules;
    const kc_cohorts *cohorts;
    const kc_preserve_options *options;
    kc_module_pattern *patterns; /* with no genes if a module is not tested */
    int32_t largest;
    kc_correlations pool;
    double (*drawn)[STATISTICS]; /* by permutation, then by module */
} tester;

static kc_random stream(const tester *self, int64_t number)
{
    kc_random seed = {(uint64_t)self->options->seed};
    kc_random own = {kc_random_next(&seed) ^ (uint64_t)number};
    return (kc_random){kc_random_next(&own)};
}

/* Brings so many of the items, or all, to the front at random. Returns how many. */
static int32_t choose(int32_t *items, int32_t count, int32_t wanted, kc_random random)
{
    for (int32_t i = 0; i < KC_MIN(wanted, count); i++) {
        int64_t other = i + kc_random_below(&random, count - i);
        int32_t item = items[other];
        items[other] = items[i];
        items[i] = item;
    }
    return KC_MIN(wanted, count);
}

static kc_status correlate(const tester *self, int cohort, const int32_t *genes, int32_t count,
                           int threads, kc_correlations *correlations, kc_error *error)
{
    return kc_correlations_find(correlations, self->cohorts->matrices[cohort],
                                self->cohorts->by_name[cohort], genes, count, threads, error);
}

static kc_status observe(void *context, int64_t module, int thread, kc_error *error)
{
    kc_status status = KC_OK;
    const tester *self = context;
    const kc_stored_member *members = kc_stored_members(self->modules, (int32_t)module);
    kc_preservation *found = &self->found[module];
    kc_module_pattern *pattern = &self->patterns[module];
    kc_correlations other = {0};
    int32_t *genes;
    (void)thread;
    *found = (kc_preservation){.genes = kc_stored_size(self->modules, (int32_t)module)};
    for (int i = 0; i < STATISTICS; i++)
        found->observed[i] = NAN;
    KC_CHECK(KC_ALLOCATE(genes, found->genes, error));
    for (int32_t i = 0; i < found->genes; i++)
        if (self->cohorts->partners[members[i].gene] >= 0)
            genes[found->shared++] = members[i].gene;
    int32_t count = choose(genes, KC_MIN(found->shared, self->cohorts->shared),
                           KC_PATTERN_MOST_GENES, stream(self, -2 - module));
    if (count < KC_PRESERVE_LEAST_GENES)
        goto cleanup;
    KC_TRY(correlate(self, KC_FIRST_COHORT, genes, count, 1, &pattern->correlations, error));
    KC_TRY(kc_module_pattern_finish(pattern, error));
    for (int32_t i = 0; i < count; i++)
        genes[i] = self->cohorts->partners[genes[i]];
    KC_TRY(correlate(self, KC_SECOND_COHORT, genes, count, 1, &other, error));
    kc_module_pattern_compare(pattern, &other, found->observed);
cleanup:
    free(other.values);
    free(genes);
    return status;
}

static kc_status fill_pool(tester *self, kc_error *error)
{
    int32_t *genes, count = self->cohorts->shared;
    KC_CHECK(KC_ALLOCATE(genes, count, error));
    memcpy(genes, self->cohorts->shared_genes, (size_t)count * sizeof *genes);
    count = choose(genes, count, MOST_POOLED, stream(self, -1));
    kc_status status =
        correlate(self, KC_SECOND_COHORT, genes, count, self->options->threads, &self->pool, error);
    free(genes);
    return status;
}

static kc_status permute(void *context, int64_t permutation, int thread, kc_error *error)
{
    const tester *self = context;
    int32_t genes[MOST_POOLED] = {0};
    kc_correlations drawn;
    (void)thread;
    KC_CHECK(kc_stop_check(error));
    KC_CHECK(kc_correlations_create(&drawn, self->largest, error));
    for (int32_t i = 0; i < self->pool.genes; i++)
        genes[i] = i;
    choose(genes, self->pool.genes, self->largest, stream(self, permutation));
    for (int32_t a = 0; a < self->largest; a++) {
        const float *from = kc_correlations_row(&self->pool, genes[a]);
        float *to = kc_correlations_row(&drawn, a);
        for (int32_t b = 0; b < self->largest; b++)
            to[b] = from[genes[b]];
    }
    for (int32_t m = 0; m < self->modules->count; m++)
        if (self->patterns[m].correlations.genes > 0)
            kc_module_pattern_compare(&self->patterns[m], &drawn,
                                      self->drawn[permutation * self->modules->count + m]);
    free(drawn.values);
    return KC_OK;
}

static double z_of(const tester *self, int32_t module, int statistic)
{
    double count = 0, mean = 0, squares = 0;
    for (int64_t i = 0; i < self->options->permutations; i++) {
        double value = self->drawn[i * self->modules->count + module][statistic];
        if (isnan(value))
            continue;
        double step = value - mean;
        mean += step / ++count;
        squares += step * (value - mean);
    }
    /* Where a module is all the shared genes, its draws differ only by rounding. */
    double deviation = sqrt(squares / (count - 1));
    return deviation > 1e-4 * fabs(mean)
               ? (self->found[module].observed[statistic] - mean) / deviation
               : NAN;
}

/* Of those that are not NaN. */
static double median(const double *values, int count)
{
    double sorted[STATISTICS];
    int used = 0;
    for (int i = 0; i < count; i++) {
        if (isnan(values[i]))
            continue;
        int place = used++;
        for (; place > 0 && sorted[place - 1] > values[i]; place--)
            sorted[place] = sorted[place - 1];
        sorted[place] = values[i];
    }
    return used ? (sorted[(used - 1) / 2] + sorted[used / 2]) / 2 : NAN;
}

/* The mean of the median for density and that for connectivity. */
static double summarise(const double *values, double *density, double *connectivity)
{
    *density = median(values, KC_PRESERVED_DENSITIES);
    *connectivity = median(values + KC_PRESERVED_DENSITIES, STATISTICS - KC_PRESERVED_DENSITIES);
    return median((double[]){*density, *connectivity}, 2);
}

static void score(const tester *self, int32_t module)
{
    kc_preservation *found = &self->found[module];
    double ranks[STATISTICS], unused;
    for (int i = 0; i < STATISTICS; i++) {
        found->z[i] = z_of(self, module, i);
        ranks[i] = isnan(found->observed[i]) ? NAN : 1;
        for (int32_t m = 0; m < self->modules->count; m++)
            ranks[i] += self->found[m].observed[i] > found->observed[i];
    }
    found->median_rank = summarise(ranks, &unused, &unused);
    found->z_summary = summarise(found->z, &found->z_density, &found->z_connectivity);
    found->log_p = isnan(found->z_summary) ? NAN : kc_tail_normal(found->z_summary);
}

kc_status kc_preserve(kc_preservation *found, const kc_stored_modules *modules,
                      const kc_cohorts *cohorts, const kc_preserve_options *options,
                      kc_error *error)
{
    kc_status status;
    tester self = {found, modules, cohorts, options, .largest = 0};
    size_t count = (size_t)modules->count;
    double *logs = NULL;
    KC_TRY(KC_ALLOCATE(logs, count, error));
    KC_TRY(KC_ALLOCATE(self.patterns, count, error));
    KC_TRY(KC_ALLOCATE(self.drawn, count * (size_t)options->permutations, error));
    KC_TRY(kc_parallel_for(options->threads, modules->count, observe, &self, error));
    for (size_t m = 0; m < count; m++)
        self.largest = KC_MAX(self.largest, self.patterns[m].correlations.genes);
    KC_TRY(fill_pool(&self, error));
    KC_TRY(kc_parallel_for(options->threads, options->permutations, permute, &self, error));
    for (int32_t m = 0; m < modules->count; m++) {
        score(&self, m);
        logs[m] = found[m].log_p;
    }
    KC_TRY(kc_qvalues_adjust(logs, count, 0, logs, error));
    for (size_t m = 0; m < count; m++)
        found[m].log_q = logs[m];
cleanup:
    for (size_t m = 0; self.patterns && m < count; m++)
        kc_module_pattern_free(&self.patterns[m]);
    free(self.patterns);
    free(self.pool.values);
    free(self.drawn);
    free(logs);
    return status;
}

void kc_preservation_print(const kc_preservation *found, int32_t modules, kc_table *table)
{
    static const char *const names[STATISTICS] = {
        "variance_explained", "mean_membership", "mean_correlation", "mean_adjacency",
        "cor_connectivity",   "cor_membership",  "cor_correlation"};
    enum { FIRST = 9 };
    kc_table_put(table, "module\tgenes\tshared_genes\tz_summary\tp_value\tq_value\tz_density\t"
                        "z_connectivity\tmedian_rank");
    for (int i = 0; i < 2 * STATISTICS; i++) {
        kc_table_put(table, i < STATISTICS ? "\t" : "\tz_");
        kc_table_put(table, names[i % STATISTICS]);
    }
    kc_table_put(table, "\n");
    for (const kc_preservation *row = found; row < found + modules; row++) {
        kc_table_cell cells[FIRST + 2 * STATISTICS] = {KC_CELL_COUNT(row - found + 1),
                                                       KC_CELL_COUNT(row->genes),
                                                       KC_CELL_COUNT(row->shared),
                                                       KC_CELL_REAL(row->z_summary),
                                                       KC_CELL_POWER(row->log_p / KC_STATS_LN_10),
                                                       KC_CELL_POWER(row->log_q / KC_STATS_LN_10),
                                                       KC_CELL_REAL(row->z_density),
                                                       KC_CELL_REAL(row->z_connectivity),
                                                       KC_CELL_REAL(row->median_rank)};
        for (int i = 0; i < STATISTICS; i++) {
            cells[FIRST + i] = KC_CELL_REAL(row->observed[i]);
            cells[FIRST + STATISTICS + i] = KC_CELL_REAL(row->z[i]);
        }
        kc_table_row(table, cells, KC_COUNT_OF(cells));
    }
}
