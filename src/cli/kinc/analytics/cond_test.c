/* cond-test: KINC's tests of each edge against the samples' annotations, into a .csm. */
#include "analysis/kinc/statistics.h"
#include "cli/kinc/step.h"
#include "core/log.h"
#include "core/model/exact.h"
#include "io/kinc/writer.h"

#include <inttypes.h>
#include <xxhash.h>

typedef struct {
    kc_kinc_paths paths;
    kc_kinc_feature_options table;
    const char *output;
    double alpha, power;
} test_settings;
#define SETTINGS test_settings

static const kc_option options[] = {
    KC_KINC_FILE("emx", paths.emx, "IN.emx", "the matrix"),
    KC_KINC_FILE("ccm", paths.ccm, "IN.ccm", "the edges' samples"),
    KC_KINC_FILE("cmx", paths.cmx, "IN.cmx", "their correlations"),
    KC_KINC_FILE("amx", table.path, "IN.txt", "annotations: a header, and a row for each sample"),
    KC_KINC_FILE("output", output, "OUT.csm", "the results"),
    KC_KINC_FILE("feat-tests", table.tests, "A,B,...", "the columns to test"),
    KC_KINC_TEXT("feat-types", table.types, "A:TYPE,...", NULL,
                 "forces categorical, quantitative or ordinal"),
    KC_KINC_TEXT("delim", table.delimiter, "TEXT", "tab", "what separates the columns"),
    KC_KINC_TEXT("nan", table.missing[0], "TEXT", "NA", "what stands for a missing annotation"),
    KC_KINC_TEXT("missing", table.missing[1], "TEXT", NULL, "another such spelling"),
    KC_KINC_REAL("alpha", alpha, 0, 1, "0.001", "the level at which a regression's power is taken"),
    KC_KINC_REAL("power", power, 0, 1, "0.8", "the least power of a regression that is reported"),
    {0},
};

typedef struct {
    kc_kinc_set set;
    kc_kinc_features features;
    kc_kinc_statistics statistics;
    kc_kinc_writer writer;
} tester;

static void test_edge(void *context, size_t index, uint8_t *results)
{
    const tester *self = context;
    const kc_edge *edge = &self->set.batch.edges[index];
    const char *codes = kc_kinc_set_codes(&self->set, index);
    uint16_t members[KC_MAX_SAMPLES];
    kc_kinc_cluster cluster = {members, 0, kc_matrix_row(&self->set.matrix, edge->source),
                               kc_matrix_row(&self->set.matrix, edge->target)};
    for (int32_t s = 0; s < self->set.samples; s++) {
        members[cluster.size] = (uint16_t)s;
        cluster.size += codes[s] == KC_CODE_MEMBER;
    }
    for (int32_t i = 0; i < self->features.count; i++) {
        const kc_kinc_feature *feature = &self->features.items[i];
        kc_kinc_statistics_test(&self->statistics, feature, &cluster,
                                results + 16 * (size_t)feature->first_test);
    }
}

static kc_status store(void *context, const uint8_t *results, kc_error *error)
{
    tester *self = context;
    const kc_kinc_batch *batch = &self->set.batch;
    size_t length = kc_kinc_payload_bytes(self->writer.shape);
    uint8_t *payloads;
    KC_CHECK(kc_kinc_writer_add(&self->writer, batch->edges, batch->count, &payloads, error));
    for (size_t i = 0; i < batch->count; i++)
        memcpy(payloads + i * (KC_KINC_KEY_BYTES + length), results + i * length, length);
    return KC_OK;
}

static uint64_t fingerprint(const tester *self)
{
    const kc_kinc_statistics *statistics = &self->statistics;
    size_t samples = (size_t)self->set.samples;
    double levels[] = {statistics->alpha, statistics->power};
    uint64_t hash = XXH3_64bits(levels, sizeof levels);
    hash = XXH3_64bits_withSeed(statistics->draws,
                                (samples + 1) * (KC_KINC_DRAWS + 1) * sizeof(kc_kinc_draw), hash);
    hash = XXH3_64bits_withSeed(self->set.matrix.values,
                                (size_t)self->set.genes->count * samples * sizeof(float), hash);
    for (int32_t i = 0; i < self->features.count; i++) {
        const kc_kinc_feature *feature = &self->features.items[i];
        hash = feature->numbers
                   ? XXH3_64bits_withSeed(feature->numbers, samples * sizeof(double), hash)
                   : XXH3_64bits_withSeed(feature->labels, samples * sizeof(int32_t), hash);
    }
    return hash;
}

static kc_status run(void *untyped, const kc_kinc_call *call, kc_error *error)
{
    kc_status status;
    const test_settings *settings = untyped;
    tester self = {0};
    const kc_kinc_set *set = &self.set;
    KC_TRY(kc_kinc_set_open(&self.set, settings->paths, error));
    KC_TRY(kc_kinc_set_add_inputs(set, call->origin, error));
    KC_TRY(kc_kinc_features_read(&self.features, &settings->table, &set->emx.samples, error));
    KC_TRY(kc_kinc_statistics_create(&self.statistics, set->samples, settings->alpha,
                                     settings->power, error));
    kc_kinc_shape shape = {KC_KINC_CSM, set->genes->count, set->samples, KC_MAX_CLUSTERS,
                           self.features.tests.names.count};
    kc_kinc_step step = {
        &self.set, kc_kinc_payload_bytes(shape), fingerprint(&self), &self, test_edge, store};
    if (call->verb != KC_KINC_CHUNKRUN)
        KC_TRY(kc_kinc_writer_open(&self.writer, settings->output, shape, call->origin,
                                   kc_kinc_features_describe(&self.features, set->genes), error));
    KC_TRY(kc_kinc_step_run(&step, call, error));
    KC_TRY(kc_kinc_writer_commit(&self.writer, 1, error));
    if (call->verb != KC_KINC_CHUNKRUN)
        kc_log_info("ran %d tests on each of %" PRId64 " edges", shape.tests, self.writer.records);
cleanup:
    kc_kinc_writer_close(&self.writer);
    kc_kinc_statistics_free(&self.statistics);
    kc_kinc_features_free(&self.features);
    kc_kinc_set_close(&self.set);
    return status;
}

const kc_kinc_analytic kc_kinc_cond_test = {
    .name = "cond-test",
    .title = "Threshold: Condition-Specific",
    .summary = "test each edge against the samples' annotations",
    .advice = "kincc cond-test has an exact test of enrichment, and corrects for multiple tests",
    .options = options,
    .settings_size = sizeof(test_settings),
    .runs_in_chunks = true,
    .run = run,
};
