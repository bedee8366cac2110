#include "io/annotations/join.h"

#include "core/log.h"
#include "io/annotations/match.h"
#include "io/text/heading.h"
#include "io/text/number.h"
#include "io/text/source.h"

#include <inttypes.h>

/* More rows than this under the samples' names are genes. */
enum { MOST_ROWS_ACROSS = 1000 };

typedef struct {
    const kc_join_options *options;
    const kc_names *samples;
    kc_grid *grid;
    char delimiter;
    kc_sample_match match;
    int32_t key, rival; /* columns that name the samples, or -1 */
    int32_t *sample_of; /* each row's, or -1 */
    int32_t *next_row;  /* for each row, the next of the same sample, or -1 */
    bool *in_conflict;  /* for each sample */
    kc_name_list conflicting_columns;
} table_join;

static bool is_asked_for(const table_join *join, int32_t column)
{
    const char *asked = join->options->sample_column;
    int64_t number;
    return !asked || strcmp(asked, kc_names_get(&join->grid->headings, column)) == 0 ||
           (join->grid->rows && kc_span_equals(kc_grid_cell(join->grid, 0, column), asked)) ||
           (kc_number_parse_count(kc_span_of(asked), &number) && number == column + 1);
}

/* The column that names the most samples; then the one that spells them exactly, or is headed so.
 */
static kc_status choose_key(table_join *join, kc_error *error)
{
    const kc_grid *grid = join->grid;
    size_t bytes = (size_t)grid->rows * sizeof *join->sample_of;
    int64_t best = 0;
    free(join->sample_of);
    free(join->next_row);
    join->next_row = NULL;
    KC_CHECK(KC_ALLOCATE(join->sample_of, grid->rows, error));
    KC_CHECK(KC_ALLOCATE(join->next_row, grid->rows, error));
    join->key = join->rival = -1;
    for (int32_t i = 0; i < grid->headings.count; i++) {
        if (!is_asked_for(join, i))
            continue;
        int32_t *trial = join->next_row;
        kc_sample_match_column(&join->match, grid, i, trial);
        int64_t score =
            4 * (int64_t)join->match.found + 2 * !join->match.changed +
            (kc_heading_classify(kc_clean_span(&grid->headings, i)) == KC_HEADING_SAMPLE);
        if (join->match.found && score > best) {
            best = score;
            join->key = i;
            join->rival = -1;
            memcpy(join->sample_of, trial, bytes);
        } else if (join->match.found && score == best &&
                   memcmp(join->sample_of, trial, bytes) != 0) {
            join->rival = i;
        }
    }
    join->match.found = 0;
    if (join->key >= 0)
        kc_sample_match_column(&join->match, grid, join->key, join->sample_of);
    return KC_OK;
}

/* Turns the table if its samples run across the top. */
static kc_status start(table_join *join, kc_sample_sheet *sheet, const kc_names *samples,
                       kc_error *error)
{
    *join = (table_join){&sheet->options, samples, &sheet->grid, sheet->delimiter, .key = -1};
    KC_CHECK(kc_sample_match_open(&join->match, samples, error));
    KC_CHECK(choose_key(join, error));
    int32_t upright = join->match.found;
    if (2 * upright > KC_MIN(samples->count, join->grid->headings.count) ||
        join->grid->rows > MOST_ROWS_ACROSS)
        return KC_OK;
    KC_CHECK(kc_grid_turn(join->grid, error));
    KC_CHECK(choose_key(join, error));
    if (join->match.found > KC_MAX(upright, 1))
        return KC_OK;
    KC_CHECK(kc_grid_turn(join->grid, error));
    return choose_key(join, error);
}

static void finish(table_join *join)
{
    kc_sample_match_close(&join->match);
    free(join->sample_of);
    free(join->next_row);
    free(join->in_conflict);
}

static kc_status fail_unmatched(const table_join *join, kc_error *error)
{
    const kc_names *headings = &join->grid->headings;
    int32_t in_header = 0, asked = 0;
    kc_name_list first_row = {0};
    for (int32_t i = 0; i < headings->count; i++) {
        asked += is_asked_for(join, i);
        in_header +=
            kc_names_find(join->samples, join->match.sorted, kc_names_get(headings, i)) >= 0;
        if (join->grid->rows)
            kc_name_list_add(&first_row, kc_grid_cell(join->grid, 0, i));
    }
    if (!asked)
        return kc_fail_usage(error, "--amx-sample-column: there is no column '%s'",
                             join->options->sample_column);
    if (in_header > 1)
        return kc_fail(error,
                       "it has the samples in its header, and over %d rows; is this the matrix?",
                       MOST_ROWS_ACROSS);
    return kc_fail(
        error,
        "no row names a sample of the matrix, such as '%.*s'; its first row is %s; spell "
        "the names exactly alike",
        KC_SHOW(kc_clean_span(join->samples, 0)), kc_name_list_text(&first_row));
}

static kc_status check_key(const table_join *join, kc_error *error)
{
    const kc_names *headings = &join->grid->headings;
    if (join->key < 0)
        return fail_unmatched(join, error);
    kc_span heading = kc_clean_span(headings, join->key);
    if (join->rival >= 0)
        return kc_fail(error,
                       "both column %d (%.*s) and column %d (%.*s) name the samples, in different "
                       "orders; choose one with --amx-sample-column",
                       join->key + 1, KC_SHOW(heading), join->rival + 1,
                       KC_SHOW(kc_clean_span(headings, join->rival)));
    if (kc_names_find(join->samples, join->match.sorted, heading.data) >= 0)
        return kc_fail(error,
                       "line %" PRId64 " is the row of the sample '%.*s', not a header; add a line "
                       "that names the columns",
                       join->grid->header_line, KC_SHOW(heading));
    return KC_OK;
}

static void link_rows(table_join *join)
{
    int32_t *first_row = join->match.first_row;
    memset(first_row, -1, (size_t)join->samples->count * sizeof *first_row);
    for (int32_t row = join->grid->rows - 1; row >= 0; row--)
        if (join->sample_of[row] >= 0) {
            join->next_row[row] = first_row[join->sample_of[row]];
            first_row[join->sample_of[row]] = row;
        }
}

/* How many cells are not numbers in this style; `*example` is one of them. */
static int32_t count_words(const kc_names *cells, kc_number_style style, int32_t *numbers,
                           kc_span *example)
{
    int32_t words = 0;
    *numbers = 0;
    for (int32_t i = 0; i < cells->count; i++) {
        double value;
        kc_number_kind kind = kc_number_parse_double(kc_clean_span(cells, i), style, &value);
        *numbers += kind == KC_NUMBER_FINITE;
        if (kind > KC_NUMBER_MISSING && words++ == 0)
            *example = kc_clean_span(cells, i);
    }
    return words;
}

/* Respells a column of numbers that have decimal commas or grouped thousands. 1,234 could be
 * either, unless semicolons are the delimiter. */
static kc_status respell_numbers(const table_join *join, kc_names *cells, kc_span heading,
                                 kc_error *error)
{
    int32_t numbers;
    kc_span example, other;
    if (count_words(cells, (kc_number_style){0}, &numbers, &example) == 0)
        return KC_OK;
    bool with_comma = count_words(cells, (kc_number_style){true, true}, &numbers, &other) == 0;
    int32_t words = count_words(cells, (kc_number_style){false, true}, &numbers, &example);
    if (with_comma ? words == 0 && join->delimiter != ';' : words > 0) {
        if (numbers > 4 * words)
            kc_log_warning("%s: the column %.*s is taken as labels, not numbers, because of '%.*s'",
                           kc_stream_name(join->options->path), KC_SHOW(heading), KC_SHOW(example));
        return KC_OK;
    }
    kc_status status = KC_OK;
    kc_names typed = *cells;
    *cells = (kc_names){0};
    for (int32_t i = 0; status == KC_OK && i < typed.count; i++) {
        char text[KC_NUMBER_TEXT_BYTES];
        double value;
        kc_number_kind kind = kc_number_parse_double(kc_clean_span(&typed, i),
                                                     (kc_number_style){with_comma, true}, &value);
        status = kc_names_add(cells, text,
                              kind == KC_NUMBER_FINITE ? kc_number_format_double(value, text) : 0,
                              error);
    }
    kc_names_free(&typed);
    return status;
}

static kc_status add_column(table_join *join, int32_t column, kc_annotations *added,
                            kc_error *error)
{
    kc_span heading = kc_clean_span(&join->grid->headings, column);
    kc_names cells = {0};
    kc_status status;
    bool has_conflict = false;
    for (int32_t sample = 0; sample < join->samples->count; sample++) {
        int32_t first = join->match.first_row[sample];
        kc_span cell = first < 0 ? kc_span_of("") : kc_grid_cell(join->grid, first, column);
        bool differs = false;
        for (int32_t row = first; row >= 0; row = join->next_row[row])
            differs |= !kc_span_equals(cell, kc_grid_cell(join->grid, row, column).data);
        join->in_conflict[sample] |= differs;
        has_conflict |= differs;
        if (differs || (join->options->missing && kc_span_equals(cell, join->options->missing)))
            cell.length = 0;
        KC_TRY(kc_names_add(&cells, cell.data, cell.length, error));
    }
    if (has_conflict)
        kc_name_list_add(&join->conflicting_columns, heading);
    KC_TRY(respell_numbers(join, &cells, heading, error));
    KC_TRY(kc_annotations_add(added, heading, &cells, false, error));
cleanup:
    kc_names_free(&cells);
    return status;
}

static void report(table_join *join, const char *name, int32_t columns)
{
    kc_name_list strangers = {0}, absent = {0}, conflicts = {0}, repeats = {0};
    for (int32_t row = 0; row < join->grid->rows; row++)
        if (join->sample_of[row] < 0)
            kc_name_list_add(&strangers, kc_grid_cell(join->grid, row, join->key));
    for (int32_t sample = 0; sample < join->samples->count; sample++) {
        int32_t first = join->match.first_row[sample];
        if (first < 0 || join->next_row[first] >= 0)
            kc_name_list_add(first < 0                   ? &absent
                             : join->in_conflict[sample] ? &conflicts
                                                         : &repeats,
                             kc_clean_span(join->samples, sample));
    }
    kc_log_info("%s: %d annotation%s of %d samples, which column %d (%.*s) names%s%s%s", name,
                columns, columns == 1 ? "" : "s", join->samples->count - (int32_t)absent.count,
                join->key + 1, KC_SHOW(kc_clean_span(&join->grid->headings, join->key)),
                join->match.changed ? ", but for R's changes to their spelling" : "",
                repeats.count ? "; equal rows repeat for " : "", kc_name_list_text(&repeats));
    if (strangers.count)
        kc_log_warning("%s: left out rows that name no sample of the matrix: %s", name,
                       kc_name_list_text(&strangers));
    if (absent.count)
        kc_log_warning("%s: samples with no row, whose annotations are missing: %s", name,
                       kc_name_list_text(&absent));
    if (conflicts.count)
        kc_log_warning(
            "%s: the rows for %s contradict each other in %s; those cells count as missing", name,
            kc_name_list_text(&conflicts), kc_name_list_text(&join->conflicting_columns));
}

kc_status kc_sample_sheet_open(kc_sample_sheet *sheet, const kc_join_options *options,
                               kc_error *error)
{
    *sheet = (kc_sample_sheet){.options = *options};
    if (!options->path)
        return KC_OK;
    kc_status status;
    kc_source source = {0};
    kc_source_options text = {
        options->delimiter, options->sheet, {options->encoding, "--amx-encoding"}, false};
    KC_TRY(kc_stream_open(&source.records.stream, options->path, error));
    KC_TRY(kc_source_as_table(&source, text, error));
    if (source.other_sheets.count && !options->sheet)
        kc_log_warning("%s: left out the sheets %s; choose one with --amx-sheet",
                       kc_stream_name(options->path), kc_name_list_text(&source.other_sheets));
    KC_TRY(kc_grid_read(&sheet->grid, &source.records, error));
    sheet->delimiter = source.records.delimiter;
cleanup:
    if (status != KC_OK)
        kc_error_prefix(error, "%s", kc_stream_name(options->path));
    kc_source_close(&source);
    return status;
}

kc_status kc_sample_sheet_find(kc_sample_sheet *sheet, const kc_names *names, bool *named,
                               int32_t *count, kc_error *error)
{
    table_join join;
    *count = 0;
    if (!sheet->options.path)
        return KC_OK;
    kc_status status = start(&join, sheet, names, error);
    if (status == KC_OK)
        *count = join.match.found;
    for (int32_t i = 0; named && *count && i < names->count; i++)
        named[i] = join.match.first_row[i] >= 0;
    finish(&join);
    return status;
}

kc_status kc_sample_sheet_join(kc_sample_sheet *sheet, kc_annotations *annotations,
                               const kc_names *samples, kc_error *error)
{
    if (!sheet->options.path)
        return KC_OK;
    kc_status status;
    const char *name = kc_stream_name(sheet->options.path);
    kc_annotations added = {0};
    table_join join;
    KC_TRY(start(&join, sheet, samples, error));
    if (join.key >= 0 && join.sample_of[0] < 0) {
        KC_TRY(kc_grid_lower_header(join.grid, join.key, error));
        KC_TRY(choose_key(&join, error));
    }
    KC_TRY(check_key(&join, error));
    KC_TRY(KC_ALLOCATE(join.in_conflict, samples->count, error));
    link_rows(&join);
    /* A column with no heading is empty, or R's row numbers. */
    for (int32_t i = 0; i < sheet->grid.headings.count; i++)
        if (i != join.key && *kc_names_get(&sheet->grid.headings, i))
            KC_TRY(add_column(&join, i, &added, error));
    report(&join, name, added.names.count);
    KC_TRY(kc_annotations_merge(annotations, &added, error));
cleanup:
    if (status != KC_OK)
        kc_error_prefix(error, "%s", name);
    kc_annotations_free(&added);
    finish(&join);
    return status;
}

void kc_sample_sheet_close(kc_sample_sheet *sheet)
{
    kc_grid_free(&sheet->grid);
}

kc_status kc_annotations_join(kc_annotations *annotations, const kc_names *samples,
                              const kc_join_options *options, kc_error *error)
{
    kc_sample_sheet sheet;
    kc_status status = kc_sample_sheet_open(&sheet, options, error);
    if (status == KC_OK)
        status = kc_sample_sheet_join(&sheet, annotations, samples, error);
    kc_sample_sheet_close(&sheet);
    return status;
}
