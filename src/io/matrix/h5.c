#include "io/matrix/h5.h"

#include <limits.h>
#include <lzf.h>
#include <sys/stat.h>

enum { MAX_LISTED = KC_MAX_ANNOTATIONS + 1 };

static bool is_stored_here(hid_t dataset)
{
    KC_H5_ID creation = H5Dget_create_plist(dataset);
    return H5Pget_external_count(creation) == 0 && H5Pget_layout(creation) != H5D_VIRTUAL;
}

hid_t kc_h5_open(hid_t parent, const char *path)
{
    hid_t object = H5Oopen(parent, ".", H5P_DEFAULT);
    while (object > 0 && *path) {
        KC_H5_ID group = object;
        char name[KC_MAX_NAME_BYTES];
        size_t length = strcspn(path, "/");
        H5L_info_t link;
        snprintf(name, sizeof name, "%.*s", (int)KC_MIN(length, sizeof name - 1), path);
        path += length + (path[length] == '/');
        bool is_hard =
            H5Lget_info(group, name, &link, H5P_DEFAULT) >= 0 && link.type == H5L_TYPE_HARD;
        object = is_hard ? H5Oopen(group, name, H5P_DEFAULT) : H5I_INVALID_HID;
    }
    if (object > 0 && H5Iget_type(object) == H5I_DATASET && !is_stored_here(object)) {
        kc_h5_release(&object);
        return H5I_INVALID_HID;
    }
    return object;
}

bool kc_h5_has(hid_t parent, const char *path)
{
    KC_H5_ID object = kc_h5_open(parent, path);
    return object > 0;
}

bool kc_h5_is_group(hid_t object)
{
    return object > 0 && H5Iget_type(object) == H5I_GROUP;
}

bool kc_h5_shape(hid_t dataset, int rank, int64_t *shape)
{
    hsize_t extent[H5S_MAX_RANK];
    KC_H5_ID space = H5Dget_space(dataset);
    if (H5Sget_simple_extent_dims(space, extent, NULL) != rank)
        return false;
    for (int i = 0; i < rank; i++)
        shape[i] = (int64_t)KC_MIN(extent[i], (hsize_t)1 << 60);
    return true;
}

typedef struct {
    kc_names *names;
    kc_error *error;
    kc_status status;
} link_listing;

static herr_t list_link(hid_t group, const char *name, const H5L_info_t *link, void *context)
{
    (void)group, (void)link;
    link_listing *listing = context;
    listing->status = kc_names_add(listing->names, name, strlen(name), listing->error);
    return listing->status != KC_OK || listing->names->count > MAX_LISTED;
}

kc_status kc_h5_list(hid_t object, kc_names *names, kc_error *error)
{
    link_listing listing = {names, error, KC_OK};
    if (kc_h5_is_group(object)) {
        if (H5Literate(object, H5_INDEX_NAME, H5_ITER_INC, NULL, list_link, &listing) < 0)
            return kc_h5_fail(object, "a group", error);
        return listing.status;
    }
    KC_H5_ID type = H5Dget_type(object);
    int members = H5Tget_class(type) == H5T_COMPOUND ? H5Tget_nmembers(type) : 0;
    for (int i = 0; i < members && listing.status == KC_OK; i++) {
        char *name = H5Tget_member_name(type, (unsigned)i);
        if (name)
            list_link(object, name, NULL, &listing);
        H5free_memory(name);
    }
    return listing.status;
}

kc_status kc_h5_fail(hid_t object, const char *what, kc_error *error)
{
    char path[256] = "";
    H5Iget_name(object, path, sizeof path);
    KC_H5_ID creation = H5Dget_create_plist(object);
    for (int i = 0; i < H5Pget_nfilters(creation); i++) {
        char name[64] = "";
        H5Z_filter_t filter =
            H5Pget_filter2(creation, (unsigned)i, NULL, NULL, NULL, sizeof name, name, NULL);
        if (H5Zfilter_avail(filter) <= 0)
            return kc_fail(
                error,
                "%s is compressed with the HDF5 plug-in %d (%s), which is not installed; "
                "save the file again with gzip or no compression",
                path, filter, name);
    }
    return kc_fail(error,
                   "cannot read %s%s%s: it is absent, damaged or of an unknown kind; save or "
                   "copy the file again",
                   what, *path ? " at " : "", path);
}

bool kc_h5_read_range(hid_t dataset, hid_t type, int64_t first, int64_t count, void *items)
{
    hsize_t start = (hsize_t)first, length = (hsize_t)count;
    int64_t total;
    KC_H5_ID stored = H5Dget_space(dataset);
    KC_H5_ID memory = H5Screate_simple(1, &length, NULL);
    return kc_h5_shape(dataset, 1, &total) && first + count <= total &&
           H5Sselect_hyperslab(stored, H5S_SELECT_SET, &start, NULL, &length, NULL) >= 0 &&
           H5Dread(dataset, type, memory, stored, H5P_DEFAULT, items) >= 0;
}

kc_status kc_h5_check_layer(kc_reading *reading, const char *asked, hid_t layers, bool has_raw,
                            kc_error *error)
{
    kc_names names = {0};
    kc_name_list others = {0};
    bool found = false;
    kc_status status = kc_h5_is_group(layers) ? kc_h5_list(layers, &names, error) : KC_OK;
    if (status == KC_OK && has_raw)
        status = kc_names_add(&names, "raw", 3, error);
    for (int32_t i = 0; i < names.count; i++) {
        found |= asked && strcmp(asked, kc_names_get(&names, i)) == 0;
        kc_name_list_add(&others, kc_clean_span(&names, i));
    }
    kc_names_free(&names);
    if (status == KC_OK && asked && !found)
        return kc_fail_usage(error, "--layer: there is no layer '%s'; the file has %s", asked,
                             others.count ? kc_name_list_text(&others) : "none");
    if (asked)
        kc_reading_note(reading, "the layer %s", asked);
    else if (others.count)
        kc_reading_note(reading, "left out the layers %s (--layer)", kc_name_list_text(&others));
    return status;
}

bool kc_hdf5_detect(kc_span start)
{
    return kc_span_starts(start, "\x89HDF\r\n\x1a\n");
}

/* HDF5 seeks, so what is packed or piped is held in memory. */
static kc_status open_file(const kc_reading *reading, kc_stream *stream, hid_t *file,
                           kc_error *error)
{
    struct stat status;
    KC_H5_ID access = H5Pcreate(H5P_FILE_ACCESS);
    if (!kc_stream_packing(stream) && strcmp(reading->path, "-") != 0 &&
        stat(reading->path, &status) == 0 && S_ISREG(status.st_mode)) {
        *file = H5Fopen(reading->path, H5F_ACC_RDONLY, access);
    } else {
        kc_span image;
        KC_CHECK(kc_stream_peek_all(stream, &image, error));
        if (H5Pset_fapl_core(access, 1 << 20, false) >= 0 &&
            H5Pset_file_image(access, (void *)image.data, image.length) >= 0)
            *file = H5Fopen("/dev/null/image", H5F_ACC_RDONLY, access); /* names no file */
    }
    return *file > 0 ? KC_OK
                     : kc_fail(error, "this HDF5 file is damaged or cut short; copy it again");
}

/* h5py can compress datasets with LZF, for which HDF5 itself has no filter. */
static size_t unpack_lzf(unsigned flags, size_t setting_count, const unsigned settings[],
                         size_t length, size_t *capacity, void **buffer)
{
    enum { CHUNK_BYTES_SETTING = 2, MAX_RATIO = 88 };
    size_t stated = setting_count > CHUNK_BYTES_SETTING ? settings[CHUNK_BYTES_SETTING] : 0;
    size_t most = KC_MIN(length * MAX_RATIO, UINT_MAX);
    /* The stated size can be too small, as for strings, which are larger on disk than in memory. */
    for (size_t room = stated ? stated : most; flags & H5Z_FLAG_REVERSE; room *= 2) {
        room = KC_MIN(room, most);
        void *out = H5allocate_memory(room, false);
        size_t written = out ? lzf_decompress(*buffer, (unsigned)length, out, (unsigned)room) : 0;
        H5free_memory(written ? *buffer : out);
        if (written) {
            *buffer = out;
            *capacity = room;
        }
        if (written || room == most)
            return written;
    }
    return 0;
}

kc_status kc_hdf5_read(kc_reading *reading, kc_stream *stream, kc_error *error)
{
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    H5Zregister(&(H5Z_class2_t){H5Z_CLASS_T_VERS, .id = 32000, .decoder_present = 1, .name = "lzf",
                                .filter = unpack_lzf});
    KC_H5_ID file = H5I_INVALID_HID;
    KC_CHECK(open_file(reading, stream, &file, error));
    reading->may_stream = reading->options->streams;
    if (kc_h5_has(file, "obs") && kc_h5_has(file, "var"))
        return kc_anndata_read(reading, file, error);
    if (kc_h5_has(file, "matrix/barcodes"))
        return kc_tenx_read(reading, file, error);
    if (kc_h5_has(file, "matrix") && kc_h5_has(file, "row_attrs"))
        return kc_loom_read(reading, file, error);
    if (kc_h5_has(file, "edges/source"))
        return kc_fail(error, "this is a network, not an expression matrix");
    return kc_fail(error, "this HDF5 file is not AnnData, loom or a 10x matrix; save it as one");
}
