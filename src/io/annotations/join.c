#include "io/annotations/join.h"

#include "base/log.h"
#include "io/annotations/grid.h"
#include "io/text/heading.h"
#include "io/text/number.h"
#include "io/text/source.h"

#include <inttypes.h>

typedef struct {
    const kc_join_options *options;
    const kc_names *samples;
    int32_t *sorted; /* the samples by name */
    kc_grid grid;
    char delimiter;
    int32_t key;
    int32_t *first_row; /* of each sample, or -1 */
    int32_t *next_row;  /* for each row, the next of the same sample, or -1 */
    bool *in_conflict;  /* for each sample */
    kc_name_list conflicting_columns;
} table_join;

static int32_t sample_of(const table_join *join, int32_t row, int32_t column)
{
    return kc_names_find(join->samples, join->sorted, kc_grid_cell(&join->grid, row, column).data);
}

/* Links the rows to the samples through a column, and returns how many samples have a row. */
static int32_t link_rows(table_join *join, int32_t column)
{
    int32_t matched = 0;
    memset(join->first_row, -1, (size_t)join->samples->count * sizeof *join->first_row);
    for (int32_t row = join->grid.rows - 1; row >= 0; row--) {
        int32_t sample = sample_of(join, row, column);
        if (sample < 0)
            continue;
        matched += join->first_row[sample] < 0;
        join->next_row[row] = join->first_row[sample];
        join->first_row[sample] = row;
    }
    return matched;
}

static bool columns_agree(const table_join *join, int32_t one, int32_t other)
{
    for (int32_t row = 0; row < join->grid.rows; row++)
        if (sample_of(join, row, one) != sample_of(join, row, other))
            return false;
    return true;
}

static kc_status fail_unmatched(const table_join *join, kc_error *error)
{
    const kc_names *headings = &join->grid.headings;
    int32_t in_header = 0;
    for (int32_t i = 0; i < headings->count; i++)
        in_header += kc_names_find(join->samples, join->sorted, kc_names_get(headings, i)) >= 0;
    if (in_header > 1)
        return kc_fail(error,
                       "the samples are in its header; an annotation table has a row for each");
    kc_name_list first_row = {0};
    for (int32_t i = 0; join->grid.rows && i < headings->count; i++)
        kc_name_list_add(&first_row, kc_grid_cell(&join->grid, 0, i));
    return kc_fail(
        error,
        "no row names a sample of the matrix, such as '%.*s'; its first row is %s; spell "
        "the names exactly alike",
        KC_SHOW(kc_clean_span(join->samples, 0)), kc_name_list_text(&first_row));
}

static bool is_sample_heading(const table_join *join, int32_t column)
{
    return kc_heading_classify(kc_clean_span(&join->grid.headings, column)) == KC_HEADING_SAMPLE;
}

static kc_status choose_key(table_join *join, kc_error *error)
{
    const kc_names *headings = &join->grid.headings;
    const char *asked = join->options->sample_column;
    int32_t best = 0, rival = -1;
    int64_t number = 0;
    bool found = !asked;
    if (asked && !kc_number_parse_count(kc_span_of(asked), &number))
        number = 0;
    for (int32_t i = 0; i < headings->count; i++) {
        if (asked && strcmp(asked, kc_names_get(headings, i)) != 0 && number != i + 1)
            continue;
        found = true;
        int32_t score = 2 * link_rows(join, i);
        score += score && is_sample_heading(join, i);
        if (score > best) {
            best = score;
            join->key = i;
            rival = -1;
        } else if (score && score == best && !columns_agree(join, join->key, i)) {
            rival = i;
        }
    }
    if (!found)
        return kc_fail_usage(error, "--amx-sample-column: there is no column '%s'", asked);
    if (best == 0)
        return fail_unmatched(join, error);
    if (rival >= 0)
        return kc_fail(error,
                       "both column %d (%.*s) and column %d (%.*s) name the samples, in different "
                       "orders; choose one with --amx-sample-column",
                       join->key + 1, KC_SHOW(kc_clean_span(headings, join->key)), rival + 1,
                       KC_SHOW(kc_clean_span(headings, rival)));
    if (kc_names_find(join->samples, join->sorted, kc_names_get(headings, join->key)) >= 0)
        return kc_fail(error,
                       "line %" PRId64 " is the row of the sample '%.*s', not a header; add a line "
                       "that names the columns",
                       join->grid.header_line, KC_SHOW(kc_clean_span(headings, join->key)));
    link_rows(join, join->key);
    return KC_OK;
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
    kc_span heading = kc_clean_span(&join->grid.headings, column);
    kc_names cells = {0};
    kc_status status;
    bool has_conflict = false;
    for (int32_t sample = 0; sample < join->samples->count; sample++) {
        int32_t first = join->first_row[sample];
        kc_span cell = first < 0 ? kc_span_of("") : kc_grid_cell(&join->grid, first, column);
        bool differs = false;
        for (int32_t row = first; row >= 0; row = join->next_row[row])
            differs |= !kc_span_equals(cell, kc_grid_cell(&join->grid, row, column).data);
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
    for (int32_t row = 0; row < join->grid.rows; row++)
        if (sample_of(join, row, join->key) < 0)
            kc_name_list_add(&strangers, kc_grid_cell(&join->grid, row, join->key));
    for (int32_t sample = 0; sample < join->samples->count; sample++) {
        int32_t first = join->first_row[sample];
        if (first < 0 || join->next_row[first] >= 0)
            kc_name_list_add(first < 0                   ? &absent
                             : join->in_conflict[sample] ? &conflicts
                                                         : &repeats,
                             kc_clean_span(join->samples, sample));
    }
    kc_log_info("%s: %d annotation%s of %d samples, which column %d (%.*s) names%s%s%s", name,
                columns, columns == 1 ? "" : "s", join->samples->count - (int32_t)absent.count,
                join->key + 1, KC_SHOW(kc_clean_span(&join->grid.headings, join->key)),
                join->grid.recoded ? "; read as Windows-1252" : "",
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

kc_status kc_annotations_join(kc_annotations *annotations, const kc_names *samples,
                              const kc_join_options *options, kc_error *error)
{
    if (!options->path)
        return KC_OK;
    kc_status status;
    const char *name = kc_stream_name(options->path);
    kc_source source = {0};
    kc_annotations added = {0};
    table_join join = {.options = options, .samples = samples};
    KC_TRY(kc_stream_open(&source.records.stream, options->path, error));
    KC_TRY(kc_source_as_table(&source, options->delimiter, options->sheet, false, error));
    if (source.other_sheets.count && !options->sheet)
        kc_log_warning("%s: left out the sheets %s; choose one with --amx-sheet", name,
                       kc_name_list_text(&source.other_sheets));
    KC_TRY(kc_grid_read(&join.grid, &source.records, error));
    join.delimiter = source.records.delimiter;
    KC_TRY(kc_names_sort(samples, &join.sorted, error));
    KC_TRY(KC_ALLOCATE(join.first_row, samples->count, error));
    KC_TRY(KC_ALLOCATE(join.in_conflict, samples->count, error));
    KC_TRY(KC_ALLOCATE(join.next_row, join.grid.rows, error));
    KC_TRY(choose_key(&join, error));
    /* A column with no heading is empty, or R's row numbers. */
    for (int32_t i = 0; i < join.grid.headings.count; i++)
        if (i != join.key && *kc_names_get(&join.grid.headings, i))
            KC_TRY(add_column(&join, i, &added, error));
    report(&join, name, added.names.count);
    KC_TRY(kc_annotations_merge(annotations, &added, error));
cleanup:
    if (status != KC_OK)
        kc_error_prefix(error, "%s", name);
    kc_annotations_free(&added);
    kc_grid_free(&join.grid);
    kc_source_close(&source);
    free(join.sorted);
    free(join.first_row);
    free(join.next_row);
    free(join.in_conflict);
    return status;
}
