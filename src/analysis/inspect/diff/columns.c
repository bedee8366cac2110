/* Edges one to a line: the text, tidy and minimal formats, which have a header, and the output of
 * KINC's export-cmx, which has none. */
#include "analysis/inspect/diff/listing.h"
#include "io/text/number.h"

#include <ctype.h>
#include <inttypes.h>

enum { MOST_TITLE_LINES = 50, CMX_COLUMNS = 7, FEWEST_SAMPLES = 10 };

typedef struct {
    char delimiter; /* 0 until the layout is known */
    bool skipped_edge;
    int column_of[KC_FIELD_COUNT];
    size_t columns; /* that a line needs to hold every field */
    kc_span *cells;
    size_t count, capacity;
    kc_bytes unquoted;
} table;

/* Copies a quoted cell's text to `unquoted`, and returns where its quotes end. A quotation mark
 * that is never closed is part of a name, and gives no cell. */
static const char *unquote(table *t, const char *start, const char *end, kc_span *cell)
{
    char *out = (char *)t->unquoted.data + t->unquoted.length;
    size_t length = 0;
    for (const char *at = start + 1; at < end; at++) {
        if (*at == '"' && (++at == end || *at != '"')) {
            *cell = (kc_span){out, length};
            t->unquoted.length += length;
            return at;
        }
        out[length++] = *at;
    }
    return start;
}

static kc_status split(table *t, kc_span line, char delimiter, kc_error *error)
{
    t->count = t->unquoted.length = 0;
    KC_CHECK(kc_bytes_reserve(&t->unquoted, line.length + KC_STREAM_PADDING, error));
    for (const char *at = line.data, *end = at + line.length; at <= end;) {
        KC_CHECK(kc_memory_reserve(&t->cells, &t->capacity, t->count + 1, sizeof *t->cells, error));
        while (at < end && *at == ' ')
            at++;
        kc_span cell = {0};
        const char *rest = at < end && *at == '"' ? unquote(t, at, end, &cell) : at;
        const char *stop = rest < end ? memchr(rest, delimiter, (size_t)(end - rest)) : NULL;
        stop = stop ? stop : end;
        if (!cell.data || kc_span_trim((kc_span){rest, (size_t)(stop - rest)}).length > 0)
            cell = (kc_span){at, (size_t)(stop - at)};
        t->cells[t->count++] = kc_span_trim(cell);
        at = stop + 1;
    }
    return KC_OK;
}

static bool is_blank(const table *t)
{
    for (size_t i = 0; i < t->count; i++)
        if (t->cells[i].length > 0)
            return false;
    return true;
}

static bool take_as_header(table *t)
{
    memset(t->column_of, -1, sizeof t->column_of);
    for (size_t i = 0; i < t->count; i++) {
        kc_listing_field field = kc_listing_field_of(t->cells[i]);
        if (field != KC_FIELD_COUNT && t->column_of[field] < 0) {
            t->column_of[field] = (int)i;
            t->columns = i + 1;
        }
    }
    return t->column_of[KC_FIELD_SOURCE] >= 0 && t->column_of[KC_FIELD_TARGET] >= 0 &&
           t->column_of[KC_FIELD_R] >= 0;
}

static bool take_as_cmx(table *t)
{
    static const int columns[KC_FIELD_COUNT] = {0, 1, 5, 2, 3, 4, 6};
    int64_t number;
    if (t->count < CMX_COLUMNS)
        return false;
    for (size_t i = 0; i < t->count; i++)
        if (i < (size_t)columns[KC_FIELD_R] ? !kc_number_parse_count(t->cells[i], &number)
                                            : i >= CMX_COLUMNS && t->cells[i].length > 0)
            return false;
    memcpy(t->column_of, columns, sizeof columns);
    t->columns = CMX_COLUMNS;
    return true;
}

/* Sets the delimiter if the line is a header, or the first line of export-cmx. */
static kc_status find_layout(table *t, kc_listing *listing, kc_span line, kc_error *error)
{
    for (const char *delimiter = "\t,;| "; *delimiter && !t->delimiter; delimiter++) {
        KC_CHECK(split(t, line, *delimiter, error));
        bool is_header = take_as_header(t);
        listing->numbered = !is_header && take_as_cmx(t);
        if (is_header || listing->numbered)
            t->delimiter = *delimiter;
    }
    listing->layout = listing->numbered                    ? "KINC export-cmx"
                      : t->column_of[KC_FIELD_SAMPLES] < 0 ? "text without samples"
                                                           : "text";
    return KC_OK;
}

/* With no header, a damaged first edge could pass for a title. */
static bool ends_in_samples(kc_span line)
{
    size_t digits = 0;
    while (digits < line.length && strchr("016789", line.data[line.length - 1 - digits]))
        digits++;
    return digits >= FEWEST_SAMPLES || (line.length > 0 && isdigit((unsigned char)line.data[0]) &&
                                        memchr(line.data, '\t', line.length));
}

static kc_status read_line(table *t, kc_listing *listing, kc_span line, kc_error *error)
{
    if (!t->delimiter) {
        KC_CHECK(find_layout(t, listing, line, error));
        if (listing->numbered && t->skipped_edge)
            return kc_fail(error, "the first edge that can be read follows one that cannot");
        t->skipped_edge |= !t->delimiter && ends_in_samples(line);
        if (!listing->numbered)
            return KC_OK;
    }
    KC_CHECK(split(t, line, t->delimiter, error));
    if (is_blank(t) || (t->count == 1 && kc_span_starts(line, "#")))
        return KC_OK;
    if (t->count < t->columns)
        return kc_fail(error, "has %zu of an edge's %zu columns; is the file cut short?", t->count,
                       t->columns);
    kc_span fields[KC_FIELD_COUNT] = {0};
    for (int field = 0; field < KC_FIELD_COUNT; field++)
        if (t->column_of[field] >= 0)
            fields[field] = t->cells[t->column_of[field]];
    /* Files that were joined end to end repeat their header. */
    if (kc_listing_field_of(fields[KC_FIELD_R]) == KC_FIELD_R)
        return KC_OK;
    /* No r reaches a thousand, so a comma in one can only be the decimal mark. */
    listing->decimal_comma = memchr(fields[KC_FIELD_R].data, ',', fields[KC_FIELD_R].length);
    return kc_listing_add(listing, fields, error);
}

kc_status kc_listing_read_columns(kc_listing *listing, kc_stream *stream, kc_error *error)
{
    kc_status status = KC_OK;
    table t = {0};
    while (t.delimiter || kc_stream_line_number(stream) < MOST_TITLE_LINES) {
        kc_span line;
        KC_TRY(kc_stream_line(stream, &line, error));
        if (!line.data)
            break;
        status = read_line(&t, listing, line, error);
        if (status != KC_OK) {
            kc_error_prefix(error, "line %" PRId64, kc_stream_line_number(stream));
            goto cleanup;
        }
    }
    if (!t.delimiter && kc_stream_line_number(stream) == 0)
        status = kc_fail(error, "the file is empty");
    else if (!t.delimiter)
        status = kc_fail(error, "not a network: it has neither a header with Source, Target and "
                                "Similarity_Score, nor the seven columns of KINC's export-cmx");
cleanup:
    free(t.cells);
    kc_bytes_free(&t.unquoted);
    return status;
}
