/* KINC's binary files. An input is one file, or several with "\n@@@@\n" between them: a set. */
#include "../fuzz.h"

#include "analysis/kinc/edge_list.h"
#include "analysis/kinc/filters.h"
#include "io/kinc/origin.h"

#include <limits.h>
#include <math.h>

#define BORDER "\n@@@@\n"

/* What was read must be written and read again as it was. */
static void check_metadata(json_t *value)
{
    kc_error error;
    kc_bytes bytes = {0};
    json_t *again = NULL;
    if (kc_kinc_meta_append(&bytes, value, &error) != KC_OK)
        abort();
    kc_kinc_source source = {fmemopen(bytes.data, bytes.length, "r"),
                             .size = (int64_t)bytes.length};
    if (kc_kinc_meta_read(&source, &again, &error) != KC_OK || !json_equal(value, again))
        abort();
    fclose(source.stream);
    kc_bytes_free(&source.text);
    kc_bytes_free(&bytes);
    json_decref(again);
}

static void walk(const kc_kinc_file *file)
{
    kc_error error;
    kc_matrix matrix = {0};
    kc_kinc_cursor cursor = {.file = file};
    check_metadata(file->system);
    check_metadata(file->user);
    assert(file->genes.count == file->shape.genes);
    if (file->shape.kind == KC_KINC_EMX) {
        if (kc_kinc_file_matrix(file, &matrix, &error) == KC_OK)
            assert(!isinf(matrix.values[0]) && matrix.samples.count == file->shape.samples);
    } else if (kc_kinc_cursor_seek(&cursor, KC_KINC_KEY_START, KC_KINC_KEY_END, &error) == KC_OK) {
        while (cursor.payload && kc_kinc_cursor_advance(&cursor, &error) == KC_OK)
            assert(!cursor.payload || (cursor.key.y < cursor.key.x && cursor.key.y >= 0));
    }
    kc_matrix_free(&matrix);
    kc_bytes_free(&cursor.buffer);
}

static void print_share(kc_kinc_set *set, int32_t part, int32_t parts)
{
    kc_error error;
    kc_bytes text = {0};
    if (kc_kinc_set_rewind(set, part, parts, &error) == KC_OK)
        while (kc_kinc_set_next(set, &error) == KC_OK && set->batch.count > 0) {
            for (size_t i = 0; i < set->batch.count; i++, text.length = 0) {
                const kc_edge *edge = &set->batch.edges[i];
                assert(edge->source < set->genes->count && edge->cluster <= edge->clusters &&
                       edge->size <= set->samples && fabsf(edge->r) <= 1);
            }
            if (kc_kinc_edge_list_print(set, &text, &error) != KC_OK)
                abort();
        }
    kc_bytes_free(&text);
}

static void join(char *const paths[])
{
    kc_error error;
    kc_kinc_set set;
    kc_kinc_bounds *bounds = NULL;
    if (kc_kinc_set_open(&set, (kc_kinc_paths){paths[0], paths[1], paths[2], paths[3]}, &error) ==
            KC_OK &&
        kc_kinc_filters_parse(&bounds, &set.tests, "1e-3", "0.3", &error) == KC_OK) {
        print_share(&set, 0, 1);
        print_share(&set, 1, 3);
    }
    free(bounds);
    kc_kinc_set_close(&set);
}

KC_FUZZ_TARGET(kinc)
{
    char kept[KC_KINC_ANY_KIND][PATH_MAX], *paths[KC_KINC_ANY_KIND] = {0}, name[] = "kinc0";
    for (size_t at = 0; at <= size && name[4] < '5'; name[4]++) {
        const uint8_t *border = memmem(data + at, size - at, BORDER, strlen(BORDER));
        size_t length = border ? (size_t)(border - data) - at : size - at;
        const char *path = kc_fuzz_file(name, data + at, length);
        kc_error error;
        kc_kinc_file file;
        if (kc_kinc_file_open(&file, path, KC_KINC_ANY_KIND, &error) == KC_OK) {
            walk(&file);
            paths[file.shape.kind] = kept[file.shape.kind];
            snprintf(kept[file.shape.kind], PATH_MAX, "%s", path);
        }
        kc_kinc_file_close(&file);
        at += length + strlen(BORDER);
    }
    if (paths[KC_KINC_CCM] || paths[KC_KINC_CMX])
        join(paths);
}
