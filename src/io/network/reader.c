/* Opens a network, and reads all but its edges. */
#include "io/network/access.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_COLUMNS = KC_COLUMN_EXTRA + KC_NETWORK_MAX_EXTRAS };

static bool is_marked(kc_container container)
{
    kc_attribute format = {"/", "format", KC_ITEM_TEXT, .text = ""};
    return kc_container_read_attribute(container, &format) &&
           strcmp(format.text, KC_NETWORK_FORMAT) == 0;
}

bool kc_network_recognise(const char *path)
{
    struct stat file;
    kc_container container;
    if (stat(path, &file) != 0 || !S_ISREG(file.st_mode) || !kc_container_is_hdf5(path))
        return false;
    bool ours = !kc_container_open(&container, path) || is_marked(container) ||
                kc_container_has_attribute(container, "/", "spec_version");
    kc_container_close(&container, NULL, 0);
    return ours;
}

static kc_status open_container(kc_network_reader *reader, kc_error *error)
{
    kc_network_file *file = reader->file;
    struct stat facts;
    bool is_stdin = strcmp(file->path, "-") == 0;
    if (!is_stdin && (stat(file->path, &facts) != 0 || access(file->path, R_OK) != 0))
        return kc_fail(error, "%s: cannot read: %s; check the path and its permissions", file->path,
                       strerror(errno));
    if (is_stdin || !S_ISREG(facts.st_mode))
        return kc_fail(error, "%s: not a file; a network cannot be read from a pipe or a folder",
                       file->path);
    file->info.file_bytes = facts.st_size;
    if (kc_container_open(&file->container, file->path) && is_marked(file->container))
        return KC_OK;
    if (kc_network_recognise(file->path))
        return kc_access_damaged(reader, "the file", "is cut short, or its header is corrupt",
                                 error);
    return kc_fail(error,
                   "%s: not a kincc network; make one with kincc similarity, or from KINC's files "
                   "with kincc convert",
                   file->path);
}

static kc_status read_attribute(kc_network_reader *reader, kc_attribute *value, kc_error *error)
{
    if (!kc_container_read_attribute(reader->file->container, value))
        return kc_access_damaged(reader, value->name, "is missing or unreadable", error);
    return KC_OK;
}

static kc_status read_description(kc_network_reader *reader, kc_error *error)
{
    kc_network_info *info = &reader->file->info;
    kc_attribute version = {"/", "format_version", KC_ITEM_INTEGER, .integer = 0};
    kc_attribute digest = {"/", "digest", KC_ITEM_TEXT, .text = ""};
    KC_CHECK(read_attribute(reader, &version, error));
    if (version.integer < 1 || version.integer > KC_NETWORK_FORMAT_VERSION)
        return kc_fail(error,
                       "%s: the network has format version %" PRId64 ", and this kincc reads up to "
                       "%d; use a newer kincc",
                       reader->file->path, version.integer, KC_NETWORK_FORMAT_VERSION);
    info->format_version = (int32_t)version.integer;
    KC_CHECK(read_attribute(reader, &digest, error));
    if (strspn(digest.text, "0123456789abcdef") != sizeof info->digest - 1)
        return kc_access_damaged(reader, "the digest", "is malformed", error);
    memcpy(info->digest, digest.text, sizeof info->digest - 1);
    KC_FOR_OPTIONS (group, option, kc_format_description) {
        kc_attribute value = kc_format_get_attribute(info, group, option);
        if (option->is_stored_if_set &&
            !kc_container_has_attribute(reader->file->container, value.group, value.name))
            continue;
        KC_CHECK(read_attribute(reader, &value, error));
        if (!kc_format_set_attribute(kc_options_field(info, group, option), option, &value))
            return kc_access_damaged(reader, value.name, "is out of range", error);
    }
    if (kc_params_check(&info->params, error) != KC_OK ||
        kc_selection_check(info->selection, &info->params, error) != KC_OK)
        return kc_access_damaged(reader, "/options", "contradict each other", error);
    return KC_OK;
}

static kc_status open_column(kc_network_reader *reader, int id, kc_error *error)
{
    kc_network_file *file = reader->file;
    if (kc_container_open_column(file->container, id, kc_network_has_mixtures(&file->info),
                                 file->info.samples.count, &file->columns[id]))
        return KC_OK;
    return kc_access_damaged(reader, file->columns[id].path,
                             "is missing, corrupt, or was rewritten by another program", error);
}

static kc_status expect_rows(kc_network_reader *reader, int id, int64_t least, int64_t most,
                             kc_error *error)
{
    const kc_column *column = &reader->file->columns[id];
    if (column->present && (column->rows < least || column->rows > most))
        return kc_access_damaged(reader, column->path, "has the wrong length", error);
    return KC_OK;
}

static kc_status read_names(kc_network_reader *reader, int id, int64_t least, int64_t most,
                            kc_names *names, kc_error *error)
{
    const kc_column *column = &reader->file->columns[id];
    KC_CHECK(open_column(reader, id, error));
    KC_CHECK(expect_rows(reader, id, least, most, error));
    for (int64_t row = 0; row < column->rows; row++) {
        KC_CHECK(kc_access_load(reader, id, row, error));
        const char *name = kc_access_at(reader, id, row);
        KC_CHECK(kc_names_add(names, name, strnlen(name, column->row_bytes), error));
    }
    return KC_OK;
}

/* A new array of a column that rises from 0, with `total` after it. */
static kc_status read_offsets(kc_network_reader *reader, int id, int64_t total, int64_t **offsets,
                              kc_error *error)
{
    const kc_column *column = &reader->file->columns[id];
    if (column->rows > 0) /* so that a false length is found before memory is taken for it */
        KC_CHECK(kc_access_load(reader, id, column->rows - 1, error));
    KC_CHECK(KC_ALLOCATE(*offsets, column->rows + 1, error));
    KC_CHECK(kc_access_copy(reader, id, 0, column->rows, *offsets, sizeof **offsets, error));
    (*offsets)[column->rows] = total;
    bool sound = (*offsets)[0] == 0;
    for (int64_t i = 0; i < column->rows; i++)
        sound &= (*offsets)[i] <= (*offsets)[i + 1];
    if (!sound || (id != KC_COLUMN_LABEL_OFFSETS && (*offsets)[column->rows - 1] != total))
        return kc_access_damaged(reader, column->path, "is out of order", error);
    return KC_OK;
}

static int64_t expected_rows(const kc_network_file *file, int id)
{
    int64_t edges = file->columns[KC_COLUMN_SOURCE].rows;
    switch (id) {
    case KC_COLUMN_MATRIX:
        return file->info.genes.count;
    case KC_COLUMN_SOURCE_OFFSETS:
    case KC_COLUMN_TARGET_OFFSETS:
        return (int64_t)file->info.genes.count + 1;
    case KC_COLUMN_LABEL_OFFSETS:
        return KC_DIVIDE_UP(edges, KC_BLOCK_ROWS);
    case KC_COLUMN_MEMBERS:
    case KC_COLUMN_OUTLIERS:
        return KC_MIN(edges, file->columns[KC_COLUMN_MEMBERS].rows);
    default:
        return edges;
    }
}

static kc_status read_structure(kc_network_reader *reader, kc_error *error)
{
    kc_network_file *file = reader->file;
    kc_network_info *info = &file->info;
    KC_CHECK(read_names(reader, KC_COLUMN_GENES, 1, INT32_MAX - 1, &info->genes, error));
    KC_CHECK(read_names(reader, KC_COLUMN_SAMPLES, 1, KC_MAX_SAMPLES, &info->samples, error));
    KC_CHECK(read_names(reader, KC_COLUMN_HISTORY, 0, INT32_MAX, &info->history, error));
    KC_CHECK(
        read_names(reader, KC_COLUMN_EXTRA_NAMES, 0, KC_NETWORK_MAX_EXTRAS, &info->extras, error));
    KC_CHECK(kc_names_sort(&info->genes, &file->genes_by_name, error));
    file->column_count = KC_COLUMN_EXTRA + info->extras.count;
    for (int id = KC_TEXT_COLUMNS; id < file->column_count; id++) {
        KC_CHECK(open_column(reader, id, error));
        KC_CHECK(expect_rows(reader, id, expected_rows(file, id), expected_rows(file, id), error));
    }
    info->edges = file->columns[KC_COLUMN_SOURCE].rows;
    KC_CHECK(
        read_offsets(reader, KC_COLUMN_SOURCE_OFFSETS, info->edges, &file->source_offsets, error));
    KC_CHECK(
        read_offsets(reader, KC_COLUMN_TARGET_OFFSETS, info->edges, &file->target_offsets, error));
    return read_offsets(reader, KC_COLUMN_LABEL_OFFSETS, file->columns[KC_COLUMN_MEMBERS].rows,
                        &file->label_offsets, error);
}

static kc_status allocate_buffers(kc_network_reader *reader, int columns, kc_error *error)
{
    KC_CHECK(KC_ALLOCATE(reader->packed, KC_CHUNK_PACKED_BYTES, error));
    return KC_ALLOCATE(reader->caches, columns, error);
}

kc_status kc_network_reader_open(kc_network_reader **opened, const char *path, kc_error *error)
{
    kc_status status;
    kc_network_reader *reader;
    *opened = NULL;
    KC_CHECK(KC_ALLOCATE(reader, 1, error));
    KC_TRY(KC_ALLOCATE(reader->file, 1, error));
    KC_TRY((reader->file->path = kc_memory_printf(error, "%s", path)) ? KC_OK : KC_FAILED);
    KC_TRY(KC_ALLOCATE(reader->file->columns, MAX_COLUMNS, error));
    reader->file->column_count = KC_COLUMN_EXTRA;
    KC_TRY(allocate_buffers(reader, MAX_COLUMNS, error));
    KC_TRY(open_container(reader, error));
    KC_TRY(read_description(reader, error));
    KC_TRY(read_structure(reader, error));
    *opened = reader;
cleanup:
    if (status != KC_OK)
        kc_network_reader_close(reader);
    return status;
}

kc_status kc_network_reader_clone(kc_network_reader **clone, const kc_network_reader *reader,
                                  kc_error *error)
{
    KC_CHECK(KC_ALLOCATE(*clone, 1, error));
    **clone = (kc_network_reader){.file = reader->file, .is_clone = true};
    if (allocate_buffers(*clone, reader->file->column_count, error) == KC_OK)
        return KC_OK;
    kc_network_reader_close(*clone);
    *clone = NULL;
    return KC_FAILED;
}

static void close_file(kc_network_file *file)
{
    kc_container_close(&file->container, file->columns, file->column_count);
    kc_names_free(&file->info.genes);
    kc_names_free(&file->info.samples);
    kc_names_free(&file->info.history);
    kc_names_free(&file->info.extras);
    free(file->path);
    free(file->columns);
    free(file->genes_by_name);
    free(file->source_offsets);
    free(file->target_offsets);
    free(file->label_offsets);
    free(file);
}

void kc_network_reader_close(kc_network_reader *reader)
{
    if (!reader)
        return;
    for (int id = 0; reader->caches && id < reader->file->column_count; id++)
        free(reader->caches[id].data);
    if (reader->file && !reader->is_clone)
        close_file(reader->file);
    kc_chunk_codec_free(&reader->codec);
    free(reader->caches);
    free(reader->packed);
    free(reader);
}

const kc_network_info *kc_network_reader_info(const kc_network_reader *reader)
{
    return &reader->file->info;
}

int32_t kc_network_reader_find_gene(const kc_network_reader *reader, const char *name)
{
    return kc_names_find(&reader->file->info.genes, reader->file->genes_by_name, name);
}

int64_t kc_network_reader_degree(const kc_network_reader *reader, int32_t gene)
{
    const kc_network_file *file = reader->file;
    return file->source_offsets[gene + 1] - file->source_offsets[gene] +
           (file->target_offsets[gene + 1] - file->target_offsets[gene]);
}

static kc_status read_values(kc_network_reader *reader, int64_t begin, int64_t end, float *values,
                             kc_error *error)
{
    const kc_column *column = &reader->file->columns[KC_COLUMN_MATRIX];
    KC_CHECK(
        kc_access_copy(reader, KC_COLUMN_MATRIX, begin, end, values, column->row_bytes, error));
    bool has_infinity = false;
    for (size_t i = 0; i < (size_t)(end - begin) * column->width; i++)
        has_infinity |= fabsf(values[i]) == INFINITY;
    return has_infinity ? kc_access_damaged(reader, column->path, "has an infinite value", error)
                        : KC_OK;
}

static kc_status read_matrix_chunk(void *matrix, kc_network_reader *reader, int64_t chunk,
                                   int thread, kc_error *error)
{
    const kc_column *column = &reader->file->columns[KC_COLUMN_MATRIX];
    int64_t begin = chunk * column->chunk_rows;
    (void)thread;
    return read_values(reader, begin, KC_MIN(begin + column->chunk_rows, column->rows),
                       kc_matrix_row(matrix, (int32_t)begin), error);
}

static kc_status start_matrix(const kc_network_info *info, int32_t genes, kc_matrix *matrix,
                              kc_error *error)
{
    *matrix = (kc_matrix){0};
    KC_CHECK(kc_names_copy(&matrix->samples, &info->samples, error));
    return KC_ALLOCATE(matrix->values, (size_t)genes * (size_t)info->samples.count, error);
}

kc_status kc_network_reader_matrix(kc_network_reader *reader, int threads, kc_matrix *matrix,
                                   kc_error *error)
{
    kc_status status;
    const kc_network_file *file = reader->file;
    KC_TRY(start_matrix(&file->info, file->info.genes.count, matrix, error));
    KC_TRY(kc_names_copy(&matrix->genes, &file->info.genes, error));
    KC_TRY(kc_network_reader_parallel(reader, threads,
                                      kc_format_chunks(&file->columns[KC_COLUMN_MATRIX]),
                                      read_matrix_chunk, matrix, error));
cleanup:
    if (status != KC_OK)
        kc_matrix_free(matrix);
    return status;
}

kc_status kc_network_reader_submatrix(kc_network_reader *reader, const int32_t *genes,
                                      int32_t count, kc_matrix *subset, kc_error *error)
{
    kc_status status;
    KC_TRY(start_matrix(&reader->file->info, count, subset, error));
    for (int32_t i = 0; i < count; i++) {
        const char *name = kc_names_get(&reader->file->info.genes, genes[i]);
        KC_TRY(kc_names_add(&subset->genes, name, strlen(name), error));
        KC_TRY(read_values(reader, genes[i], genes[i] + 1, kc_matrix_row(subset, i), error));
    }
cleanup:
    if (status != KC_OK)
        kc_matrix_free(subset);
    return status;
}
