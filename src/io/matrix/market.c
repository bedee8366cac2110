/* MatrixMarket, with the files of names that 10x Genomics and others put beside it. */
#include "core/output.h"
#include "io/matrix/reading.h"
#include "io/text/number.h"

#include <dirent.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <math.h>
#include <unistd.h>

typedef struct {
    bool is_dense;
    bool is_swapped; /* its rows are samples */
    int64_t rows, columns, entries;
} market_shape;

bool kc_market_detect(kc_span start)
{
    return start.length >= 14 && strncasecmp(start.data, "%%MatrixMarket", 14) == 0;
}

kc_status kc_market_find_in_folder(const char *folder, char **path, kc_error *error)
{
    DIR *listing = opendir(folder);
    int found = 0;
    *path = NULL;
    for (const struct dirent *entry; listing && (entry = readdir(listing));)
        if (fnmatch("*.mtx?(.gz|.zst)", entry->d_name, FNM_EXTMATCH | FNM_PERIOD) == 0 && !found++)
            *path = kc_memory_printf(error, "%s/%s", folder, entry->d_name);
    if (listing)
        closedir(listing);
    if (found != 1)
        return kc_fail(error, "this is a folder with %d .mtx files; name the matrix file", found);
    return *path ? KC_OK : KC_FAILED;
}

/* The next line that is neither blank nor a comment. */
static kc_status next_line(kc_stream *stream, kc_span *line, kc_error *error)
{
    for (int skipped = 0; skipped < KC_MAX_LINES; skipped++) {
        KC_CHECK(kc_stream_line(stream, line, error));
        if (!line->data || (!kc_span_starts(*line, "%") && !kc_record_is_blank(*line, ' ')))
            return KC_OK;
    }
    return kc_fail(error, "it has more than the limit of %d blank or comment lines", KC_MAX_LINES);
}

static bool word_is(kc_span line, int32_t index, const char *first, const char *second)
{
    const char *words[] = {first, second, NULL};
    return kc_span_among(kc_cells_pick(line, ' ', index).text, words);
}

static kc_status read_shape(kc_stream *stream, market_shape *shape, kc_error *error)
{
    kc_span line;
    KC_CHECK(kc_stream_line(stream, &line, error));
    *shape = (market_shape){.is_dense = word_is(line, 2, "array", NULL)};
    if (!word_is(line, 1, "matrix", NULL) || !word_is(line, 2, "coordinate", "array") ||
        !(word_is(line, 3, "real", "integer") || word_is(line, 3, "double", "unsigned-integer")) ||
        !word_is(line, 4, "general", NULL))
        return kc_fail(error,
                       "line 1: '%.*s' is not an expression matrix, which is 'real general' or "
                       "'integer general'",
                       KC_SHOW(line));
    KC_CHECK(next_line(stream, &line, error));
    int64_t *fields[3] = {&shape->rows, &shape->columns, &shape->entries};
    int32_t count = shape->is_dense ? 2 : 3;
    for (int32_t i = 0; i < count; i++)
        if (!line.data || !kc_number_parse_count(kc_cells_pick(line, ' ', i).text, fields[i]))
            return kc_fail(error, "line %" PRId64 " must give the numbers of rows, columns%s",
                           kc_stream_line_number(stream), shape->is_dense ? "" : " and entries");
    return KC_OK;
}

/* For STEMmatrix.mtx, such as STEMbarcodes.tsv; for STEM.mtx, STEM.barcodes.txt or STEM.mtx_cols;
 * or else barcodes.tsv. `*found` is NULL if there is none. */
static kc_status find_names(const char *matrix, bool of_genes, char **found, kc_error *error)
{
    static const char *const kinds[2][5] = {
        {"barcodes.tsv", "barcodes.txt", "mtx_cols", NULL},
        {"features.tsv", "genes.tsv", "genes.txt", "mtx_rows", NULL}};
    static const char *const packings[] = {"", ".gz", ".zst"};
    const char *slash = strrchr(matrix, '/'), *base = slash ? slash + 1 : matrix;
    const char *word = strstr(base, "matrix.mtx"), *suffix = strstr(base, ".mtx");
    const char *stem_ends[] = {word ? word : suffix ? suffix + 1 : base, word ? word : base};
    *found = NULL;
    for (size_t stem = 0; strcmp(matrix, "-") != 0 && stem < KC_COUNT_OF(stem_ends); stem++)
        for (const char *const *kind = kinds[of_genes]; *kind; kind++)
            for (size_t i = 0; i < KC_COUNT_OF(packings); i++) {
                *found = kc_memory_printf(error, "%.*s%s%s", (int)(stem_ends[stem] - matrix),
                                          matrix, *kind, packings[i]);
                if (!*found || access(*found, F_OK) == 0)
                    return *found ? KC_OK : KC_FAILED;
                free(*found);
                *found = NULL;
            }
    return KC_OK;
}

kc_status kc_market_check_output(const char *output, const char *matrix, kc_error *error)
{
    kc_status status = kc_output_check_not_input(output, matrix, error);
    for (int of_genes = 0; of_genes < 2 && status == KC_OK; of_genes++) {
        char *names;
        KC_CHECK(find_names(matrix, of_genes, &names, error));
        status = names ? kc_output_check_not_input(output, names, error) : KC_OK;
        free(names);
    }
    return status;
}

/* One column of a file of names. `types` gets the third, which 10x gives to features. */
static kc_status read_names(const char *path, const char *encoding, int32_t column, kc_names *names,
                            kc_names *types, kc_error *error)
{
    kc_status status;
    kc_records records = {.delimiter = '\t'};
    KC_TRY(kc_stream_open(&records.stream, path, error));
    KC_TRY(kc_stream_as_text(&records.stream, (kc_encoding){encoding, "--encoding"}, error));
    for (kc_record record;;) {
        KC_TRY(kc_records_next(&records, &record, error));
        if (!record.text.data)
            break;
        if (kc_record_is_blank(record.text, '\t'))
            continue;
        kc_cell name = kc_cells_pick(record.text, '\t', column);
        kc_span type = kc_cells_pick(record.text, '\t', 2).text;
        if (name.text.length > KC_MAX_NAME_BYTES || names->count == KC_READ_MAX_GENES)
            KC_TRY(kc_fail(error, "line %" PRId64 " passes the limit of %d names of %d bytes",
                           record.line, KC_READ_MAX_GENES, KC_MAX_NAME_BYTES));
        KC_TRY(kc_cell_append(name, names, error));
        KC_TRY(kc_names_add(types, type.data, KC_MIN(type.length, KC_MAX_NAME_BYTES), error));
    }
cleanup:
    if (status != KC_OK)
        kc_error_prefix(error, "%s", path);
    kc_stream_close(records.stream);
    return status;
}

/* The second column of 10x's features. */
static kc_status read_symbols(kc_reading *reading, const char *path, kc_error *error)
{
    kc_dataset *dataset = reading->dataset;
    kc_names symbols = {0}, types = {0};
    kc_status status = read_names(path, reading->options->encoding, 1, &symbols, &types, error);
    if (status == KC_OK)
        status = kc_gene_info_offer(&dataset->gene_info, &dataset->matrix.genes, kc_span_of(""),
                                    &symbols, error);
    kc_names_free(&symbols);
    kc_names_free(&types);
    return status;
}

static kc_status name_axis(kc_reading *reading, bool of_genes, kc_names *types, kc_error *error)
{
    kc_matrix *matrix = &reading->dataset->matrix;
    const char *asked = of_genes ? reading->options->id_column : NULL;
    int64_t column = 1;
    char *path;
    if (asked && (strcmp(asked, "id") == 0 || strcmp(asked, "name") == 0))
        asked = strcmp(asked, "id") == 0 ? "1" : "2";
    if (asked && (!kc_number_parse_count(kc_span_of(asked), &column) || column < 1 || column > 99))
        return kc_fail_usage(error, "--id-column: a file of features has no headings; give 1 for "
                                    "the IDs or 2 for the symbols");
    KC_CHECK(find_names(reading->path, of_genes, &path, error));
    if (!path) {
        kc_reading_warn(reading, "there is no %s beside it, so the %s are numbered",
                        of_genes ? "features.tsv" : "barcodes.tsv", of_genes ? "genes" : "samples");
        return KC_OK;
    }
    kc_reading_note(reading, "%s from %s", of_genes ? "genes" : "samples", basename(path));
    kc_status status = read_names(path, reading->options->encoding, (int32_t)column - 1,
                                  of_genes ? &matrix->genes : &matrix->samples, types, error);
    if (status == KC_OK && of_genes)
        status = read_symbols(reading, path, error);
    free(path);
    return status;
}

static kc_status fit_names(kc_reading *reading, market_shape *shape, const kc_names *types,
                           kc_error *error)
{
    kc_matrix *matrix = &reading->dataset->matrix;
    int32_t genes = matrix->genes.count, samples = matrix->samples.count;
    shape->is_swapped = genes && genes != shape->rows && genes == shape->columns &&
                        (!samples || samples == shape->rows);
    if (shape->is_swapped) {
        kc_reading_note(reading, "its rows are the samples");
    } else if ((genes && genes != shape->rows) || (samples && samples != shape->columns)) {
        return kc_fail(
            error,
            "it has %" PRId64 " rows and %" PRId64 " columns, but the files beside it "
            "name %d genes and %d samples; use the three files of one run, with no headers",
            shape->rows, shape->columns, genes, samples);
    }
    int64_t rows = shape->is_swapped ? shape->columns : shape->rows;
    int64_t columns = shape->is_swapped ? shape->rows : shape->columns;
    if (shape->is_dense)
        shape->entries = KC_MIN(rows, INT32_MAX) * KC_MIN(columns, INT32_MAX);
    KC_CHECK(kc_reading_keep_genes(reading, types, error));
    rows = genes ? matrix->genes.count : rows;
    KC_CHECK(kc_reading_check_shape(reading, rows, columns, error));
    KC_CHECK(kc_reading_number(&matrix->genes, rows, error));
    KC_CHECK(kc_reading_number(&matrix->samples, columns, error));
    return kc_reading_start_values(reading, !shape->is_dense, true, error);
}

static kc_status place_entry(kc_reading *reading, const market_shape *shape, kc_span line,
                             int64_t entry, kc_error *error)
{
    kc_cells cells = kc_cells_of(line, ' ');
    kc_cell row_text, column_text, text, extra;
    int64_t row = 0, column = 0;
    float value;
    if (shape->is_dense) {
        row = entry % shape->rows + 1;
        column = entry / shape->rows + 1;
    } else if (!kc_cells_next(&cells, &row_text) || !kc_cells_next(&cells, &column_text) ||
               !kc_number_parse_count(row_text.text, &row) ||
               !kc_number_parse_count(column_text.text, &column)) {
        return kc_fail(error, "is not a row, a column and a value");
    }
    if (!kc_cells_next(&cells, &text) || kc_cells_next(&cells, &extra) ||
        kc_number_parse(text.text, (kc_number_style){0}, &value) > KC_NUMBER_MISSING)
        return kc_fail(error, "does not end in one number that float32 can hold");
    if (row < 1 || row > shape->rows || column < 1 || column > shape->columns)
        return kc_fail(error, "lies outside the matrix, whose rows and columns count from 1");
    int32_t gene = kc_reading_gene_of(reading, (shape->is_swapped ? column : row) - 1);
    if (gene < 0)
        return KC_OK;
    int32_t sample = (int32_t)(shape->is_swapped ? row : column) - 1;
    if (reading->dataset->sparse)
        return kc_reading_add(reading, gene, sample, value, error);
    float *cell = &kc_matrix_row(&reading->dataset->matrix, gene)[sample];
    if (*cell != 0)
        return kc_fail(error, "gives a cell for the second time; add up the repeated entries");
    *cell = value;
    return KC_OK;
}

static kc_status read_entries(kc_reading *reading, kc_stream *stream, const market_shape *shape,
                              kc_error *error)
{
    for (int64_t entry = 0;; entry++) {
        kc_span line;
        KC_CHECK(next_line(stream, &line, error));
        if (!line.data && entry == shape->entries)
            return KC_OK;
        if (!line.data || entry == shape->entries)
            return kc_fail(error, "it promises %" PRId64 " entries but has %s; copy the file again",
                           shape->entries, line.data ? "more" : "fewer");
        if (place_entry(reading, shape, line, entry, error) != KC_OK) {
            kc_error_prefix(error, "line %" PRId64 ", '%.*s'", kc_stream_line_number(stream),
                            KC_SHOW(line));
            return KC_FAILED;
        }
    }
}

kc_status kc_market_read(kc_reading *reading, kc_stream *stream, kc_error *error)
{
    kc_status status;
    market_shape shape;
    kc_names types = {0};
    kc_reading_set_format(reading, "mtx", "MatrixMarket");
    reading->may_stream = reading->options->streams;
    KC_TRY(read_shape(stream, &shape, error));
    KC_TRY(name_axis(reading, false, &types, error));
    kc_names_free(&types);
    KC_TRY(name_axis(reading, true, &types, error));
    KC_TRY(fit_names(reading, &shape, &types, error));
    KC_TRY(read_entries(reading, stream, &shape, error));
cleanup:
    kc_names_free(&types);
    return status;
}
