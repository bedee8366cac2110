/* Loom: a dense matrix, with a list for each attribute of its rows and of its columns. */
#include "io/matrix/h5.h"

#include <ctype.h>
#include <iconv.h>

/* Loom stores ASCII, with any other character as in &#181;. */
static kc_status add_decoded(kc_names *texts, kc_span text, kc_bytes *decoded, iconv_t encoder,
                             kc_error *error)
{
    KC_CHECK(kc_bytes_reserve(decoded, text.length + 1, error));
    char *to = (char *)decoded->data;
    for (const char *at = text.data; *at;) {
        char *end = NULL;
        bool is_entity = at[0] == '&' && at[1] == '#' && isdigit((unsigned char)at[2]);
        wchar_t code = is_entity ? (wchar_t)KC_MIN(strtoul(at + 2, &end, 10), 0x110000) : 0;
        char *from = (char *)&code;
        size_t left = sizeof code, room = 4;
        if (code >= 0x80 && code < 0x110000 && *end == ';' &&
            iconv(encoder, &from, &left, &to, &room) == 0)
            at = end + 1;
        else
            *to++ = *at++;
    }
    return kc_names_add(texts, (char *)decoded->data, (size_t)(to - (char *)decoded->data), error);
}

static kc_status read_texts(hid_t list, kc_names *texts, kc_error *error)
{
    kc_names stored = {0};
    kc_bytes decoded = {0};
    iconv_t encoder = iconv_open("UTF-8", "WCHAR_T");
    if (encoder == (iconv_t)-1)
        return kc_fail(error, "out of memory");
    kc_status status = kc_h5_read_texts(list, NULL, &stored, error);
    for (int32_t i = 0; status == KC_OK && i < stored.count; i++)
        status = add_decoded(texts, kc_clean_span(&stored, i), &decoded, encoder, error);
    iconv_close(encoder);
    kc_names_free(&stored);
    kc_bytes_free(&decoded);
    return status;
}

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
        return read_texts(list, &reading->dataset->matrix.genes, error);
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

static kc_status read_gene_info(kc_dataset *dataset, hid_t rows, kc_error *error)
{
    kc_status status;
    kc_names names = {0}, cells = {0};
    KC_TRY(kc_h5_list(rows, &names, error));
    for (int32_t i = 0; i < names.count; i++) {
        KC_H5_ID list = kc_h5_open(rows, kc_names_get(&names, i));
        if (!kc_gene_info_wants(kc_clean_span(&names, i)) || !kc_h5_is_list(list, NULL))
            continue;
        KC_TRY(read_texts(list, &cells, error));
        KC_TRY(kc_gene_info_offer(&dataset->gene_info, &dataset->matrix.genes,
                                  kc_clean_span(&names, i), &cells, error));
        kc_names_free(&cells);
    }
cleanup:
    kc_names_free(&names);
    kc_names_free(&cells);
    return status;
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
            KC_TRY(read_texts(list, &dataset->matrix.samples, error));
        } else if (kc_h5_is_list(list, NULL) && kc_h5_shape(list, 1, &length) && length == count) {
            KC_TRY(read_texts(list, &cells, error));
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
    KC_CHECK(kc_h5_check_layer(reading, layer, layers, false, error));
    KC_H5_ID values = layer ? kc_h5_open(layers, layer) : kc_h5_open(file, "matrix");
    if (!kc_h5_shape(values, 2, shape))
        return kc_h5_fail(values, "the values", error);
    KC_CHECK(kc_reading_check_shape(reading, shape[0], shape[1], error));
    KC_CHECK(read_genes(reading, rows, error));
    KC_CHECK(read_gene_info(reading->dataset, rows, error));
    KC_CHECK(read_samples(reading, columns, shape[1], error));
    return kc_h5_read_dense(values, false, reading, error);
}
