/* GEO series matrices: lines about the series and its samples, then a table between markers. */
#include "io/matrix/rows.h"

#include <inttypes.h>

#define SAMPLE_PREFIX "!Sample_"

enum { MAX_METADATA_BYTES = 256 << 20, MAX_KEY_BYTES = 100 };

/* A series gives each sample "key: value" cells, which need not line up from sample to sample. */
typedef struct {
    int32_t key, sample;
    kc_cell value;
} characteristic;

typedef struct {
    kc_names keys;
    characteristic *items;
    size_t count, capacity;
} characteristics;

bool kc_geo_detect(kc_span start)
{
    while (start.length > 0 && (start.data[0] == '\n' || start.data[0] == '\r'))
        start = (kc_span){start.data + 1, start.length - 1};
    return kc_span_starts(start, "!Series_") || kc_span_starts(start, SAMPLE_PREFIX) ||
           kc_span_starts(start, "!series_matrix_table_begin");
}

static kc_status read_metadata(kc_records *records, kc_names *lines, kc_error *error)
{
    for (;;) {
        kc_record record;
        KC_CHECK(kc_records_next(records, &record, error));
        if (!record.text.data)
            return kc_fail(error, "this GEO file has no line !series_matrix_table_begin; download "
                                  "the series matrix again");
        if (kc_span_starts(record.text, "!series_matrix_table_begin"))
            return KC_OK;
        if (lines->text.length > MAX_METADATA_BYTES || lines->count > KC_MAX_ANNOTATIONS)
            return kc_fail(error, "its lines about samples pass the limit of %d lines or %d MiB",
                           KC_MAX_ANNOTATIONS, MAX_METADATA_BYTES >> 20);
        if (kc_span_starts(record.text, SAMPLE_PREFIX))
            KC_CHECK(kc_names_add(lines, record.text.data, record.text.length, error));
    }
}

/* The length of a cell's key, or 0. GEO trims the space after the colon if no value follows. */
static size_t key_length(kc_span text)
{
    const char *colon = memmem(text.data, KC_MIN(text.length, MAX_KEY_BYTES), ": ", 2);
    if (!colon && text.length && text.length < MAX_KEY_BYTES && text.data[text.length - 1] == ':')
        return text.length - 1;
    return colon ? (size_t)(colon - text.data) : 0;
}

static bool is_keyed(kc_span name, kc_cells cells)
{
    int32_t balance = 0;
    for (kc_cell cell; kc_cells_next(&cells, &cell);)
        balance += cell.text.length == 0 ? 0 : key_length(cell.text) ? 1 : -1;
    return kc_span_starts(name, "characteristics") && balance >= 0;
}

static kc_status collect(characteristics *found, const kc_columns *columns, kc_span name,
                         kc_cells cells, kc_error *error)
{
    const char *channel = kc_span_equals(name, "characteristics_ch2") ? "_ch2" : "";
    kc_cell cell;
    for (int32_t i = 1, sample = 0; i < columns->headings.count && kc_cells_next(&cells, &cell);
         sample += columns->roles[i++] == KC_ROLE_VALUE) {
        size_t length = key_length(cell.text);
        if (!length || columns->roles[i] != KC_ROLE_VALUE)
            continue;
        char key[MAX_KEY_BYTES + 8];
        memcpy(key, cell.text.data, length);
        memcpy(key + length, channel, strlen(channel) + 1);
        int32_t index = found->keys.count - 1;
        while (index >= 0 && strcmp(kc_names_get(&found->keys, index), key) != 0)
            index--;
        if (index < 0 && found->keys.count == KC_MAX_ANNOTATIONS)
            return kc_fail(error, "it has more than the limit of %d sample annotations",
                           KC_MAX_ANNOTATIONS);
        if (index < 0) {
            index = found->keys.count;
            KC_CHECK(kc_names_add(&found->keys, key, strlen(key), error));
        }
        KC_CHECK(kc_memory_reserve(&found->items, &found->capacity, found->count + 1,
                                   sizeof *found->items, error));
        cell.text = kc_span_trim(kc_span_after(cell.text, length + 1));
        found->items[found->count++] = (characteristic){index, sample, cell};
    }
    return KC_OK;
}

static int compare_characteristics(const void *left, const void *right)
{
    const characteristic *a = left, *b = right;
    if (a->key != b->key || a->sample != b->sample)
        return a->key != b->key ? a->key - b->key : a->sample - b->sample;
    return (a->value.text.data > b->value.text.data) - (a->value.text.data < b->value.text.data);
}

/* Where a sample has a key twice, its values are joined by semicolons. */
static kc_status add_characteristics(kc_dataset *dataset, characteristics *found, kc_error *error)
{
    kc_status status = KC_OK;
    kc_names cells = {0};
    kc_bytes joined = {0};
    if (found->count)
        qsort(found->items, found->count, sizeof *found->items, compare_characteristics);
    size_t next = 0;
    for (int32_t key = 0; key < found->keys.count; key++) {
        for (int32_t sample = 0; sample < dataset->matrix.samples.count; sample++) {
            joined.length = 0;
            for (; next < found->count && found->items[next].key == key &&
                   found->items[next].sample == sample;
                 next++) {
                kc_span text = found->items[next].value.text;
                KC_TRY(kc_bytes_append(&joined, "; ", joined.length && text.length ? 2 : 0, error));
                KC_TRY(kc_bytes_append(&joined, text.data, text.length, error));
            }
            kc_cell cell = {{joined.length ? (char *)joined.data : "", joined.length}, true};
            KC_TRY(kc_cell_append(cell, &cells, error));
        }
        KC_TRY(kc_annotations_add(&dataset->annotations, kc_clean_span(&found->keys, key), &cells,
                                  false, error));
    }
cleanup:
    kc_names_free(&cells);
    kc_bytes_free(&joined);
    return status;
}

/* The lines about samples have no names of their own, so they must be in the table's order. */
static kc_status check_order(const kc_columns *columns, kc_cells cells, kc_error *error)
{
    for (int32_t i = 1; i < columns->headings.count; i++) {
        kc_cell cell;
        kc_cells_next(&cells, &cell);
        if (!kc_span_equals(cell.text, kc_names_get(&columns->headings, i)))
            return kc_fail(error,
                           "column %d of the table is '%.*s', but !Sample_geo_accession has '%.*s' "
                           "there; download the file again, or keep the table alone",
                           i + 1, KC_SHOW(kc_clean_span(&columns->headings, i)),
                           KC_SHOW(cell.text));
    }
    return KC_OK;
}

static kc_status annotate(kc_dataset *dataset, const kc_columns *columns, const kc_names *lines,
                          char delimiter, kc_error *error)
{
    kc_status status;
    characteristics found = {0};
    for (int32_t i = 0; i < lines->count; i++) {
        kc_cells cells = kc_cells_of(kc_clean_span(lines, i), delimiter), all = cells;
        kc_cell first;
        kc_cells_next(&cells, &first);
        kc_span name = kc_span_after(first.text, strlen(SAMPLE_PREFIX));
        if (kc_span_equals(name, "geo_accession"))
            KC_TRY(check_order(columns, cells, error));
        else if (is_keyed(name, cells))
            KC_TRY(collect(&found, columns, name, cells, error));
        else
            KC_TRY(kc_columns_annotate(columns, name, all, 0, &dataset->annotations, error));
    }
    KC_TRY(add_characteristics(dataset, &found, error));
cleanup:
    kc_names_free(&found.keys);
    free(found.items);
    return status;
}

kc_status kc_geo_read(kc_reading *reading, kc_records *records, kc_error *error)
{
    kc_status status;
    kc_names lines = {0};
    kc_columns columns = {.end_marker = "!series_matrix_table_end"};
    kc_record header;
    kc_reading_set_format(reading, "geo", "GEO series matrix");
    records->delimiter = records->delimiter ? records->delimiter : '\t';
    KC_TRY(read_metadata(records, &lines, error));
    KC_TRY(kc_records_next(records, &header, error));
    if (!header.text.data)
        KC_TRY(kc_fail(error, "it ends before its table; download it again"));
    KC_TRY(kc_columns_from_header(&columns, header.text, records->delimiter, 0, reading->options,
                                  error));
    KC_TRY(kc_rows_read(reading, records, &columns, error));
    if (reading->dataset->matrix.genes.count == 0)
        KC_TRY(kc_fail(error, "this series matrix has no values, as is usual for sequencing; take "
                              "the counts from the series' supplementary files"));
    KC_TRY(annotate(reading->dataset, &columns, &lines, records->delimiter, error));
cleanup:
    kc_names_free(&lines);
    kc_columns_free(&columns);
    return status;
}
