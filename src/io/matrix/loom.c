/* Loom: a dense matrix, with a list for each attribute of its rows and of its columns. */
#include "io/matrix/h5.h"

/* The first of `usual` that the group has, or NULL. */
static const char *choose_names(hid_t group, const char *const *usual)
{
    while (*usual && !kc_h5_has(group, *usual))
        usual++;
    return *usual;
}

static kc_status read_genes(kc_reading *reading, hid_t rows, kc_error *error)
{
    static const char *const usual[] = {"Gene",      "gene",      "gene_name",
                                        "GeneName",  "var_names", "gene_id",
                                        "Accession", "rownames",  NULL};
    const char *asked = reading->options->id_column;
    const char *name = asked ? asked : choose_names(rows, usual);
    KC_H5_ID list = name ? kc_h5_open(rows, name) : H5I_INVALID_HID;
    if (list > 0) {
        kc_reading_note(reading, "names from the attribute %s", name);
        return kc_h5_read_texts(list, NULL, &reading->dataset->matrix.genes, error);
    }
    kc_names names = {0};
    kc_name_list known = {0};
    kc_status status = kc_h5_list(rows, &names, error);
    for (int32_t i = 0; i < names.count; i++)
        kc_name_list_add(&known, kc_clean_span(&names, i));
    kc_names_free(&names);
    KC_CHECK(status);
    return kc_fail(error, "its rows have no attribute '%s'; name one with --id-column: %s",
                   asked ? asked : "Gene",
                   known.count ? kc_name_list_text(&known) : "there are none");
}

static kc_status read_samples(kc_reading *reading, hid_t columns, int64_t count, kc_error *error)
{
    static const char *const usual[] = {"CellID",  "cell_id",  "cell_names", "obs_names", "Barcode",
                                        "barcode", "colnames", "Sample",     "sample",    NULL};
    kc_status status;
    kc_dataset *dataset = reading->dataset;
    kc_names names = {0}, cells = {0};
    const char *chosen = choose_names(columns, usual);
    KC_TRY(kc_h5_is_group(columns) ? kc_h5_list(columns, &names, error) : KC_OK);
    for (int32_t i = 0; i < names.count; i++) {
        KC_H5_ID list = kc_h5_open(columns, kc_names_get(&names, i));
        int64_t length;
        if (chosen && strcmp(chosen, kc_names_get(&names, i)) == 0) {
            KC_TRY(kc_h5_read_texts(list, NULL, &dataset->matrix.samples, error));
        } else if (kc_h5_is_list(list, NULL) && kc_h5_shape(list, 1, &length) && length == count) {
            KC_TRY(kc_h5_read_texts(list, NULL, &cells, error));
            KC_TRY(kc_annotations_add(&dataset->annotations, kc_clean_span(&names, i), &cells,
                                      false, error));
        }
    }
    if (!chosen) {
        kc_reading_warn(reading,
                        "its columns have no attribute CellID, so the samples are numbered");
        KC_TRY(kc_reading_number(&dataset->matrix.samples, count, error));
    }
cleanup:
    kc_names_free(&names);
    kc_names_free(&cells);
    return status;
}

kc_status kc_loom_read(kc_reading *reading, hid_t file, kc_error *error)
{
    const char *layer = reading->options->layer;
    int64_t shape[2];
    kc_reading_set_format(reading, "loom", "loom");
    KC_H5_ID layers = kc_h5_open(file, "layers");
    KC_H5_ID rows = kc_h5_open(file, "row_attrs");
    KC_H5_ID columns = kc_h5_open(file, "col_attrs");
    KC_CHECK(kc_h5_check_layer(reading, layers, false, error));
    KC_H5_ID values = layer ? kc_h5_open(layers, layer) : kc_h5_open(file, "matrix");
    if (!kc_h5_shape(values, 2, shape))
        return kc_h5_fail(values, "the values", error);
    KC_CHECK(kc_reading_check_shape(reading, shape[0], shape[1], error));
    KC_CHECK(read_genes(reading, rows, error));
    KC_CHECK(read_samples(reading, columns, shape[1], error));
    return kc_h5_read_dense(values, false, &reading->dataset->matrix, error);
}
