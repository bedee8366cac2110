#include "io/xlsx/sheet.h"

#include "io/text/clean.h"
#include "io/text/number.h"
#include "io/text/record.h"
#include "io/xlsx/merges.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <time.h>

enum {
    MAX_ROWS = 1 << 20,
    MAX_COLUMNS = 1 << 14,
    MAX_CELL_BYTES = 1 << 20,
    MAX_STRINGS = 50000000
};

/* The text of a sheet may be this many times its archive, and so many bytes more. */
enum { MAX_GROWTH = 200, ANY_GROWTH_BYTES = 64 << 20 };

/* The runs of a cell's or a shared string's text, less any guide to its pronunciation. */
typedef struct {
    kc_bytes text;
    bool in_guide;
} run_collector;

typedef struct {
    run_collector runs;
    kc_names *strings;
} string_reader;

/* A date's style is easily left on a number, so the other cells of its column decide. */
typedef struct {
    int32_t numbers, dates, early_dates;
} column_tally;

typedef struct {
    const kc_sheet_tables *tables;
    column_tally *tallies;
    int64_t first_numeric_row; /* dates above it are headings */
    bool is_tallied;           /* by an earlier pass */
    kc_merges merges;
    kc_bytes *out;
    size_t most_bytes;
    run_collector runs;
    int64_t row, lines; /* the current row, from 1; the line feeds written */
    int32_t column, tabs, width;
    char type[12];
    bool is_date, has_formula, has_value;
} sheet_reader;

static kc_span text_of(const run_collector *runs)
{
    return (kc_span){runs->text.length ? (char *)runs->text.data : "", runs->text.length};
}

/* _x000D_ stands for a character that XML cannot hold, and _x005F_ for the underscore. */
static kc_status collect_run(run_collector *runs, kc_span text, kc_error *error)
{
    if (runs->text.length > MAX_CELL_BYTES)
        return kc_fail(error, "a cell passes the limit of %d MiB", MAX_CELL_BYTES >> 20);
    KC_CHECK(kc_bytes_reserve(&runs->text, text.length, error));
    while (text.length && !runs->in_guide) {
        bool is_escape = kc_span_starts(text, "_x00") && text.length >= 7 && text.data[6] == '_' &&
                         isxdigit((unsigned char)text.data[5]);
        bool is_control = is_escape && (text.data[4] == '0' || text.data[4] == '1');
        bool is_underscore = kc_span_starts(text, "_x005F_");
        runs->text.data[runs->text.length++] = is_control ? ' ' : text.data[0];
        text = kc_span_after(text, is_control || is_underscore ? 7 : 1);
    }
    return KC_OK;
}

static kc_status open_string(void *context, const char *element, const char **attributes,
                             kc_error *error)
{
    (void)attributes, (void)error;
    string_reader *reader = context;
    reader->runs.in_guide |= strcmp(element, "rPh") == 0;
    return KC_OK;
}

static kc_status close_string(void *context, const char *element, kc_span text, kc_error *error)
{
    string_reader *reader = context;
    reader->runs.in_guide &= strcmp(element, "rPh") != 0;
    if (strcmp(element, "t") == 0)
        return collect_run(&reader->runs, text, error);
    if (strcmp(element, "si") != 0)
        return KC_OK;
    if (reader->strings->count == MAX_STRINGS || reader->strings->text.length > KC_MAX_HELD_BYTES)
        return kc_fail(error, "the workbook has too much text; save the sheet as CSV");
    text = text_of(&reader->runs);
    reader->runs.text.length = 0;
    return kc_names_add(reader->strings, text.data, text.length, error);
}

kc_status kc_sheet_read_strings(kc_span archive, const char *part, kc_sheet_tables *tables,
                                kc_error *error)
{
    string_reader reader = {.strings = &tables->strings};
    kc_status status = kc_package_parse(archive, part, (kc_xml_handlers){open_string, close_string},
                                        &reader, error);
    kc_bytes_free(&reader.runs.text);
    return status;
}

static kc_status fail_order(const sheet_reader *reader, kc_error *error)
{
    return kc_fail(error, "the workbook is damaged (at row %" PRId64 "); save it again",
                   reader->row);
}

static kc_status open_cell(sheet_reader *reader, const char **attributes, kc_error *error)
{
    const kc_bytes *styles = &reader->tables->date_styles;
    int32_t column = 0;
    int64_t style;
    for (const char *at = kc_xml_attribute(attributes, "r");
         *at >= 'A' && *at <= 'Z' && column <= MAX_COLUMNS; at++)
        column = 26 * column + (*at - 'A' + 1);
    column = column ? column : reader->column + 1;
    if (column <= reader->column || column > MAX_COLUMNS || reader->row == 0)
        return fail_order(reader, error);
    reader->column = column;
    const char *type = kc_xml_attribute(attributes, "t");
    size_t length = strnlen(type, sizeof reader->type - 1);
    memcpy(reader->type, type, length);
    reader->type[length] = '\0';
    reader->is_date =
        kc_number_parse_count(kc_span_of(kc_xml_attribute(attributes, "s")), &style) &&
        (size_t)style < styles->length && styles->data[style];
    reader->has_formula = reader->has_value = false;
    reader->runs.text.length = 0;
    return KC_OK;
}

static kc_status open_element(void *context, const char *element, const char **attributes,
                              kc_error *error)
{
    sheet_reader *reader = context;
    if (strcmp(element, "c") == 0)
        return open_cell(reader, attributes, error);
    if (strcmp(element, "mergeCell") == 0 && !reader->is_tallied)
        return kc_merges_add(&reader->merges, kc_xml_attribute(attributes, "ref"), error);
    reader->has_formula |= strcmp(element, "f") == 0;
    reader->runs.in_guide |= strcmp(element, "rPh") == 0;
    if (strcmp(element, "row") != 0)
        return KC_OK;
    int64_t row;
    if (!kc_number_parse_count(kc_span_of(kc_xml_attribute(attributes, "r")), &row))
        row = reader->row + 1;
    if (row <= reader->row || row > MAX_ROWS)
        return fail_order(reader, error);
    reader->row = row;
    reader->column = reader->tabs = 0;
    return KC_OK;
}

static bool holds_numbers(const column_tally *tally)
{
    return tally->numbers >= tally->dates || 4 * tally->early_dates > tally->dates;
}

static void tally_number(sheet_reader *reader, kc_span text)
{
    enum { DAYS_TO_1910 = 3654 };
    column_tally *tally = &reader->tallies[reader->column];
    double value;
    if (reader->is_tallied) {
        reader->is_date &= !holds_numbers(tally) || reader->row < reader->first_numeric_row;
    } else if (reader->is_date) {
        tally->dates++;
        tally->early_dates +=
            kc_number_parse_double(text, (kc_number_style){0}, &value) == KC_NUMBER_FINITE &&
            value < DAYS_TO_1910;
    } else if (tally->numbers++ == 0 && !reader->first_numeric_row) {
        reader->first_numeric_row = reader->row;
    }
}

/* A number as it was typed, not with the 17 digits that are stored; or a date. */
static kc_span show_number(const sheet_reader *reader, kc_span text, char *shown)
{
    enum { DAY = 86400, DAYS_1900_TO_1970 = 25569, DAYS_1904_TO_1970 = 24107, LAST_DAY = 2958465 };
    double value;
    if ((!reader->is_date && text.length < 17) ||
        kc_number_parse_double(text, (kc_number_style){0}, &value) != KC_NUMBER_FINITE)
        return text;
    if (!reader->is_date || value < 0 || value > LAST_DAY)
        return (kc_span){shown, kc_number_format_double(value, shown)};
    time_t seconds =
        (time_t)llround(value * DAY) -
        (time_t)DAY * (reader->tables->counts_from_1904 ? DAYS_1904_TO_1970 : DAYS_1900_TO_1970);
    struct tm date;
    gmtime_r(&seconds, &date);
    return (kc_span){shown, strftime(shown, KC_NUMBER_TEXT_BYTES,
                                     seconds % DAY ? "%Y-%m-%d %H:%M:%S" : "%Y-%m-%d", &date)};
}

static kc_status repeat(sheet_reader *reader, char byte, int64_t count, kc_error *error)
{
    if (reader->out->length > reader->most_bytes)
        return kc_fail(error, "the sheet is too large for its kind; clear the cells outside the "
                              "table, or save it as CSV");
    KC_CHECK(kc_bytes_reserve(reader->out, (size_t)count + 1, error));
    memset(reader->out->data + reader->out->length, byte, (size_t)count);
    reader->out->length += (size_t)count;
    return KC_OK;
}

static kc_status close_cell(sheet_reader *reader, kc_error *error)
{
    char shown[KC_NUMBER_TEXT_BYTES];
    kc_span text = text_of(&reader->runs);
    bool is_number = !*reader->type || strcmp(reader->type, "n") == 0;
    int64_t index;
    if (reader->has_formula && text.length == 0 && (is_number || !reader->has_value))
        return kc_fail(error,
                       "row %" PRId64 ", column %d: a formula has no stored result; open the "
                       "workbook in a spreadsheet program and save it",
                       reader->row, reader->column);
    if (text.length && strcmp(reader->type, "s") == 0) {
        if (!kc_number_parse_count(text, &index) || index >= reader->tables->strings.count)
            return fail_order(reader, error);
        text = kc_clean_span(&reader->tables->strings, (int32_t)index);
    } else if (text.length && strcmp(reader->type, "b") == 0) {
        text = kc_span_of(kc_span_equals(text, "0") ? "FALSE" : "TRUE");
    } else if (text.length && is_number) {
        tally_number(reader, text);
        text = show_number(reader, text, shown);
    }
    text = kc_span_trim(text);
    if (text.length == 0)
        return KC_OK;
    if (reader->row == 0 || reader->column <= reader->tabs)
        return fail_order(reader, error);
    KC_CHECK(repeat(reader, '\n', reader->row - 1 - reader->lines, error));
    KC_CHECK(repeat(reader, '\t', reader->column - 1 - reader->tabs, error));
    reader->lines = reader->row - 1;
    reader->tabs = reader->column - 1;
    reader->width = KC_MAX(reader->width, reader->column);
    return kc_cell_write(text, false, reader->out, error);
}

static kc_status close_element(void *context, const char *element, kc_span text, kc_error *error)
{
    sheet_reader *reader = context;
    if (strcmp(element, "c") == 0)
        return close_cell(reader, error);
    reader->runs.in_guide &= strcmp(element, "rPh") != 0;
    if (strcmp(element, "v") != 0 && strcmp(element, "t") != 0)
        return KC_OK;
    reader->has_value = true;
    return collect_run(&reader->runs, text, error);
}

static kc_status parse_cells(sheet_reader *reader, kc_span archive, const char *part,
                             kc_error *error)
{
    reader->out->length = 0;
    reader->row = reader->lines = 0;
    return kc_package_parse(archive, part, (kc_xml_handlers){open_element, close_element}, reader,
                            error);
}

kc_status kc_sheet_read(kc_span archive, const char *part, const kc_sheet_tables *tables,
                        kc_bytes *text, kc_error *error)
{
    kc_status status;
    kc_bytes lines = {0};
    sheet_reader reader = {
        .tables = tables,
        .out = &lines,
        .most_bytes = KC_MIN(KC_MAX_HELD_BYTES, archive.length * MAX_GROWTH + ANY_GROWTH_BYTES)};
    KC_TRY(KC_ALLOCATE(reader.tallies, MAX_COLUMNS + 1, error));
    KC_TRY(parse_cells(&reader, archive, part, error));
    for (int32_t i = 1; i <= reader.width; i++)
        reader.is_tallied |= reader.tallies[i].dates && holds_numbers(&reader.tallies[i]);
    if (reader.is_tallied)
        KC_TRY(parse_cells(&reader, archive, part, error));
    KC_TRY(kc_merges_fill(&reader.merges, (kc_span){(char *)lines.data, lines.length}, reader.width,
                          reader.most_bytes, text, error));
cleanup:
    free(reader.tallies);
    free(reader.merges.items);
    kc_bytes_free(&lines);
    kc_bytes_free(&reader.runs.text);
    return status;
}
