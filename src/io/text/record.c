#include "io/text/record.h"

#include <inttypes.h>

/* A quote that is not closed within this many bytes of its line's end is an ordinary character. */
enum { QUOTE_REACH = 64 << 10 };

static inline bool is_delimiter(char byte, char delimiter)
{
    return byte == delimiter || (delimiter == ' ' && byte == '\t');
}

static inline bool is_padding(char byte, char delimiter)
{
    return byte == ' ' || (byte == '\t' && delimiter != '\t');
}

static const char *skip_padding(const char *at, const char *end, char delimiter)
{
    while (at < end && is_padding(*at, delimiter))
        at++;
    return at;
}

static const char *find_delimiter(const char *at, const char *end, char delimiter)
{
    while (at < end && !is_delimiter(*at, delimiter))
        at++;
    return at;
}

static bool ends_cell(const char *at, const char *end, char delimiter)
{
    if (delimiter != ' ')
        at = skip_padding(at, end, delimiter);
    return at == end || is_delimiter(*at, delimiter) || *at == '\n' || *at == '\r';
}

/* The quote that closes the one at `open`; `end` if none comes; NULL if the cell is not a quoted
 * one after all. A quote inside is doubled or, as R writes it, follows a backslash. */
static const char *find_closing(const char *open, const char *end, char delimiter)
{
    for (const char *at = open + 1; (at = memchr(at, '"', (size_t)(end - at)));) {
        bool doubled = at + 1 < end && at[1] == '"', escaped = at[-1] == '\\';
        if (doubled)
            at += escaped && ends_cell(at + 2, end, delimiter) ? 1 : 2;
        else if (ends_cell(at + 1, end, delimiter))
            return at;
        else if (escaped)
            at++;
        else
            return NULL;
    }
    return end;
}

static const char *find_line_end(const char *at, const char *end)
{
    const char *feed = memchr(at, '\n', (size_t)(end - at));
    return feed ? feed : end;
}

/* Where the record at the front of `window` ends, or NULL if that takes more bytes to tell. */
static const char *find_record_end(kc_span window, char delimiter, bool ended, int64_t *lines)
{
    const char *end = window.data + window.length, *stop = find_line_end(window.data, end);
    const char *at = window.data, *quote;
    while ((quote = memchr(at, '"', (size_t)(stop - at)))) {
        const char *before = quote;
        while (before > at && is_padding(before[-1], delimiter) && delimiter != ' ')
            before--;
        at = quote + 1;
        if (before > window.data && !is_delimiter(before[-1], delimiter))
            continue;
        const char *reach = end - stop > QUOTE_REACH ? stop + QUOTE_REACH : end;
        const char *closing = find_closing(quote, reach, delimiter);
        if ((!closing || closing > stop) && reach == end && !ended)
            return NULL;
        if (!closing || closing == reach)
            continue;
        for (at = closing + 1; stop < at; ++*lines)
            stop = find_line_end(stop + 1, end);
    }
    return stop < end || ended ? stop : NULL;
}

bool kc_records_cut(kc_records *records, kc_span *window, kc_record *record)
{
    int64_t lines = 1;
    bool ended = kc_stream_ended(records->stream);
    const char *stop =
        window->length ? find_record_end(*window, records->delimiter, ended, &lines) : NULL;
    if (!stop)
        return false;
    size_t length = (size_t)(stop - window->data);
    if (length > KC_MAX_LINE_BYTES || records->lines >= KC_MAX_LINES)
        return false;
    *record = (kc_record){{window->data, length}, records->lines + 1};
    while (record->text.length && record->text.data[record->text.length - 1] == '\r')
        record->text.length--;
    *window = kc_span_after(*window, KC_MIN(length + 1, window->length));
    records->lines += lines;
    return true;
}

kc_status kc_records_next(kc_records *records, kc_record *record, kc_error *error)
{
    const size_t enough = KC_MAX_LINE_BYTES + QUOTE_REACH + 2;
    for (size_t wanted = 1;;) {
        kc_span window;
        KC_CHECK(kc_stream_peek(records->stream, wanted, &window, error));
        size_t length = window.length;
        *record = (kc_record){{NULL, 0}, records->lines + 1};
        if (length == 0 || kc_records_cut(records, &window, record)) {
            kc_stream_skip(records->stream, length - window.length);
            return KC_OK;
        }
        if (records->lines >= KC_MAX_LINES)
            return kc_fail(error, "it has more than the limit of %d lines; use a part of it",
                           KC_MAX_LINES);
        if (length >= enough || kc_stream_ended(records->stream))
            return kc_fail(error,
                           "line %" PRId64 " is longer than the limit of %d MiB; is this a table?",
                           record->line, (int)(KC_MAX_LINE_BYTES >> 20));
        wanted = KC_MIN(2 * length, enough);
    }
}

bool kc_cells_next(kc_cells *cells, kc_cell *cell)
{
    const char *end = cells->end;
    char delimiter = cells->delimiter;
    *cell = (kc_cell){{end, 0}, false};
    if (cells->at > end)
        return false;
    const char *start = skip_padding(cells->at, end, delimiter);
    if (start == end && delimiter == ' ')
        return false;
    const char *closing = start < end && *start == '"' ? find_closing(start, end, delimiter) : NULL;
    cell->quoted = closing && closing < end;
    const char *stop = find_delimiter(cell->quoted ? closing : start, end, delimiter);
    cells->at = stop + 1;
    while (stop > start && is_padding(stop[-1], delimiter))
        stop--;
    cell->text = cell->quoted ? (kc_span){start + 1, (size_t)(closing - start - 1)}
                              : (kc_span){start, (size_t)(stop - start)};
    return true;
}

kc_cell kc_cells_pick(kc_span record, char delimiter, int32_t column)
{
    kc_cells cells = kc_cells_of(record, delimiter);
    kc_cell cell;
    while (kc_cells_next(&cells, &cell) && column > 0)
        column--;
    return cell;
}

bool kc_record_is_blank(kc_span record, char delimiter)
{
    kc_cells cells = kc_cells_of(record, delimiter);
    for (kc_cell cell; kc_cells_next(&cells, &cell);)
        if (cell.text.length)
            return false;
    return true;
}

bool kc_record_is_comment(kc_span record)
{
    return kc_span_starts(record, "#");
}

kc_status kc_cell_append(kc_cell cell, kc_names *names, kc_error *error)
{
    const char *text = cell.text.data;
    size_t length = cell.text.length, kept = 0;
    KC_CHECK(kc_names_add(names, text, length, error));
    if (!cell.quoted || !memchr(text, '"', length))
        return KC_OK;
    char *name = (char *)names->text.data + names->starts[names->count - 1];
    for (size_t at = 0; at < length;) {
        size_t quotes = 0;
        while (at + quotes < length && text[at + quotes] == '"')
            quotes++;
        if (quotes % 2 == 1 && kept && name[kept - 1] == '\\')
            kept--;
        memset(name + kept, '"', (quotes + 1) / 2);
        kept += (quotes + 1) / 2;
        at += quotes;
        if (!quotes)
            name[kept++] = text[at++];
    }
    name[kept] = '\0';
    names->text.length -= length - kept;
    return KC_OK;
}

kc_status kc_cell_write(kc_span text, bool guard_hash, kc_bytes *out, kc_error *error)
{
    bool plain =
        kc_span_trim(text).length == text.length && !(guard_hash && kc_record_is_comment(text));
    for (size_t i = 0; plain && i < text.length; i++)
        plain = text.data[i] != '"' && (unsigned char)text.data[i] >= ' ';
    if (plain)
        return kc_bytes_append(out, text.data, text.length, error);
    KC_CHECK(kc_bytes_reserve(out, 2 * text.length + 2, error));
    out->data[out->length++] = '"';
    for (size_t i = 0; i < text.length; i++) {
        if (text.data[i] == '"')
            out->data[out->length++] = '"';
        out->data[out->length++] = (unsigned char)text.data[i] < ' ' ? ' ' : text.data[i];
    }
    out->data[out->length++] = '"';
    return KC_OK;
}
