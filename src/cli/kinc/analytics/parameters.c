/* export-cpm: the weight, mean and covariance of each edge's samples. */
#include "cli/kinc/analytic.h"

#include "core/model/exact.h"
#include "io/kinc/bytes.h"
#include "io/kinc/set.h"
#include "io/kinc/writer.h"

typedef struct {
    kc_kinc_paths paths;
    const char *cpm;
} parameter_settings;
#define SETTINGS parameter_settings

static const kc_option options[] = {
    KC_KINC_FILE("emx", paths.emx, "IN.emx", "the matrix"),
    KC_KINC_FILE("ccm", paths.ccm, "IN.ccm", "the edges' samples"),
    KC_KINC_FILE("cpm", cpm, "OUT.cpm", "the file to write; kincc dump FILE records prints it"),
    {0},
};

/* In float32 and in the samples' order, which gives KINC's bits. */
static void describe_edge(const kc_kinc_set *set, size_t index, uint8_t *payload)
{
    const kc_edge *edge = &set->batch.edges[index];
    const char *codes = kc_kinc_set_codes(set, index);
    const float *x = kc_matrix_row(&set->matrix, edge->source);
    const float *y = kc_matrix_row(&set->matrix, edge->target);
    float size = edge->size, clustered = size, mean_x = 0, mean_y = 0, xx = 0, xy = 0, yy = 0;
    for (int32_t s = 0; s < set->samples; s++) {
        clustered += codes[s] == KC_CODE_OTHER_CLUSTER ? 1.0f : 0.0f;
        if (codes[s] == KC_CODE_MEMBER) {
            mean_x += x[s];
            mean_y += y[s];
        }
    }
    float share = 1 / size;
    mean_x *= share;
    mean_y *= share;
    for (int32_t s = 0; s < set->samples; s++)
        if (codes[s] == KC_CODE_MEMBER) {
            float dx = x[s] - mean_x, dy = y[s] - mean_y;
            xx += dx * dx;
            xy += dx * dy;
            yy += dy * dy;
        }
    float values[KC_KINC_CPM_VALUES] = {size / clustered, mean_x,     mean_y,    xx * share,
                                        xy * share,       xy * share, yy * share};
    for (int i = 0; i < KC_KINC_CPM_VALUES; i++)
        payload = kc_kinc_put_float(payload, values[i]);
}

static kc_status run(void *untyped, const kc_kinc_call *call, kc_error *error)
{
    kc_status status;
    const parameter_settings *settings = untyped;
    kc_kinc_set set;
    kc_kinc_writer writer = {0};
    KC_TRY(kc_kinc_set_open(&set, settings->paths, error));
    KC_TRY(kc_kinc_set_add_inputs(&set, call->origin, error));
    kc_kinc_shape shape = {KC_KINC_CPM, set.genes->count,
                           .max_clusters = set.ccm.shape.max_clusters};
    KC_TRY(kc_kinc_writer_open(&writer, settings->cpm, shape, call->origin,
                               json_pack("{so}", "genes", kc_json_names(set.genes)), error));
    do {
        uint8_t *payloads;
        KC_TRY(kc_kinc_set_next(&set, error));
        KC_TRY(kc_kinc_writer_add(&writer, set.batch.edges, set.batch.count, &payloads, error));
        for (size_t i = 0; i < set.batch.count; i++)
            describe_edge(&set, i, payloads + i * kc_kinc_record_bytes(shape));
    } while (set.batch.count > 0);
    KC_TRY(kc_kinc_writer_commit(&writer, 1, error));
cleanup:
    kc_kinc_writer_close(&writer);
    kc_kinc_set_close(&set);
    return status;
}

const kc_kinc_analytic kc_kinc_export_cpm = {
    .name = "export-cpm",
    .title = "Export Parameter Matrix",
    .summary = "write each edge's weight, mean and covariance to a .cpm",
    .advice = "kincc explain shows the mixture that was really fitted to a pair",
    .options = options,
    .settings_size = sizeof(parameter_settings),
    .run = run,
};
