/* A network as a set of KINC's files. */
#include "cli/kinc/convert.h"

#include "analysis/edge_pass/scan.h"
#include "analysis/kinc/columns.h"
#include "analysis/kinc/scored.h"
#include "cli/kinc/science.h"
#include "core/log.h"
#include "io/kinc/bytes.h"
#include "io/kinc/origin.h"

#include <inttypes.h>

typedef struct {
    kc_pass_input input;
    kc_kinc_scored scored;
    kc_kinc_tests tests;
    int32_t *columns; /* the network's, for each of a record's results, or -1 */
    kc_kinc_writer writers[KC_KINC_CSM + 1]; /* by kind */
} exporter;

static json_t *describe(const kc_network_info *info, const char *title)
{
    json_t *options = kc_kinc_science_describe(&info->params);
    kc_json_set(&options, "digest", json_string(info->digest));
    if (info->history.count > 0 || kc_selection_is_set(info->selection))
        kc_json_set(&options, "filtered", json_string("true"));
    return kc_kinc_origin_make(title, options);
}

static kc_status open_tests(exporter *self, const char *input, const char *path, json_t *origin,
                            kc_error *error)
{
    const kc_network_info *info = self->input.info;
    KC_CHECK(kc_kinc_columns_find(&info->extras, &self->tests, &self->columns, error));
    if (!path && self->tests.names.count > 0)
        kc_log_warning("left out the condition tests of %s; --csm would save them", input);
    if (!path)
        return KC_OK;
    if (self->tests.names.count == 0)
        return kc_fail(error, "%s has no condition tests; run kincc cond-test, or leave out --csm",
                       input);
    kc_kinc_shape shape = {KC_KINC_CSM, info->genes.count, info->samples.count, KC_MAX_CLUSTERS,
                           self->tests.names.count};
    return kc_kinc_writer_open(&self->writers[KC_KINC_CSM], path, shape, origin,
                               kc_kinc_tests_describe(&self->tests, &info->genes), error);
}

static kc_status write_batch(void *context, kc_pass_batch *batch, kc_error *error)
{
    exporter *self = context;
    kc_kinc_writer *csm = &self->writers[KC_KINC_CSM];
    uint8_t *payloads;
    KC_CHECK(
        kc_kinc_scored_write(&self->scored, &batch->edges, &self->writers[KC_KINC_CCM], error));
    if (csm->shape.tests == 0)
        return KC_OK;
    KC_CHECK(kc_kinc_writer_add(csm, batch->edges.items, batch->edges.count, &payloads, error));
    for (size_t result = 0; result < 2 * (size_t)csm->shape.tests; result++) {
        const double *values = kc_pass_read(batch, (int32_t)result);
        for (size_t i = 0; i < batch->edges.count; i++)
            kc_kinc_put_double(
                payloads + i * kc_kinc_record_bytes(csm->shape) + 8 * result,
                self->columns[result] < 0 ? NAN : kc_kinc_columns_to_result(result, values[i]));
    }
    return KC_OK;
}

static kc_status write_edges(exporter *self, const char *input, kc_kinc_paths paths,
                             kc_error *error)
{
    kc_status status;
    const kc_network_info *info = self->input.info;
    kc_kinc_writer *both = &self->writers[KC_KINC_CCM];
    kc_kinc_edge_files files = {paths.ccm,
                                paths.cmx,
                                &info->genes,
                                &info->samples,
                                info->params.maxclus,
                                kc_corrmethod_names[info->params.corrmethod],
                                describe(info, KC_KINC_CONVERT_EDGES)};
    KC_TRY(open_tests(self, input, paths.csm, files.origin, error));
    KC_TRY(kc_kinc_writer_open_edges(both, &files, error));
    KC_TRY(kc_kinc_scored_prepare(&self->scored, &self->input.matrix, &info->params,
                                  self->input.threads, error));
    kc_edge_pass pass = {self, .in_order = write_batch, .reads = self->columns,
                         .read_count = 2 * self->writers[KC_KINC_CSM].shape.tests};
    kc_pass_input one_thread = kc_pass_borrow(self->input.reader, 1); /* the writers use the rest */
    KC_TRY(kc_pass_scan(&one_thread, &pass, error));
cleanup:
    json_decref(files.origin);
    kc_kinc_scored_free(&self->scored);
    return status;
}

kc_status kc_kinc_export_network(const char *input, kc_kinc_paths paths, int threads,
                                 kc_error *error)
{
    kc_status status;
    exporter self = {0};
    json_t *origin = kc_kinc_origin_make(KC_KINC_CONVERT, json_object());
    KC_TRY(kc_pass_open(&self.input, input, threads, error));
    KC_TRY(kc_pass_load_matrix(&self.input, error));
    if (paths.emx)
        KC_TRY(
            kc_kinc_writer_open_matrix(self.writers, paths.emx, &self.input.matrix, origin, error));
    if (paths.cmx)
        KC_TRY(write_edges(&self, input, paths, error));
    KC_TRY(kc_kinc_writer_commit(self.writers, KC_COUNT_OF(self.writers), error));
    kc_log_info("wrote %d genes and %" PRId64 " edges as KINC's files",
                self.input.info->genes.count, self.writers[KC_KINC_CMX].records);
cleanup:
    for (size_t i = 0; i < KC_COUNT_OF(self.writers); i++)
        kc_kinc_writer_close(&self.writers[i]);
    json_decref(origin);
    kc_kinc_tests_free(&self.tests);
    kc_pass_close(&self.input);
    free(self.columns);
    return status;
}
