/* The HDF5 matrices of Cell Ranger 3 and later. */
#include "io/matrix/h5.h"

static kc_status keep_genes(kc_reading *reading, hid_t types, kc_error *error)
{
    kc_names texts = {0};
    kc_status status = kc_h5_read_texts(types, NULL, &texts, error);
    if (status == KC_OK && texts.count != reading->dataset->matrix.genes.count)
        status = kc_h5_fail(types, "the types of the features", error);
    if (status == KC_OK)
        status = kc_reading_keep_genes(reading, &texts, error);
    kc_names_free(&texts);
    return status;
}

static kc_status read_symbols(kc_dataset *dataset, hid_t features, kc_error *error)
{
    kc_names symbols = {0};
    KC_H5_ID list = kc_h5_open(features, "name");
    kc_status status = list > 0 ? kc_h5_read_texts(list, NULL, &symbols, error) : KC_OK;
    if (status == KC_OK)
        status = kc_gene_info_offer(&dataset->gene_info, &dataset->matrix.genes,
                                    kc_span_of("symbol"), &symbols, error);
    kc_names_free(&symbols);
    return status;
}

kc_status kc_tenx_read(kc_reading *reading, hid_t file, kc_error *error)
{
    kc_matrix *matrix = &reading->dataset->matrix;
    const char *asked = reading->options->id_column;
    if (asked && (strcmp(asked, "1") == 0 || strcmp(asked, "2") == 0))
        asked = *asked == '1' ? "id" : "name"; /* as in features.tsv */
    kc_reading_set_format(reading, "10x", "10x HDF5");
    KC_CHECK(kc_h5_check_layer(reading, reading->options->layer, H5I_INVALID_HID, false, error));
    KC_H5_ID group = kc_h5_open(file, "matrix");
    KC_H5_ID features = kc_h5_open(group, "features");
    KC_H5_ID genes = kc_h5_open(features, asked ? asked : "id");
    KC_H5_ID types = kc_h5_open(features, "feature_type");
    KC_H5_ID barcodes = kc_h5_open(group, "barcodes");
    if (asked && genes < 0)
        return kc_fail_usage(error, "--id-column: its features have no '%s'; try id or name",
                             asked);
    KC_CHECK(kc_h5_read_texts(genes, NULL, &matrix->genes, error));
    KC_CHECK(kc_h5_read_texts(barcodes, NULL, &matrix->samples, error));
    KC_CHECK(read_symbols(reading->dataset, features, error));
    if (types > 0)
        KC_CHECK(keep_genes(reading, types, error));
    KC_CHECK(kc_reading_check_shape(reading, matrix->genes.count, matrix->samples.count, error));
    return kc_h5_read_sparse(group, true, reading, error);
}
