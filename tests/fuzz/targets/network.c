/* A network file. All of it has checksums, so most inputs are edits instead, which HDF5 makes to a
 * sound file in $KINCC_FUZZ_SEEDS: a byte that chooses the file, then six bytes for each edit. */
#include "../fuzz.h"

#include "io/matrix/h5.h"
#include "io/network/reader.h"

#include <limits.h>

enum { MAX_EDITS = 6, MAX_EDITED_BYTES = 1 << 20 };

typedef struct {
    uint8_t object, kind, position[2], value[2];
} file_edit;

static void change(const file_edit *edit, uint8_t *items, size_t count, size_t size)
{
    uint8_t *item = items + (size_t)(edit->position[0] | edit->position[1] << 8) % count * size;
    if (edit->kind % 4 == 0)
        memset(item, edit->value[0], size);
    else
        item[edit->value[1] % size] = edit->value[0];
}

static void edit_attribute(hid_t group, const file_edit *edit)
{
    uint8_t value[256];
    KC_H5_ID attribute = H5Aopen_by_idx(group, ".", H5_INDEX_NAME, H5_ITER_INC,
                                        edit->position[0] % 16, H5P_DEFAULT, H5P_DEFAULT);
    KC_H5_ID type = H5Aget_type(attribute);
    size_t size = H5Tget_size(type);
    if (size && H5Aget_storage_size(attribute) <= sizeof value &&
        H5Aread(attribute, type, value) >= 0) {
        change(edit, value, 1, size);
        H5Awrite(attribute, type, value);
    }
}

static void edit_dataset(hid_t dataset, const file_edit *edit)
{
    static uint8_t items[MAX_EDITED_BYTES];
    hsize_t shape[H5S_MAX_RANK];
    KC_H5_ID type = H5Dget_type(dataset);
    KC_H5_ID space = H5Dget_space(dataset);
    size_t size = H5Tget_size(type), count = (size_t)H5Sget_simple_extent_npoints(space);
    if (count > sizeof items) /* grown by an earlier edit; HDF5 takes minutes to shrink it */
        return;
    if (edit->kind % 16 == 15 && H5Sget_simple_extent_dims(space, shape, NULL) > 0) {
        shape[0] = (hsize_t)edit->value[0] << edit->value[1] % 40;
        H5Dset_extent(dataset, shape);
    } else if (count && size && count <= sizeof items / size &&
               H5Dread(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, items) >= 0) {
        change(edit, items, count, size);
        H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, items);
    }
}

static herr_t list_object(hid_t file, const char *name, const H5L_info_t *link, void *names)
{
    (void)file, (void)link;
    kc_error error;
    return kc_names_add(names, name, strlen(name), &error) != KC_OK;
}

static const char *edited_file(const uint8_t *data, size_t size)
{
    static char image[MAX_EDITED_BYTES];
    char seed[PATH_MAX];
    snprintf(seed, sizeof seed, "%s/network/%d.h5", getenv("KINCC_FUZZ_SEEDS"), data[0] % 3);
    FILE *sound = fopen(seed, "re");
    assert(sound);
    const char *path = kc_fuzz_file("network.h5", image, fread(image, 1, sizeof image, sound));
    fclose(sound);
    kc_names objects = {0};
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    KC_H5_ID file = H5Fopen(path, H5F_ACC_RDWR, H5P_DEFAULT);
    list_object(file, "/", NULL, &objects);
    H5Lvisit(file, H5_INDEX_NAME, H5_ITER_INC, list_object, &objects);
    assert(objects.count > 1);
    for (size_t i = 0; i < KC_MIN((size - 1) / sizeof(file_edit), MAX_EDITS); i++) {
        const file_edit *edit = (const file_edit *)(data + 1) + i;
        KC_H5_ID object =
            H5Oopen(file, kc_names_get(&objects, edit->object % objects.count), H5P_DEFAULT);
        (kc_h5_is_group(object) ? edit_attribute : edit_dataset)(object, edit);
    }
    kc_names_free(&objects);
    return path;
}

static void check_edges(const kc_network_reader *reader, const kc_edges *edges)
{
    const kc_network_info *info = kc_network_reader_info(reader);
    for (size_t i = 0; i < edges->count; i++) {
        const kc_edge *edge = &edges->items[i];
        assert(edge->target >= 0 && edge->target < edge->source &&
               edge->source < info->genes.count);
        assert(edge->size <= info->samples.count && edge->r >= -1 && edge->r <= 1);
    }
}

KC_FUZZ_TARGET(network)
{
    kc_error error;
    kc_network_reader *reader;
    kc_edges edges = {0};
    kc_matrix matrix = {0};
    kc_cutoffs *cutoffs;
    if (size == 0)
        return;
    bool is_file = kc_hdf5_detect((kc_span){(const char *)data, size});
    const char *path = is_file ? kc_fuzz_file("network.h5", data, size) : edited_file(data, size);
    if (!kc_network_recognise(path) || kc_network_reader_open(&reader, path, &error) != KC_OK)
        return;
    for (int64_t number = 0, row;
         number < kc_network_reader_batch_count(reader) &&
         kc_network_reader_batch(reader, number, &edges, &row, &error) == KC_OK;
         number++)
        check_edges(reader, &edges);
    for (int32_t gene = 1; gene < KC_MIN(kc_network_reader_info(reader)->genes.count, 8); gene++) {
        int32_t *sources;
        int64_t count;
        if (kc_network_reader_sources(reader, gene, &sources, &count, &error) == KC_OK)
            free(sources);
        if (kc_network_reader_own_edges(reader, gene, &edges, &error) == KC_OK)
            check_edges(reader, &edges);
        if (kc_network_reader_pair(reader, (kc_pair){gene, gene / 2}, &edges, &error) == KC_OK)
            check_edges(reader, &edges);
    }
    if (kc_network_reader_matrix(reader, 1, &matrix, &error) == KC_OK)
        kc_matrix_free(&matrix);
    if (kc_network_reader_cutoffs(reader, &cutoffs, &error) == KC_OK)
        kc_cutoffs_free(cutoffs);
    bool is_sound = kc_network_reader_check(reader, 1, &error) == KC_OK;
    assert(is_sound || is_file || size > sizeof(file_edit));
    kc_edges_free(&edges);
    kc_network_reader_close(reader);
}
