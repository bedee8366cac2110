/* The text that KINC's analytics read: an edge list, a matrix, or annotations after three lines
 * that give --feat-tests, --feat-types and --filter-pvalue. */
#include "../fuzz.h"

#include "analysis/kinc/edge_list.h"
#include "analysis/kinc/features.h"
#include "analysis/kinc/filters.h"
#include "analysis/kinc/plain_matrix.h"

#include <math.h>

enum { GENES = 100, SAMPLES = 4 };

static void read_list(const uint8_t *data, size_t size)
{
    kc_error error;
    kc_kinc_edge_list list = {.shape = {.genes = GENES, .samples = SAMPLES, .max_clusters = 3}};
    if (kc_stream_open_memory(&list.stream, data, size, &error) == KC_OK &&
        kc_stream_as_text(&list.stream, (kc_encoding){0}, &error) == KC_OK)
        while (kc_kinc_edge_list_next(&list, &error) == KC_OK && list.codes)
            assert(list.edge.target < list.edge.source && list.edge.source < GENES &&
                   fabsf(list.edge.r) <= 1 && strchr("016789", list.codes[SAMPLES - 1]));
    kc_stream_close(list.stream);
}

static void read_matrix(const uint8_t *data, size_t size)
{
    kc_error error;
    kc_stream *stream;
    kc_matrix matrix = {0};
    kc_kinc_plain_options options = {"?", size % 3 == 0 ? SAMPLES : 0, size % 3 == 1};
    if (kc_stream_open_memory(&stream, data, size, &error) == KC_OK &&
        kc_stream_as_text(&stream, (kc_encoding){0}, &error) == KC_OK &&
        kc_kinc_plain_matrix_read(&matrix, stream, &options, &error) == KC_OK)
        for (int32_t gene = 0; gene < matrix.genes.count; gene++)
            assert(!isinf(kc_matrix_row(&matrix, gene)[matrix.samples.count - 1]) &&
                   kc_clean_is_utf8(kc_clean_span(&matrix.genes, gene)));
    kc_matrix_free(&matrix);
    kc_stream_close(stream);
}

static void read_features(kc_span rest)
{
    kc_error error;
    kc_names samples = {0};
    kc_kinc_features features;
    kc_kinc_bounds *bounds = NULL;
    char *lines[3];
    for (size_t i = 0; i < KC_COUNT_OF(lines); i++) {
        kc_span line = kc_fuzz_take(&rest, '\n');
        lines[i] = strndup(line.data, line.length);
    }
    kc_kinc_feature_options options = {
        kc_fuzz_file("annotations", rest.data, rest.length), lines[0], lines[1], "tab", {"NA"}};
    if (kc_kinc_meta_number_names(&samples, SAMPLES, &error) != KC_OK)
        abort();
    if (kc_kinc_features_read(&features, &options, &samples, &error) == KC_OK) {
        json_t *user = kc_kinc_features_describe(&features, &samples);
        assert(user);
        json_decref(user);
        if (kc_kinc_filters_parse(&bounds, &features.tests, lines[2], "0.3", &error) == KC_OK)
            assert(!kc_kinc_filters_pass(bounds, (double[]){NAN, NAN}));
    }
    free(bounds);
    kc_kinc_features_free(&features);
    kc_names_free(&samples);
    for (size_t i = 0; i < KC_COUNT_OF(lines); i++)
        free(lines[i]);
}

KC_FUZZ_TARGET(kinc_text)
{
    read_list(data, size);
    read_matrix(data, size);
    read_features((kc_span){(const char *)data, size});
}
