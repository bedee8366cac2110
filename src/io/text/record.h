/* Delimited text: records, which are lines unless quotes hold a line break, and their cells. */
#ifndef KC_IO_TEXT_RECORD_H
#define KC_IO_TEXT_RECORD_H

#include "core/model/names.h"
#include "io/text/stream.h"

/* More lines than this are refused, whatever they hold. */
enum { KC_MAX_LINES = 5000000 };

/* The delimiter ' ' stands for any run of spaces and tabs. */
typedef struct {
    kc_stream *stream;
    char delimiter;
    const char *missing; /* one more spelling of a missing cell, or NULL */
    int64_t lines;       /* taken from the stream so far */
} kc_records;

typedef struct {
    kc_span text; /* without its line ending; NULL data at the end of the stream */
    int64_t line; /* on which it starts, from 1 */
} kc_record;

/* Takes a record from the front of `window`, a peek at the stream, and counts its lines. False if
 * the window holds no whole one. The stream does not move. */
bool kc_records_cut(kc_records *records, kc_span *window, kc_record *record);

/* The next record, valid until the next call. */
kc_status kc_records_next(kc_records *records, kc_record *record, kc_error *error) KC_MUST_USE;

/* A cursor over one record. `at` is past `end` after the last cell. */
typedef struct {
    const char *at, *end;
    char delimiter;
} kc_cells;

typedef struct {
    kc_span text; /* without its quotes, or the spaces around it */
    bool quoted;
} kc_cell;

static inline kc_cells kc_cells_of(kc_span record, char delimiter)
{
    return (kc_cells){record.data, record.data + record.length, delimiter};
}

/* After the last cell, returns false and gives an empty one. */
bool kc_cells_next(kc_cells *cells, kc_cell *cell);

/* The cell in a column counted from 0; empty if the record is shorter. */
kc_cell kc_cells_pick(kc_span record, char delimiter, int32_t column);

bool kc_record_is_blank(kc_span record, char delimiter);
bool kc_record_is_comment(kc_span record);

/* Without the apostrophe that keeps a spreadsheet from taking it for a formula. */
static inline kc_cell kc_cell_unguard(kc_cell cell)
{
    if (cell.text.length > 1 && cell.text.data[0] == '\'' && cell.text.data[1] &&
        strchr("=+-@", cell.text.data[1]))
        cell.text = kc_span_after(cell.text, 1);
    return cell;
}

/* Appends the cell's text, with quotes inside it unescaped. */
kc_status kc_cell_append(kc_cell cell, kc_names *names, kc_error *error) KC_MUST_USE;

/* Appends text as a cell of a tab-separated table, in quotes if it would not read back without.
 * With `guard_hash`, that includes text that would start a comment. */
kc_status kc_cell_write(kc_span text, bool guard_hash, kc_bytes *out, kc_error *error) KC_MUST_USE;

#endif
