/* Dense and sparse values in an HDF5 file, read a block at a time and rounded once to float32. */
#include "io/matrix/h5.h"

#include <inttypes.h>
#include <math.h>

enum { BLOCK_CELLS = 1 << 20, LEAST_TILE_ROWS = 64 };

/* As in SciPy, a sparse matrix's entries for one cell add up. */
static kc_status store(kc_reading *reading, bool by_sample, int64_t major, int64_t minor,
                       double value, kc_error *error)
{
    kc_matrix *matrix = &reading->dataset->matrix;
    int32_t gene = kc_reading_gene_of(reading, by_sample ? minor : major);
    int32_t sample = (int32_t)(by_sample ? major : minor);
    if (gene < 0)
        return KC_OK;
    float *cell = matrix->values ? &kc_matrix_row(matrix, gene)[sample] : NULL;
    value = cell && *cell != 0 ? *cell + value : value;
    float rounded = isfinite((float)value) ? (float)value : NAN;
    if (isnan(rounded) && isfinite(value))
        return kc_fail(error,
                       "gene '%.*s', sample '%.*s': %g is too large: values are stored as float32, "
                       "up to 3.4e38; rescale them",
                       KC_SHOW(kc_clean_span(&matrix->genes, gene)),
                       KC_SHOW(kc_clean_span(&matrix->samples, sample)), value);
    if (!cell)
        return kc_reading_add(reading, gene, sample, rounded, error);
    *cell = rounded;
    return KC_OK;
}

/* Whole chunks, so that none is unpacked twice. */
static void choose_tile(hid_t dataset, const int64_t *shape, hsize_t *tile)
{
    hsize_t chunk[2] = {1, 1};
    KC_H5_ID creation = H5Dget_create_plist(dataset);
    if (H5Pget_layout(creation) == H5D_CHUNKED)
        H5Pget_chunk(creation, 2, chunk);
    for (int i = 0; i < 2; i++)
        chunk[i] = KC_MAX(chunk[i], 1);
    tile[0] = KC_MIN(KC_ROUND_UP(LEAST_TILE_ROWS, chunk[0]), (hsize_t)KC_MAX(shape[0], 1));
    tile[1] = KC_MIN(KC_ROUND_UP(BLOCK_CELLS / tile[0] + 1, chunk[1]), (hsize_t)shape[1]);
}

static bool read_slab(hid_t dataset, const hsize_t *start, const hsize_t *count, double *block)
{
    KC_H5_ID stored = H5Dget_space(dataset);
    KC_H5_ID memory = H5Screate_simple(2, count, NULL);
    return H5Sselect_hyperslab(stored, H5S_SELECT_SET, start, NULL, count, NULL) >= 0 &&
           H5Dread(dataset, H5T_NATIVE_DOUBLE, memory, stored, H5P_DEFAULT, block) >= 0;
}

static kc_status read_tile(hid_t dataset, bool by_sample, const hsize_t *start,
                           const hsize_t *count, double *block, kc_reading *reading,
                           kc_error *error)
{
    bool skips_zeros = reading->dataset->sparse;
    if (!read_slab(dataset, start, count, block))
        return kc_h5_fail(dataset, "the values", error);
    for (hsize_t column = 0; column < count[1]; column++)
        for (hsize_t row = 0; row < count[0]; row++)
            if (!skips_zeros || block[row * count[1] + column] != 0)
                KC_CHECK(store(reading, by_sample, (int64_t)(start[0] + row),
                               (int64_t)(start[1] + column), block[row * count[1] + column],
                               error));
    return KC_OK;
}

/* Sets `*count` to how many there are; 0 if they cannot be read. */
static void read_first(hid_t values, double *block, int64_t *count)
{
    int64_t shape[2];
    KC_H5_ID data = kc_h5_is_group(values) ? kc_h5_open(values, "data") : H5I_INVALID_HID;
    *count = 0;
    if (kc_h5_shape(data, 1, shape)) {
        if (kc_h5_read_range(data, H5T_NATIVE_DOUBLE, 0, KC_MIN(*shape, BLOCK_CELLS), block))
            *count = KC_MIN(*shape, BLOCK_CELLS);
    } else if (kc_h5_shape(values, 2, shape) && shape[1] > 0) {
        int64_t columns = KC_MIN(shape[1], BLOCK_CELLS / LEAST_TILE_ROWS);
        hsize_t size[] = {(hsize_t)KC_MIN(shape[0], BLOCK_CELLS / columns), (hsize_t)columns};
        if (read_slab(values, (hsize_t[]){0, 0}, size, block))
            *count = (int64_t)(size[0] * size[1]);
    }
}

kc_status kc_h5_probe(hid_t values, kc_h5_first_values *found, kc_error *error)
{
    double *block;
    *found = (kc_h5_first_values){0};
    KC_CHECK(KC_ALLOCATE(block, BLOCK_CELLS, error));
    read_first(values, block, &found->count);
    for (int64_t i = 0; i < found->count; i++) {
        found->zeros += block[i] == 0;
        found->whole += block[i] > 0 && block[i] == rint(block[i]);
        found->least = fmin(found->least, block[i]);
        found->most = fmax(found->most, block[i]);
    }
    free(block);
    return KC_OK;
}

kc_status kc_h5_read_dense(hid_t dataset, bool by_sample, kc_reading *reading, kc_error *error)
{
    kc_matrix *matrix = &reading->dataset->matrix;
    int32_t features = kc_reading_features(reading);
    kc_status status = KC_OK;
    int64_t shape[2];
    hsize_t tile[2], start[2];
    double *block;
    if (!kc_h5_shape(dataset, 2, shape))
        return kc_h5_fail(dataset, "the values", error);
    if (shape[by_sample] != features || shape[!by_sample] != matrix->samples.count)
        return kc_fail(error,
                       "it has values for %" PRId64 " genes and %" PRId64 " samples, but names for "
                       "%d and %d; save the file again",
                       shape[by_sample], shape[!by_sample], features, matrix->samples.count);
    choose_tile(dataset, shape, tile);
    kc_h5_first_values first = {0};
    if (reading->may_stream)
        KC_CHECK(kc_h5_probe(dataset, &first, error));
    KC_CHECK(kc_reading_start_values(reading, 2 * first.zeros > first.count, false, error));
    KC_CHECK(KC_ALLOCATE(block, tile[0] * tile[1], error));
    for (start[0] = 0; start[0] < (hsize_t)shape[0]; start[0] += tile[0])
        for (start[1] = 0; start[1] < (hsize_t)shape[1]; start[1] += tile[1]) {
            hsize_t count[] = {KC_MIN(tile[0], shape[0] - start[0]),
                               KC_MIN(tile[1], shape[1] - start[1])};
            KC_TRY(read_tile(dataset, by_sample, start, count, block, reading, error));
        }
cleanup:
    free(block);
    return status;
}

static bool rises_to(const int64_t *starts, int64_t count, int64_t total)
{
    for (int64_t i = 0; i < count; i++)
        if (starts[i] > starts[i + 1])
            return false;
    return starts[0] == 0 && starts[count] <= total;
}

kc_status kc_h5_read_sparse(hid_t group, bool by_sample, kc_reading *reading, kc_error *error)
{
    kc_matrix *matrix = &reading->dataset->matrix;
    int32_t features = kc_reading_features(reading);
    kc_status status;
    KC_H5_ID data = kc_h5_open(group, "data");
    KC_H5_ID indices = kc_h5_open(group, "indices");
    KC_H5_ID pointers = kc_h5_open(group, "indptr");
    int64_t majors = by_sample ? matrix->samples.count : features;
    int64_t minors = by_sample ? features : matrix->samples.count;
    int64_t *starts = NULL, *positions = NULL, total, pointer_count;
    double *values = NULL;
    KC_TRY(KC_ALLOCATE(starts, majors + 1, error));
    if (!kc_h5_shape(data, 1, &total) || !kc_h5_shape(pointers, 1, &pointer_count) ||
        pointer_count != majors + 1 ||
        !kc_h5_read_range(pointers, H5T_NATIVE_INT64, 0, majors + 1, starts) ||
        !rises_to(starts, majors, total))
        KC_TRY(kc_h5_fail(pointers, "the sparse values", error));
    total = starts[majors];
    KC_TRY(kc_reading_start_values(reading, true, false, error));
    KC_TRY(KC_ALLOCATE(positions, KC_MIN(total, BLOCK_CELLS), error));
    KC_TRY(KC_ALLOCATE(values, KC_MIN(total, BLOCK_CELLS), error));
    for (int64_t entry = 0, major = 0; entry < total; entry++) {
        int64_t at = entry % BLOCK_CELLS, count = KC_MIN(BLOCK_CELLS, total - entry);
        if (at == 0 && (!kc_h5_read_range(indices, H5T_NATIVE_INT64, entry, count, positions) ||
                        !kc_h5_read_range(data, H5T_NATIVE_DOUBLE, entry, count, values)))
            KC_TRY(kc_h5_fail(data, "the sparse values", error));
        while (entry >= starts[major + 1])
            major++;
        int64_t minor = positions[at];
        if (minor < 0 || minor >= minors)
            KC_TRY(kc_h5_fail(indices, "the sparse values", error));
        KC_TRY(store(reading, by_sample, major, minor, values[at], error));
    }
cleanup:
    free(starts);
    free(positions);
    free(values);
    return status;
}
