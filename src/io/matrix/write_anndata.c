#include "io/matrix/write.h"

#include "io/matrix/h5.h"

#include <errno.h>
#include <math.h>

enum { CHUNK_CELLS = 1 << 18, BLOCK_CHUNKS = 16 };

static hsize_t chunk_rows(hsize_t rows, hsize_t columns)
{
    return KC_MIN(rows, CHUNK_CELLS / columns + 1);
}

/* With times in it, one matrix would not give one file. */
static hid_t untimed(hid_t class)
{
    hid_t properties = H5Pcreate(class);
    H5Pset_obj_track_times(properties, false);
    return properties;
}

static hid_t string_type(void)
{
    hid_t type = H5Tcopy(H5T_C_S1);
    H5Tset_size(type, H5T_VARIABLE);
    H5Tset_cset(type, H5T_CSET_UTF8);
    return type;
}

/* A negative count makes it a scalar. */
static bool put_attribute(hid_t object, const char *name, hid_t type, int64_t count,
                          const void *data)
{
    hsize_t length = (hsize_t)count;
    KC_H5_ID space = count < 0 ? H5Screate(H5S_SCALAR) : H5Screate_simple(1, &length, NULL);
    KC_H5_ID attribute = H5Acreate2(object, name, type, space, H5P_DEFAULT, H5P_DEFAULT);
    return attribute > 0 && (count == 0 || H5Awrite(attribute, type, data) >= 0);
}

static bool put_text(hid_t object, const char *name, const char *text)
{
    KC_H5_ID type = string_type();
    return put_attribute(object, name, type, -1, &text);
}

static bool put_encoding(hid_t object, const char *encoding, const char *version)
{
    return put_text(object, "encoding-type", encoding) &&
           put_text(object, "encoding-version", version);
}

static hid_t new_group(hid_t parent, const char *name)
{
    KC_H5_ID creation = untimed(H5P_GROUP_CREATE);
    return H5Gcreate2(parent, name, H5P_DEFAULT, creation, H5P_DEFAULT);
}

/* With a checksum for each chunk. */
static hid_t new_array(hid_t parent, const char *name, hid_t type, int rank, const hsize_t *shape)
{
    KC_H5_ID creation = untimed(H5P_DATASET_CREATE);
    KC_H5_ID space = H5Screate_simple(rank, shape, NULL);
    const hsize_t chunk[] = {chunk_rows(shape[0], rank > 1 ? shape[1] : 1),
                             rank > 1 ? shape[1] : 1};
    if (shape[0] && (H5Pset_chunk(creation, rank, chunk) < 0 || H5Pset_fletcher32(creation) < 0))
        return H5I_INVALID_HID;
    return H5Dcreate2(parent, name, type, space, H5P_DEFAULT, creation, H5P_DEFAULT);
}

static bool put_list(hid_t parent, const char *name, hid_t type, int32_t count, const void *items)
{
    hsize_t length = (hsize_t)count;
    KC_H5_ID dataset = new_array(parent, name, type, 1, &length);
    return put_encoding(dataset, H5Tget_class(type) == H5T_STRING ? "string-array" : "array",
                        "0.2.0") &&
           (count == 0 || H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, items) >= 0);
}

/* Padded to one length, since HDF5 has no checksum for strings of varying length. */
static bool put_names(hid_t parent, const char *name, const kc_names *names)
{
    KC_H5_ID type = H5Tcopy(H5T_C_S1);
    size_t width = 1;
    for (int32_t i = 0; i < names->count; i++)
        width = KC_MAX(width, kc_clean_span(names, i).length);
    char *texts = calloc((size_t)names->count + 1, width);
    for (int32_t i = 0; texts && i < names->count; i++)
        memcpy(texts + (size_t)i * width, kc_names_get(names, i), kc_clean_span(names, i).length);
    bool written = texts && H5Tset_size(type, width) >= 0 &&
                   H5Tset_cset(type, H5T_CSET_UTF8) >= 0 &&
                   H5Tset_strpad(type, H5T_STR_NULLPAD) >= 0 &&
                   put_list(parent, name, type, names->count, texts);
    free(texts);
    return written;
}

static bool put_column_order(hid_t frame, const kc_names *keys)
{
    KC_H5_ID type = string_type();
    const char **texts = calloc((size_t)keys->count + 1, sizeof *texts);
    for (int32_t i = 0; texts && i < keys->count; i++)
        texts[i] = kc_names_get(keys, i);
    bool written = texts && put_attribute(frame, "column-order", type, keys->count, texts);
    free(texts);
    return written;
}

static bool put_categories(hid_t frame, const char *name, const kc_annotation *column,
                           int32_t samples)
{
    const int8_t no = 0, yes = 1;
    KC_H5_ID flag = H5Tenum_create(H5T_NATIVE_INT8);
    KC_H5_ID group = new_group(frame, name);
    return H5Tenum_insert(flag, "FALSE", &no) >= 0 && H5Tenum_insert(flag, "TRUE", &yes) >= 0 &&
           put_encoding(group, "categorical", "0.2.0") &&
           put_attribute(group, "ordered", flag, -1, &no) &&
           put_names(group, "categories", &column->levels) &&
           put_list(group, "codes", H5T_NATIVE_INT32, samples, column->codes);
}

static bool put_numbers(hid_t frame, const char *name, const kc_annotation *column, int32_t samples)
{
    double *numbers = calloc((size_t)samples, sizeof *numbers);
    for (int32_t i = 0; numbers && i < samples; i++)
        numbers[i] =
            column->codes[i] == KC_ANNOTATION_MISSING ? NAN : column->numbers[column->codes[i]];
    bool written = numbers && put_list(frame, name, H5T_NATIVE_DOUBLE, samples, numbers);
    free(numbers);
    return written;
}

static bool put_frame(hid_t file, const char *name, const kc_names *index, const kc_names *keys,
                      const kc_annotation *columns)
{
    KC_H5_ID frame = new_group(file, name);
    bool written = put_encoding(frame, "dataframe", "0.2.0") &&
                   put_text(frame, "_index", "_index") && put_column_order(frame, keys) &&
                   put_names(frame, "_index", index);
    for (int32_t i = 0; written && i < keys->count; i++)
        written = (columns[i].numbers ? put_numbers : put_categories)(frame, kc_names_get(keys, i),
                                                                      &columns[i], index->count);
    return written;
}

static bool put_values(hid_t file, const kc_matrix *matrix)
{
    hsize_t shape[] = {(hsize_t)matrix->samples.count, (hsize_t)matrix->genes.count};
    hsize_t step = KC_MIN(shape[0], BLOCK_CHUNKS * chunk_rows(shape[0], shape[1]));
    KC_H5_ID dataset = new_array(file, "X", H5T_NATIVE_FLOAT, 2, shape);
    KC_H5_ID stored = H5Dget_space(dataset);
    float *block = calloc(step * shape[1] + 1, sizeof *block);
    bool written = block && put_encoding(dataset, "array", "0.2.0");
    for (hsize_t start[] = {0, 0}; written && start[0] < shape[0]; start[0] += step) {
        hsize_t count[] = {KC_MIN(step, shape[0] - start[0]), shape[1]};
        KC_H5_ID memory = H5Screate_simple(2, count, NULL);
        for (int32_t gene = 0; gene < matrix->genes.count; gene++)
            for (hsize_t i = 0; i < count[0]; i++)
                block[i * shape[1] + (hsize_t)gene] = kc_matrix_row(matrix, gene)[start[0] + i];
        written = H5Sselect_hyperslab(stored, H5S_SELECT_SET, start, NULL, count, NULL) >= 0 &&
                  H5Dwrite(dataset, H5T_NATIVE_FLOAT, memory, stored, H5P_DEFAULT, block) >= 0;
    }
    free(block);
    return written;
}

/* The columns' names as HDF5 can hold them: no slash, and not the index's or a dot. */
static kc_status make_keys(const kc_names *names, kc_names *keys, kc_error *error)
{
    for (int32_t i = 0; i < names->count; i++) {
        kc_span name = kc_clean_span(names, i);
        if (kc_span_equals(name, "_index") || kc_span_equals(name, "."))
            name = kc_span_of("index");
        KC_CHECK(kc_names_add(keys, name.data, name.length, error));
    }
    for (size_t i = 0; i < keys->text.length; i++)
        if (keys->text.data[i] == '/')
            keys->text.data[i] = '_';
    return kc_clean_rename_repeats(keys, error);
}

static bool put_file(const char *path, const kc_dataset *dataset, const kc_names *keys)
{
    const kc_matrix *matrix = &dataset->matrix;
    KC_H5_ID creation = untimed(H5P_FILE_CREATE);
    KC_H5_ID access = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_V18); /* for long attributes */
    hid_t file = H5Fcreate(path, H5F_ACC_TRUNC, creation, access);
    bool written = put_encoding(file, "anndata", "0.1.0") && put_values(file, matrix) &&
                   put_frame(file, "obs", &matrix->samples, keys, dataset->annotations.columns) &&
                   put_frame(file, "var", &matrix->genes, &(kc_names){0}, NULL);
    int cause = errno;
    bool closed = file > 0 && H5Fclose(file) >= 0;
    if (!written)
        errno = cause;
    return written && closed;
}

kc_status kc_dataset_write_anndata(const kc_dataset *dataset, kc_output *output, kc_error *error)
{
    kc_names keys = {0};
    if (!output->temporary)
        return kc_fail_usage(error, "AnnData cannot be written to a pipe or a device; name a file");
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    kc_status status = make_keys(&dataset->annotations.names, &keys, error);
    errno = 0;
    if (status == KC_OK && !put_file(output->temporary, dataset, &keys))
        status = kc_output_fail(output->path, errno ? errno : EIO, error);
    kc_names_free(&keys);
    return status;
}
