/* GCT 1.2 and 1.3: a version, the shape, a header, in 1.3 rows about the samples, then the genes.
 */
#include "io/matrix/rows.h"

#include "io/text/heading.h"

#include <inttypes.h>

typedef struct {
    int64_t rows, samples, labels, annotations;
} gct_shape;

bool kc_gct_detect(kc_span start)
{
    return (kc_span_starts(start, "#1.2") || kc_span_starts(start, "#1.3")) &&
           strchr("\t\r\n,;", start.data[4 + strspn(start.data + 4, " ")]);
}

static kc_status read_shape(kc_records *records, bool is_old, gct_shape *shape, kc_error *error)
{
    kc_record record;
    KC_CHECK(kc_records_next(records, &record, error));
    char delimiter = ' ';
    for (const char *other = ",;"; *other && record.text.data; other++)
        if (memchr(record.text.data, *other, record.text.length))
            delimiter = *other;
    if (!records->delimiter)
        records->delimiter = delimiter == ' ' ? '\t' : delimiter;
    int64_t *fields[] = {&shape->rows, &shape->samples, &shape->labels, &shape->annotations};
    *shape = (gct_shape){.labels = 1};
    for (int32_t i = 0; i < (is_old ? 2 : 4); i++)
        if (!record.text.data ||
            !kc_number_parse_count(kc_cells_pick(record.text, delimiter, i).text, fields[i]))
            return kc_fail(error, "line 2 of a GCT file must give its shape as %d whole numbers",
                           is_old ? 2 : 4);
    return KC_OK;
}

static kc_status next_record(kc_records *records, kc_record *record, kc_error *error)
{
    do
        KC_CHECK(kc_records_next(records, record, error));
    while (record->text.data && kc_record_is_blank(record->text, records->delimiter));
    return record->text.data ? KC_OK
                             : kc_fail(error, "it ends before its first gene; copy it again");
}

/* GTEx's files have row numbers from 0 as their IDs, and the genes in the next column. */
static kc_status pass_row_numbers(kc_records *records, kc_columns *columns, kc_error *error)
{
    kc_span next;
    KC_CHECK(kc_stream_peek(records->stream, 2, &next, error));
    if (kc_span_starts(next, (const char[]){'0', records->delimiter, '\0'}) &&
        columns->headings.count > 1 && columns->roles[1] == KC_ROLE_LABEL &&
        kc_heading_classify(kc_clean_span(&columns->headings, 1)) == KC_HEADING_GENE) {
        columns->roles[0] = KC_ROLE_IGNORED;
        columns->roles[1] = KC_ROLE_NAME;
    }
    return KC_OK;
}

static kc_status read_table(kc_reading *reading, kc_records *records, const gct_shape *shape,
                            kc_columns *columns, kc_error *error)
{
    kc_record record;
    KC_CHECK(next_record(records, &record, error));
    KC_CHECK(kc_columns_from_header(columns, record.text, records->delimiter, shape->labels,
                                    reading->options, error));
    int64_t named = 0;
    for (int64_t i = 1 + shape->labels; i < columns->headings.count; i++)
        named += columns->roles[i] != KC_ROLE_EMPTY;
    if (named != shape->samples)
        return kc_fail(error,
                       "line 2 promises %" PRId64 " samples, but the header names %" PRId64
                       "; correct one of them",
                       shape->samples, named);
    for (int64_t i = 0; i < shape->annotations; i++) {
        KC_CHECK(next_record(records, &record, error));
        if (record.text.length + 1 < (size_t)named)
            return kc_fail(error, "line %" PRId64 " has fewer fields than the header", record.line);
        KC_CHECK(kc_columns_annotate(columns,
                                     kc_cells_pick(record.text, records->delimiter, 0).text,
                                     kc_cells_of(record.text, records->delimiter), 0,
                                     &reading->dataset->annotations, error));
    }
    if (!reading->options->id_column)
        KC_CHECK(pass_row_numbers(records, columns, error));
    KC_CHECK(kc_rows_read(reading, records, columns, error));
    if (reading->dataset->matrix.genes.count != shape->rows)
        return kc_fail(error,
                       "line 2 promises %" PRId64 " rows, but there are %d; check that the file is "
                       "whole, or correct that line",
                       shape->rows, reading->dataset->matrix.genes.count);
    return KC_OK;
}

kc_status kc_gct_read(kc_reading *reading, kc_records *records, kc_error *error)
{
    kc_record version;
    gct_shape shape;
    kc_columns columns = {0};
    KC_CHECK(kc_records_next(records, &version, error));
    bool is_old = kc_span_starts(version.text, "#1.2");
    kc_reading_set_format(reading, "gct", is_old ? "GCT 1.2" : "GCT 1.3");
    KC_CHECK(read_shape(records, is_old, &shape, error));
    KC_CHECK(kc_reading_check_shape(reading, shape.rows, shape.samples, error));
    kc_status status = read_table(reading, records, &shape, &columns, error);
    kc_columns_free(&columns);
    return status;
}
