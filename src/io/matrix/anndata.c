/* AnnData (.h5ad). Up to version 0.6, obs and var are compound tables whose categories are in uns;
 * in 0.7, groups with a group of categories; since 0.8, groups in which each column stands alone.
 */
#include "io/matrix/h5.h"

#include "io/text/number.h"

/* Replaces codes by their categories or, with a mask, blanks the cells that it marks. */
static kc_status decode(kc_names *cells, hid_t table, bool is_mask, kc_error *error)
{
    kc_status status;
    kc_names raw = *cells, keys = {0};
    *cells = (kc_names){0};
    KC_TRY(kc_h5_read_texts(table, NULL, &keys, error));
    if (is_mask && keys.count != raw.count)
        KC_TRY(kc_h5_fail(table, "a mask", error));
    for (int32_t i = 0; i < raw.count; i++) {
        kc_span cell = kc_clean_span(&raw, i);
        int64_t code;
        if (is_mask ? strchr("T1", *kc_names_get(&keys, i)) != NULL : kc_span_equals(cell, "-1"))
            cell.length = 0;
        else if (!is_mask && kc_number_parse_count(cell, &code) && code < keys.count)
            cell = kc_clean_span(&keys, (int32_t)code);
        else if (!is_mask)
            KC_TRY(kc_h5_fail(table, "the categories", error));
        if (cell.length > KC_MAX_NAME_BYTES)
            KC_TRY(kc_fail(error, "the text '%.*s...' is longer than the limit of %d bytes",
                           KC_SHOW(cell), KC_MAX_NAME_BYTES));
        KC_TRY(kc_names_add(cells, cell.data, cell.length, error));
    }
cleanup:
    kc_names_free(&raw);
    kc_names_free(&keys);
    return status;
}

typedef enum { COLUMN_UNREADABLE, COLUMN_PLAIN, COLUMN_CATEGORICAL } column_kind;

static kc_status read_column(hid_t file, hid_t frame, const char *name, kc_names *cells,
                             column_kind *kind, kc_error *error)
{
    bool is_table = !kc_h5_is_group(frame);
    char path[KC_MAX_NAME_BYTES];
    KC_H5_ID column = kc_h5_open(frame, is_table ? "" : name);
    bool is_encoded = kc_h5_is_group(column), is_nullable = is_encoded && kc_h5_has(column, "mask");
    snprintf(path, sizeof path, is_table ? "uns/%s_categories" : "__categories/%s", name);
    KC_H5_ID categories =
        is_encoded ? kc_h5_open(column, "categories") : kc_h5_open(is_table ? file : frame, path);
    /* Categories can themselves be a nullable list of strings. */
    KC_H5_ID keys = is_nullable
                        ? kc_h5_open(column, "mask")
                        : kc_h5_open(categories, kc_h5_is_group(categories) ? "values" : "");
    KC_H5_ID list = kc_h5_open(column, !is_encoded ? "" : is_nullable ? "values" : "codes");
    const char *member = is_table ? name : NULL;
    *kind = COLUMN_UNREADABLE;
    if (!kc_h5_is_list(list, member) || (is_encoded && keys < 0))
        return KC_OK;
    *kind = keys > 0 && !is_nullable ? COLUMN_CATEGORICAL : COLUMN_PLAIN;
    KC_CHECK(kc_h5_read_texts(list, member, cells, error));
    return keys > 0 ? decode(cells, keys, is_nullable, error) : KC_OK;
}

/* The name of the index, then those of the other columns. */
static kc_status list_columns(hid_t frame, kc_names *columns, kc_error *error)
{
    if (!kc_h5_is_group(frame))
        return kc_h5_list(frame, columns, error);
    KC_CHECK(kc_h5_read_attribute(frame, "_index", columns, error));
    if (columns->count == 0)
        KC_CHECK(kc_names_add(columns, "_index", 6, error));
    return kc_h5_read_attribute(frame, "column-order", columns, error);
}

static kc_status read_names(hid_t file, hid_t frame, const char *asked, kc_names *names,
                            kc_error *error)
{
    kc_status status;
    kc_names columns = {0};
    kc_name_list known = {0};
    column_kind kind = COLUMN_UNREADABLE;
    KC_TRY(list_columns(frame, &columns, error));
    if (columns.count)
        KC_TRY(read_column(file, frame, asked ? asked : kc_names_get(&columns, 0), names, &kind,
                           error));
    for (int32_t i = 0; i < columns.count; i++)
        kc_name_list_add(&known, kc_clean_span(&columns, i));
    if (kind == COLUMN_UNREADABLE)
        status = asked ? kc_fail_usage(error, "--id-column: var has no column '%s', but %s", asked,
                                       kc_name_list_text(&known))
                       : kc_h5_fail(frame, "the names", error);
cleanup:
    kc_names_free(&columns);
    return status;
}

static kc_status read_annotations(kc_reading *reading, hid_t file, hid_t obs, kc_error *error)
{
    kc_status status;
    kc_dataset *dataset = reading->dataset;
    kc_names columns = {0}, cells = {0};
    kc_name_list unread = {0};
    KC_TRY(list_columns(obs, &columns, error));
    for (int32_t i = 1; i < columns.count; i++) {
        column_kind kind;
        KC_TRY(read_column(file, obs, kc_names_get(&columns, i), &cells, &kind, error));
        if (kind == COLUMN_UNREADABLE || cells.count != dataset->matrix.samples.count)
            kc_name_list_add(&unread, kc_clean_span(&columns, i));
        else
            KC_TRY(kc_annotations_add(&dataset->annotations, kc_clean_span(&columns, i), &cells,
                                      kind == COLUMN_CATEGORICAL, error));
        kc_names_free(&cells);
    }
    if (unread.count)
        kc_reading_warn(reading, "left out columns of obs of an unknown kind: %s",
                        kc_name_list_text(&unread));
cleanup:
    kc_names_free(&columns);
    kc_names_free(&cells);
    return status;
}

static kc_status read_gene_info(kc_dataset *dataset, hid_t file, hid_t var, kc_error *error)
{
    kc_status status;
    kc_names columns = {0}, cells = {0};
    KC_TRY(list_columns(var, &columns, error));
    for (int32_t i = 0; i < columns.count; i++) {
        column_kind kind;
        kc_span heading = kc_clean_span(&columns, i);
        if (!kc_gene_info_wants(heading))
            continue;
        KC_TRY(read_column(file, var, heading.data, &cells, &kind, error));
        KC_TRY(kc_gene_info_offer(&dataset->gene_info, &dataset->matrix.genes, heading, &cells,
                                  error));
        kc_names_free(&cells);
    }
cleanup:
    kc_names_free(&columns);
    kc_names_free(&cells);
    return status;
}

/* Under the names that scanpy and muon give the column. */
static kc_status keep_genes(kc_reading *reading, hid_t file, hid_t var, kc_error *error)
{
    kc_names types = {0};
    column_kind kind;
    kc_status status = read_column(file, var, "feature_types", &types, &kind, error);
    if (status == KC_OK && kind == COLUMN_UNREADABLE)
        status = read_column(file, var, "feature_type", &types, &kind, error);
    if (status == KC_OK)
        status = kc_reading_keep_genes(reading, &types, error);
    kc_names_free(&types);
    return status;
}

static kc_status read_values(hid_t values, kc_reading *reading, kc_error *error)
{
    if (!kc_h5_is_group(values))
        return kc_h5_read_dense(values, true, reading, error);
    kc_names facts = {0};
    kc_status status = kc_h5_read_attribute(values, "h5sparse_format", &facts, error);
    if (status == KC_OK && facts.count == 0)
        status = kc_h5_read_attribute(values, "encoding-type", &facts, error);
    const char *encoding = facts.count ? kc_names_get(&facts, 0) : "";
    bool by_rows = strncmp(encoding, "csr", 3) == 0, by_columns = strncmp(encoding, "csc", 3) == 0;
    kc_names_free(&facts);
    KC_CHECK(status);
    return by_rows || by_columns ? kc_h5_read_sparse(values, by_rows, reading, error)
                                 : kc_h5_fail(values, "the sparse values", error);
}

/* The best first. */
typedef enum { STAGE_COUNTS, STAGE_LOGGED, STAGE_UNLOGGED, STAGE_SCALED, STAGE_NONE } stage;

/* A NULL `layer` is X. */
static hid_t open_values(hid_t file, hid_t layers, const char *layer)
{
    if (layer && kc_h5_has(layers, layer))
        return kc_h5_open(layers, layer);
    return kc_h5_open(file, !layer ? "X" : kc_h5_has(file, "raw.X") ? "raw.X" : "raw/X");
}

static kc_status find_stage(hid_t file, hid_t layers, const char *layer, stage *found,
                            kc_error *error)
{
    enum { LARGEST_LOG = 30 };
    kc_h5_first_values first;
    KC_H5_ID values = open_values(file, layers, layer);
    KC_CHECK(kc_h5_probe(values, &first, error));
    /* Small values that are mostly 1 may also be log2(count + 1). */
    bool is_whole = first.most > LARGEST_LOG ? 2 * first.whole > first.count - first.zeros
                                             : first.whole == first.count - first.zeros;
    *found = first.least < 0              ? STAGE_SCALED
             : first.most == 0            ? STAGE_NONE
             : is_whole && first.most > 1 ? STAGE_COUNTS
             : is_whole                   ? STAGE_NONE
             : first.most > LARGEST_LOG   ? STAGE_UNLOGGED
                                          : STAGE_LOGGED;
    return KC_OK;
}

/* Layers that are called counts, raw, and then the other layers. Those of RNA velocity hold only a
 * part of the counts. */
static kc_status list_candidates(hid_t layers, bool has_raw, kc_names *candidates, kc_error *error)
{
    static const char *const parts[] = {"spliced", "unspliced", "ambiguous", "spanning", "nascent",
                                        "mature",  "Ms",        "Mu",        NULL};
    kc_status status;
    kc_names names = {0};
    KC_TRY(kc_h5_is_group(layers) ? kc_h5_list(layers, &names, error) : KC_OK);
    for (int turn = 0; turn < 3; turn++) {
        if (turn == 2 && has_raw)
            KC_TRY(kc_names_add(candidates, "raw", 3, error));
        for (int32_t i = 0; i < names.count; i++) {
            kc_span name = kc_clean_span(&names, i);
            int own = strcasecmp(name.data, "counts") == 0 ? 0
                      : strcasestr(name.data, "count")     ? 1
                                                           : 2;
            if (own == turn && !kc_span_among(name, parts))
                KC_TRY(kc_names_add(candidates, name.data, name.length, error));
        }
    }
cleanup:
    kc_names_free(&names);
    return status;
}

/* Counts, wherever they are; else X, unless it is scaled and the logs are there too. */
static kc_status choose_layer(kc_dataset *dataset, hid_t file, hid_t layers,
                              const kc_names *candidates, const char **layer, kc_error *error)
{
    static const char *const words[] = {"counts", "logged values", "unlogged values",
                                        "values of either sign", "values"};
    stage best, other;
    KC_CHECK(find_stage(file, layers, NULL, &best, error));
    for (int32_t i = 0; i < candidates->count && best != STAGE_COUNTS; i++) {
        KC_CHECK(find_stage(file, layers, kc_names_get(candidates, i), &other, error));
        if (other == STAGE_COUNTS || (other == STAGE_LOGGED && best == STAGE_SCALED)) {
            best = other;
            *layer = kc_names_get(candidates, i);
        }
    }
    if (candidates->count)
        snprintf(dataset->choice, sizeof dataset->choice, "the %s in %s%.*s", words[best],
                 *layer && kc_h5_has(layers, *layer) ? "the layer " : "",
                 KC_SHOW(kc_span_of(*layer ? *layer : "X")));
    return KC_OK;
}

static kc_status read_layer(kc_reading *reading, hid_t file, hid_t layers, const char *layer,
                            kc_error *error)
{
    kc_matrix *matrix = &reading->dataset->matrix;
    bool is_raw = layer && !kc_h5_has(layers, layer), is_old_raw = kc_h5_has(file, "raw.X");
    KC_H5_ID values = open_values(file, layers, layer);
    KC_H5_ID var = kc_h5_open(file, !is_raw ? "var" : is_old_raw ? "raw.var" : "raw/var");
    KC_H5_ID obs = kc_h5_open(file, "obs");
    if (values < 0)
        return kc_fail(error, "it has no X of its own; choose a layer with --layer");
    KC_CHECK(read_names(file, var, reading->options->id_column, &matrix->genes, error));
    KC_CHECK(read_names(file, obs, NULL, &matrix->samples, error));
    KC_CHECK(read_gene_info(reading->dataset, file, var, error));
    KC_CHECK(keep_genes(reading, file, var, error));
    KC_CHECK(kc_reading_check_shape(reading, matrix->genes.count, matrix->samples.count, error));
    KC_CHECK(read_annotations(reading, file, obs, error));
    return read_values(values, reading, error);
}

kc_status kc_anndata_read(kc_reading *reading, hid_t file, kc_error *error)
{
    kc_status status;
    const char *layer = reading->options->layer;
    kc_names candidates = {0};
    KC_H5_ID layers = kc_h5_open(file, "layers");
    bool has_raw = kc_h5_has(file, "raw.X") || kc_h5_has(file, "raw/X");
    kc_reading_set_format(reading, "h5ad", "AnnData");
    if (!layer && reading->options->seeks_counts) {
        KC_TRY(list_candidates(layers, has_raw, &candidates, error));
        KC_TRY(choose_layer(reading->dataset, file, layers, &candidates, &layer, error));
    } else if (layer && strcmp(layer, "X") == 0 && !kc_h5_has(layers, layer)) {
        layer = NULL;
    }
    KC_TRY(kc_h5_check_layer(reading, layer, layers, has_raw, error));
    KC_TRY(read_layer(reading, file, layers, layer, error));
cleanup:
    kc_names_free(&candidates);
    return status;
}
