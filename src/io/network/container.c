#include "io/network/container.h"

#include <errno.h>
#include <hdf5.h>
#include <pthread.h>
#include <string.h>

/* Not every build of HDF5 has a lock of its own. */
static pthread_mutex_t library_lock = PTHREAD_MUTEX_INITIALIZER;

/* Both must precede the process's first use of HDF5. After a failed write, its exit handler
 * crashes. Its locks fail on some shared disks, and files that appear by renaming need none. */
__attribute__((constructor)) static void configure_library(void)
{
    H5dont_atexit();
    setenv("HDF5_USE_FILE_LOCKING", "FALSE", 1);
}

static void enter(void)
{
    pthread_mutex_lock(&library_lock);
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL); /* a setting of each thread */
    errno = 0;
}

static bool leave(bool succeeded)
{
    pthread_mutex_unlock(&library_lock);
    return succeeded;
}

static bool release(hid_t identifier)
{
    return identifier <= 0 || H5Idec_ref(identifier) >= 0;
}

static hid_t untimed_properties(hid_t class)
{
    hid_t properties = H5Pcreate(class);
    if (H5Pset_obj_track_times(properties, false) >= 0)
        return properties;
    release(properties);
    return H5I_INVALID_HID;
}

bool kc_container_create(kc_container *file, const char *path, bool mixtures)
{
    static const char *const groups[] = {"/options", "/edges", "/index", "/extra", "/labels"};
    enter();
    hid_t creation = untimed_properties(H5P_FILE_CREATE), access = H5Pcreate(H5P_FILE_ACCESS);
    hid_t group_creation = untimed_properties(H5P_GROUP_CREATE);
    /* From this version on, all of HDF5's own structures have checksums. */
    bool ok = H5Pset_libver_bounds(access, H5F_LIBVER_V110, H5F_LIBVER_V110) >= 0 &&
              (*file = H5Fcreate(path, H5F_ACC_TRUNC, creation, access)) > 0;
    for (size_t i = 0; ok && i < KC_COUNT_OF(groups) - !mixtures; i++) {
        hid_t group = H5Gcreate2(*file, groups[i], H5P_DEFAULT, group_creation, H5P_DEFAULT);
        ok = group > 0 && release(group);
    }
    release(creation);
    release(access);
    release(group_creation);
    return leave(ok);
}

bool kc_container_open(kc_container *file, const char *path)
{
    enter();
    *file = H5Fopen(path, H5F_ACC_RDONLY, H5P_DEFAULT);
    return leave(*file > 0);
}

bool kc_container_close(kc_container *file, kc_column *columns, int count)
{
    enter();
    bool ok = true;
    for (int id = 0; columns && id < count; id++) {
        ok &= release(columns[id].dataset);
        columns[id].dataset = 0;
    }
    ok &= *file <= 0 || H5Fclose(*file) >= 0;
    *file = 0;
    return leave(ok);
}

bool kc_container_is_hdf5(const char *path)
{
    enter();
    return leave(H5Fis_hdf5(path) > 0);
}

static hid_t new_type(kc_item_kind kind, size_t bytes)
{
    if (kind == KC_ITEM_REAL)
        return H5Tcopy(bytes == 4 ? H5T_IEEE_F32LE : H5T_IEEE_F64LE);
    if (kind == KC_ITEM_BITS)
        return H5Tcopy(H5T_STD_U8LE);
    hid_t type = H5Tcopy(kind == KC_ITEM_TEXT ? H5T_C_S1
                         : bytes == 1         ? H5T_STD_I8LE
                         : bytes == 2         ? H5T_STD_I16LE
                         : bytes == 4         ? H5T_STD_I32LE
                                              : H5T_STD_I64LE);
    if (kind != KC_ITEM_TEXT ||
        (H5Tset_size(type, bytes) >= 0 && H5Tset_strpad(type, H5T_STR_NULLPAD) >= 0 &&
         H5Tset_cset(type, H5T_CSET_UTF8) >= 0))
        return type;
    release(type);
    return H5I_INVALID_HID;
}

static void *value_of(const kc_attribute *value)
{
    return value->kind == KC_ITEM_TEXT   ? (void *)value->text
           : value->kind == KC_ITEM_REAL ? (void *)&value->real
                                         : (void *)&value->integer;
}

bool kc_container_has_attribute(kc_container file, const char *group, const char *name)
{
    enter();
    return leave(H5Aexists_by_name(file, group, name, H5P_DEFAULT) != 0); /* or cannot tell */
}

bool kc_container_write_attribute(kc_container file, const kc_attribute *value)
{
    enter();
    hid_t type = new_type(value->kind, value->kind == KC_ITEM_TEXT ? strlen(value->text) : 8);
    hid_t space = H5Screate(H5S_SCALAR);
    hid_t attribute = H5Acreate_by_name(file, value->group, value->name, type, space, H5P_DEFAULT,
                                        H5P_DEFAULT, H5P_DEFAULT);
    bool ok = H5Awrite(attribute, type, value_of(value)) >= 0;
    ok &= release(attribute);
    release(space);
    release(type);
    return leave(ok);
}

bool kc_container_read_attribute(kc_container file, kc_attribute *value)
{
    enter();
    hid_t attribute = H5Aopen_by_name(file, value->group, value->name, H5P_DEFAULT, H5P_DEFAULT);
    hid_t stored = H5Aget_type(attribute), space = H5Aget_space(attribute);
    size_t bytes = value->kind == KC_ITEM_TEXT ? H5Tget_size(stored) : 8;
    hid_t type = new_type(value->kind, bytes);
    memset(value->text, 0, sizeof value->text);
    bool ok = bytes < sizeof value->text && H5Tequal(stored, type) > 0 &&
              H5Sget_simple_extent_type(space) == H5S_SCALAR &&
              H5Aread(attribute, type, value_of(value)) >= 0;
    release(type);
    release(space);
    release(stored);
    release(attribute);
    return leave(ok);
}

static int rank_of(const kc_column *column)
{
    return column->width ? 2 : 1;
}

bool kc_container_create_column(kc_container file, kc_column *column)
{
    hsize_t empty[] = {0, column->width}, most[] = {H5S_UNLIMITED, column->width};
    hsize_t chunk[] = {(hsize_t)column->chunk_rows, column->width};
    enter();
    hid_t type = new_type(column->kind, column->item_bytes);
    hid_t space = H5Screate_simple(rank_of(column), empty, most);
    hid_t creation = untimed_properties(H5P_DATASET_CREATE);
    bool ok = H5Pset_chunk(creation, rank_of(column), chunk) >= 0 &&
              (column->chunk.shuffle == 1 || H5Pset_shuffle(creation) >= 0) &&
              H5Pset_deflate(creation, 1) >= 0 && H5Pset_fletcher32(creation) >= 0 &&
              (column->dataset = H5Dcreate2(file, column->path, type, space, H5P_DEFAULT, creation,
                                            H5P_DEFAULT)) > 0;
    release(creation);
    release(space);
    release(type);
    return leave(ok);
}

static bool has_our_storage(const kc_column *column)
{
    static const H5Z_filter_t all[] = {H5Z_FILTER_SHUFFLE, H5Z_FILTER_DEFLATE,
                                       H5Z_FILTER_FLETCHER32};
    int skipped = column->chunk.shuffle == 1, filters = (int)KC_COUNT_OF(all) - skipped;
    hsize_t chunk[2] = {0, 0};
    hid_t creation = H5Dget_create_plist(column->dataset);
    bool ok = H5Pget_chunk(creation, 2, chunk) == rank_of(column) &&
              chunk[0] == (hsize_t)column->chunk_rows && chunk[1] == column->width &&
              H5Pget_nfilters(creation) == filters;
    for (int i = 0; ok && i < filters; i++)
        ok = H5Pget_filter2(creation, (unsigned)i, NULL, NULL, NULL, 0, NULL, NULL) ==
             all[skipped + i];
    release(creation);
    return ok;
}

bool kc_container_open_column(kc_container file, int id, bool mixtures, int32_t samples,
                              kc_column *column)
{
    *column = kc_format_column(id, mixtures, samples, 1);
    if (!column->present)
        return true;
    enter();
    /* Any other kind of link could lead into another file. */
    H5L_info_t link;
    if (H5Lget_info(file, column->path, &link, H5P_DEFAULT) < 0 || link.type != H5L_TYPE_HARD)
        return leave(false);
    hid_t dataset = H5Dopen2(file, column->path, H5P_DEFAULT);
    hid_t stored = H5Dget_type(dataset), space = H5Dget_space(dataset);
    *column = kc_format_column(id, mixtures, samples, H5Tget_size(stored));
    column->dataset = dataset;
    hid_t type = new_type(column->kind, column->item_bytes);
    hsize_t extent[2] = {0, 0};
    bool ok = column->row_bytes <= KC_CHUNK_BYTES && H5Tequal(stored, type) > 0 &&
              H5Sget_simple_extent_ndims(space) == rank_of(column) &&
              H5Sget_simple_extent_dims(space, extent, NULL) >= 0 && extent[0] < INT64_MAX / 16 &&
              extent[1] == column->width && has_our_storage(column);
    column->rows = (int64_t)extent[0];
    release(type);
    release(space);
    release(stored);
    return leave(ok);
}

bool kc_container_append_chunk(kc_column *column, int64_t rows, const uint8_t *packed,
                               size_t packed_bytes)
{
    hsize_t start[] = {(hsize_t)column->rows, 0};
    hsize_t extent[] = {(hsize_t)(column->rows += rows), column->width};
    enter();
    return leave(H5Dset_extent(column->dataset, extent) >= 0 &&
                 H5Dwrite_chunk(column->dataset, H5P_DEFAULT, 0, start, packed_bytes, packed) >= 0);
}

bool kc_container_read_chunk(const kc_column *column, int64_t chunk, uint8_t *packed,
                             size_t *packed_bytes)
{
    hsize_t start[] = {(hsize_t)(chunk * column->chunk_rows), 0}, bytes = 0;
    uint32_t skipped_filters = 0;
    enter();
    bool ok = H5Dget_chunk_storage_size(column->dataset, start, &bytes) >= 0 && bytes > 0 &&
              bytes <= KC_CHUNK_PACKED_BYTES;
    *packed_bytes = bytes;
#if H5_VERS_MAJOR >= 2
    ok = ok && H5Dread_chunk2(column->dataset, H5P_DEFAULT, start, &skipped_filters, packed,
                              packed_bytes) >= 0;
#else
    ok = ok && H5Dread_chunk(column->dataset, H5P_DEFAULT, start, &skipped_filters, packed) >= 0;
#endif
    return leave(ok && skipped_filters == 0);
}
