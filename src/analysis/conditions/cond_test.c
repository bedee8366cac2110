/* A q-value needs every p-value. So a first pass tests the edges and spools what it finds, and a
 * second writes that out with the q-values. */
#include "analysis/conditions/cond_test.h"

#include "analysis/conditions/dependence.h"
#include "analysis/conditions/enrichment.h"
#include "analysis/edge_pass/derive.h"
#include "core/allowance.h"
#include "core/parallel.h"
#include "core/scratch.h"
#include "core/stats/elementary.h"
#include "core/stats/qvalues.h"

#include <math.h>

enum { FAMILIES_MEMORY = 512 << 20, BATCH_VALUES = 1 << 18, RUN = 512 };

typedef struct {
    kc_points points;
    int32_t *counts;
    double *scratch;
    kc_test_finding *findings; /* a row for each edge of the batch, a finding for each test */
    size_t capacity;
    kc_test_counts *tallies;
    int64_t significant;
    char own_cache_line[64];
} thread_space;

typedef struct {
    const kc_pass_input *input;
    const kc_features *features;
    kc_cond_options options;
    kc_names columns;
    const kc_catalogue *catalogue;
    kc_enrichment enrichment;
    kc_qvalues **families; /* for each test */
    kc_scratch spool;
    thread_space *spaces;
} tester;

static bool is_tested(const kc_network_info *info, const kc_feature *feature,
                      kc_cond_options options)
{
    return !feature->codes || !options.spares_whole_edges || kc_network_has_mixtures(info);
}

bool kc_cond_test_is_possible(const kc_network_info *info, const kc_features *features,
                              kc_cond_options options)
{
    bool is_any = false;
    for (int32_t f = 0; f < features->count; f++)
        is_any |= is_tested(info, &features->items[f], options);
    return is_any;
}

static int32_t tests_of(const tester *self, const kc_feature *feature)
{
    if (!is_tested(self->input->info, feature, self->options))
        return 0;
    return feature->codes ? feature->labels.count : 1;
}

static kc_status name_columns(tester *self, kc_error *error)
{
    for (int32_t f = 0; f < self->features->count; f++) {
        const kc_feature *feature = &self->features->items[f];
        kc_test_field last = feature->codes ? KC_TEST_EFFECT : KC_TEST_R_SQUARED;
        for (int32_t t = 0; t < tests_of(self, feature); t++)
            for (kc_test_field field = 0; field <= last; field++)
                KC_CHECK(kc_catalogue_name_column(
                    &self->columns, feature->name,
                    feature->codes ? kc_names_get(&feature->labels, t) : NULL, field, error));
    }
    if (self->columns.count <= KC_NETWORK_MAX_EXTRAS)
        return KC_OK;
    return kc_fail(error,
                   "these tests need %d columns, and a network holds %d; name fewer with "
                   "--feat-tests",
                   self->columns.count, KC_NETWORK_MAX_EXTRAS);
}

static void test_feature(const tester *self, const kc_feature *feature, bool is_whole,
                         thread_space *space, kc_test_finding *findings)
{
    if (!feature->codes)
        *findings = kc_dependence_test(&space->points, feature, space->scratch);
    else if (!is_whole || !self->options.spares_whole_edges)
        kc_enrichment_test(&self->enrichment, feature, &space->points, space->counts, findings);
    else
        for (int32_t t = 0; t < tests_of(self, feature); t++)
            findings[t] = (kc_test_finding){NAN, NAN, NAN};
    if (feature->codes && feature->donors->count && tests_of(self, feature))
        kc_enrichment_test_donors(&self->enrichment, feature, &space->points, space->scratch,
                                  findings);
    for (int32_t t = 0; feature->donors->are_unknown && t < tests_of(self, feature); t++)
        findings[t].log_p = NAN;
}

static kc_status reserve_findings(const tester *self, const kc_pass_batch *batch, size_t *count,
                                  kc_error *error)
{
    thread_space *space = &self->spaces[batch->thread];
    *count = batch->edges.count * (size_t)self->catalogue->count;
    return kc_memory_reserve(&space->findings, &space->capacity, *count + 1,
                             sizeof(kc_test_finding), error);
}

/* A p of 1, as most labels have, only adds to the number of tests. */
static kc_status add_to_family(const tester *self, int32_t test, thread_space *space, size_t edges,
                               kc_error *error)
{
    double run[RUN];
    size_t count = 0;
    for (size_t i = 0; i < edges; i++) {
        double log_p = space->findings[i * (size_t)self->catalogue->count + (size_t)test].log_p;
        space->tallies[test].untested += isnan(log_p) != 0;
        run[count] = log_p;
        count += log_p < 0;
        if (count == KC_COUNT_OF(run) || i + 1 == edges) {
            KC_CHECK(kc_qvalues_add(self->families[test], run, count, 1, error));
            count = 0;
        }
    }
    return KC_OK;
}

static kc_status test_batch(void *context, kc_pass_batch *batch, kc_error *error)
{
    const tester *self = context;
    thread_space *space = &self->spaces[batch->thread];
    size_t count;
    KC_CHECK(reserve_findings(self, batch, &count, error));
    kc_test_finding *next = space->findings;
    for (size_t i = 0; i < batch->edges.count; i++) {
        const kc_edge *edge = &batch->edges.items[i];
        kc_points_gather(&space->points, self->input->table, (kc_pair){edge->source, edge->target},
                         batch->labels[i]);
        for (int32_t f = 0; f < self->features->count; f++) {
            test_feature(self, &self->features->items[f], !batch->labels[i], space, next);
            next += tests_of(self, &self->features->items[f]);
        }
    }
    for (int32_t t = 0; t < self->catalogue->count; t++)
        KC_CHECK(add_to_family(self, t, space, batch->edges.count, error));
    return KC_OK;
}

static kc_status spool_batch(void *context, kc_pass_batch *batch, kc_error *error)
{
    tester *self = context;
    size_t bytes = batch->edges.count * (size_t)self->catalogue->count * sizeof(kc_test_finding);
    return kc_scratch_append(&self->spool, self->spaces[batch->thread].findings, bytes, error);
}

static kc_status finish_family(void *context, int64_t test, int thread, kc_error *error)
{
    const tester *self = context;
    (void)thread;
    int64_t tests = self->input->info->edges;
    for (int t = 0; t < self->input->threads; t++)
        tests -= self->spaces[t].tallies[test].untested;
    return kc_qvalues_finish(self->families[test], tests, error);
}

/* Only the p-values under 1 are looked up, and all at once, so that their cache misses overlap. */
static kc_status fill_q_values(const tester *self, int32_t test, kc_pass_batch *batch, size_t begin,
                               size_t count, bool *any, kc_error *error)
{
    thread_space *space = &self->spaces[batch->thread];
    size_t tests = (size_t)self->catalogue->count, width = (size_t)self->columns.count, found = 0;
    double *column = batch->values + self->catalogue->tests[test].columns[KC_TEST_LOG10_Q];
    double run[RUN] = {0}, level = kc_stats_log(KC_COND_TEST_LEVEL);
    size_t edges[RUN] = {0};
    for (size_t i = begin; i < begin + count; i++) {
        edges[found] = i;
        run[found] = space->findings[i * tests + (size_t)test].log_p;
        found += run[found] < 0;
    }
    KC_CHECK(kc_qvalues_look_up(self->families[test], run, found, 1, run, error));
    for (size_t i = 0; i < found; i++) {
        column[edges[i] * width] = run[i] / KC_STATS_LN_10;
        space->tallies[test].significant += run[i] <= level;
        any[edges[i] - begin] |= run[i] <= level;
    }
    return KC_OK;
}

/* Each q starts as its p, which is right for 1 and for NaN. */
static void fill_row(const kc_catalogue *catalogue, const kc_test_finding *findings, double *row)
{
    for (int32_t t = 0; t < catalogue->count; t++) {
        const int32_t *columns = catalogue->tests[t].columns;
        row[columns[KC_TEST_LOG10_P]] = row[columns[KC_TEST_LOG10_Q]] =
            findings[t].log_p / KC_STATS_LN_10;
        row[columns[KC_TEST_EFFECT]] = findings[t].effect;
        if (columns[KC_TEST_R_SQUARED] >= 0)
            row[columns[KC_TEST_R_SQUARED]] = findings[t].r_squared;
    }
}

static kc_status fill_batch(void *context, kc_pass_batch *batch, kc_error *error)
{
    const tester *self = context;
    const kc_catalogue *catalogue = self->catalogue;
    thread_space *space = &self->spaces[batch->thread];
    size_t count, tests = (size_t)catalogue->count, width = (size_t)self->columns.count;
    KC_CHECK(reserve_findings(self, batch, &count, error));
    KC_CHECK(kc_scratch_read(&self->spool,
                             batch->first_row * (int64_t)(tests * sizeof(kc_test_finding)),
                             space->findings, count * sizeof(kc_test_finding), error));
    for (size_t begin = 0; begin < batch->edges.count; begin += RUN) {
        size_t edges = KC_MIN(RUN, batch->edges.count - begin);
        bool any[RUN] = {false};
        for (size_t i = begin; i < begin + edges; i++)
            fill_row(catalogue, space->findings + i * tests, batch->values + i * width);
        for (int32_t t = 0; t < catalogue->count; t++)
            KC_CHECK(fill_q_values(self, t, batch, begin, edges, any, error));
        for (size_t i = 0; i < edges; i++) {
            space->significant += any[i];
            batch->keep[begin + i] =
                any[i] || !self->options.drops_untied || !batch->labels[begin + i];
        }
    }
    return KC_OK;
}

static kc_status prepare(tester *self, const char *output, kc_error *error)
{
    int32_t samples = self->features->samples, tests = self->catalogue->count;
    KC_CHECK(kc_enrichment_create(&self->enrichment, samples, error));
    if (!(self->families = kc_memory_zeroed((size_t)tests, sizeof(kc_qvalues *), error)))
        return KC_FAILED;
    size_t memory = kc_allowance_share(FAMILIES_MEMORY) / (size_t)tests;
    for (int32_t t = 0; t < tests; t++)
        KC_CHECK(kc_qvalues_create(&self->families[t], memory, output, error));
    KC_CHECK(KC_ALLOCATE(self->spaces, self->input->threads, error));
    for (int thread = 0; thread < self->input->threads; thread++) {
        thread_space *space = &self->spaces[thread];
        KC_CHECK(kc_points_create(&space->points, samples, error));
        KC_CHECK(KC_ALLOCATE(space->counts, 2 * (samples + 1), error));
        KC_CHECK(KC_ALLOCATE(space->scratch, kc_dependence_scratch(samples), error));
        KC_CHECK(KC_ALLOCATE(space->tallies, tests, error));
    }
    return KC_OK;
}

static void release(tester *self)
{
    for (int thread = 0; self->spaces && thread < self->input->threads; thread++) {
        thread_space *space = &self->spaces[thread];
        kc_points_free(&space->points);
        free(space->counts);
        free(space->scratch);
        free(space->findings);
        free(space->tallies);
    }
    for (int32_t t = 0; self->families && t < self->catalogue->count; t++)
        kc_qvalues_free(self->families[t]);
    free((void *)self->families);
    free(self->spaces);
    kc_scratch_free(&self->spool);
    kc_enrichment_free(&self->enrichment);
    kc_names_free(&self->columns);
}

static kc_status write_network(tester *self, kc_pass_input *input, const char *output,
                               kc_network_summary *file, kc_error *error)
{
    kc_status status = KC_FAILED;
    kc_catalogue earlier = {0};
    bool *discards = NULL;
    char *options = kc_features_describe(self->features, error), *history = NULL;
    if (!options ||
        !(history = kc_memory_printf(
              error, "cond-test %s%s", options,
              self->options.drops_untied ? ", keeping the clusters that pass a test" : "")))
        goto cleanup;
    KC_TRY(kc_catalogue_read(&earlier, &input->info->extras, error));
    KC_TRY(KC_ALLOCATE(discards, input->info->extras.count + 1, error));
    kc_catalogue_mark_columns(&earlier, discards);
    kc_pass_plan plan = {.history = history,
                         .columns = &self->columns,
                         .discards = discards,
                         .pass = {.context = self, .visit = fill_batch}};
    KC_TRY(kc_pass_derive(input, output, &plan, file, error));
cleanup:
    kc_catalogue_free(&earlier);
    free(discards);
    free(options);
    free(history);
    return status;
}

static void add_up(const tester *self, kc_cond_outcome *outcome)
{
    for (int thread = 0; thread < self->input->threads; thread++) {
        const thread_space *space = &self->spaces[thread];
        outcome->significant += space->significant;
        for (int32_t t = 0; t < outcome->catalogue.count; t++) {
            outcome->counts[t].untested += space->tallies[t].untested;
            outcome->counts[t].significant += space->tallies[t].significant;
        }
    }
}

kc_status kc_cond_test(kc_pass_input *input, const char *output, const kc_features *features,
                       kc_cond_options options, kc_cond_outcome *outcome, kc_error *error)
{
    kc_status status;
    kc_output place = {.path = (char *)output, .temporary = (char *)output};
    tester self = {.input = input,
                   .features = features,
                   .options = options,
                   .catalogue = &outcome->catalogue,
                   .spool.output = &place};
    *outcome = (kc_cond_outcome){0};
    self.options.spares_whole_edges |= input->info->params.is_joined;
    KC_TRY(kc_output_check_not_input(output, input->path, error));
    KC_TRY(name_columns(&self, error));
    KC_TRY(kc_catalogue_read(&outcome->catalogue, &self.columns, error));
    KC_TRY(KC_ALLOCATE(outcome->counts, outcome->catalogue.count, error));
    KC_TRY(prepare(&self, output, error));
    KC_TRY(kc_pass_load_table(input, error));
    kc_network_reader_limit_batches(input->reader, BATCH_VALUES / self.columns.count);
    kc_edge_pass first = {.context = &self, .visit = test_batch, .in_order = spool_batch};
    KC_TRY(kc_pass_scan(input, &first, error));
    KC_TRY(kc_parallel_for(input->threads, outcome->catalogue.count, finish_family, &self, error));
    KC_TRY(write_network(&self, input, output, &outcome->file, error));
    add_up(&self, outcome);
cleanup:
    release(&self);
    return status;
}

void kc_cond_outcome_free(kc_cond_outcome *outcome)
{
    kc_catalogue_free(&outcome->catalogue);
    free(outcome->counts);
    *outcome = (kc_cond_outcome){0};
}
