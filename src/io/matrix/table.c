/* Delimited text of no fixed layout, which includes the tables of featureCounts, HTSeq and Salmon.
 */
#include "io/matrix/layout.h"

#include "io/text/heading.h"

#include <inttypes.h>
#include <stdio.h>

/* How many rows may tell a file that is no matrix. */
enum { LOOKALIKE_ROWS = 3 };

/* STAR's first counter is the same in its three strand modes, unlike in three merged samples. */
static bool is_one_star_sample(const kc_head_row *row, char delimiter)
{
    int64_t counts[3];
    if (row->extent != 4 ||
        !kc_span_equals(kc_cells_pick(row->record.text, delimiter, 0).text, "N_unmapped"))
        return false;
    for (int32_t i = 0; i < 3; i++)
        if (!kc_number_parse_count(kc_cells_pick(row->record.text, delimiter, i + 1).text,
                                   &counts[i]))
            return false;
    return counts[0] == counts[1] && counts[1] == counts[2];
}

/* Files that lie beside a matrix and look like one. */
static kc_status refuse_lookalikes(const kc_text_layout *layout, kc_error *error)
{
    for (int32_t i = 0; i < KC_MIN(layout->head.count, LOOKALIKE_ROWS); i++) {
        const kc_head_row *row = &layout->head.rows[i];
        if (is_one_star_sample(row, layout->delimiter))
            return kc_fail(
                error, "this is not an expression matrix but STAR's counts for one sample, in "
                       "three strand modes; merge one column of each sample's file into a table");
        if (i > 0 && kc_span_starts(row->record.text, "Unassigned_") &&
            kc_span_equals(kc_cells_pick(row[-1].record.text, layout->delimiter, 0).text,
                           "Assigned"))
            return kc_fail(error, "this is not an expression matrix but the summary of "
                                  "featureCounts; give the file of counts beside it");
    }
    return KC_OK;
}

static bool is_title(const kc_text_layout *layout, const kc_head_row *row)
{
    const kc_head_row *header = &layout->head.rows[layout->header];
    return layout->delimiter == ' ' || row->extent < header->extent ||
           row->filled < header->filled - 1;
}

/* A row with numbers was taken for the header, but the line above has a word for each sample, with
 * other separators: it may be the header, and that row a gene. */
static kc_status refuse_doubtful_header(const kc_text_layout *layout,
                                        const kc_read_options *options, kc_error *error)
{
    if (layout->header < 1 || options->header == KC_HEADER_YES)
        return KC_OK;
    const kc_head_row *header = &layout->head.rows[layout->header], *above = header - 1;
    kc_span corner = kc_cells_pick(header->record.text, layout->delimiter, 0).text;
    if (header->numbers == 0 || above->filled != 1 ||
        kc_heading_classify(corner) != KC_HEADING_OTHER)
        return KC_OK;
    for (const char *separator = " ,;\t"; *separator; separator++) {
        int32_t words = 0;
        kc_cell cell;
        for (kc_cells cells = kc_cells_of(above->record.text, *separator);
             kc_cells_next(&cells, &cell);)
            words += cell.text.length > 0;
        if (words > 1 && (words == layout->width || words == layout->width - 1))
            return kc_fail(error,
                           "line %" PRId64
                           " may be a title, or a header with other separators than the rows; "
                           "give it the rows' separators, or add --header yes if line %" PRId64
                           " names the samples",
                           above->record.line, header->record.line);
    }
    return KC_OK;
}

/* Other rows of text next to the header describe the samples. */
static kc_status keep_text_rows(kc_reading *reading, const kc_text_layout *layout,
                                const kc_columns *columns, kc_error *error)
{
    int32_t left_out = 0;
    for (int32_t row = 0; row < layout->body; row++) {
        const kc_head_row *measured = &layout->head.rows[row];
        if (row == layout->header)
            continue;
        if (layout->header < 0 || measured->is_comment ||
            (row < layout->header && is_title(layout, measured))) {
            left_out++;
            continue;
        }
        if (row > layout->header && 2 * measured->words <= layout->head.rows[layout->header].words)
            return kc_fail(error,
                           "line %" PRId64 ", '%.*s', holds words and no number; write NA for a "
                           "missing value, or remove the line",
                           measured->record.line, KC_SHOW(measured->record.text));
        kc_cells cells = kc_cells_of(measured->record.text, layout->delimiter);
        int32_t shift = measured->width < layout->width && columns->roles[0] != KC_ROLE_VALUE
                            ? layout->shift
                            : 0;
        kc_span name = kc_cells_pick(measured->record.text, layout->delimiter, 0).text;
        KC_CHECK(kc_columns_annotate(columns, shift ? kc_span_of("") : name, cells, shift,
                                     &reading->dataset->annotations, error));
        kc_reading_warn(reading,
                        "line %" PRId64
                        " holds text, so it is an annotation of the samples and no gene",
                        measured->record.line);
    }
    if (left_out)
        kc_reading_note(reading, "left out %d line%s of titles or comments", left_out,
                        left_out > 1 ? "s" : "");
    return KC_OK;
}

/* htseq-count writes no header. Its summary rows at the end tell that none is missing. */
static kc_status check_headerless(kc_reading *reading, bool is_certain, int64_t line,
                                  kc_error *error)
{
    const kc_matrix *matrix = &reading->dataset->matrix;
    int32_t last = matrix->genes.count - 1;
    bool is_htseq = last >= 0 && strstr(kc_names_get(&matrix->genes, last), "alignment_not_unique");
    kc_reading_note(reading, "no header, so the columns are numbered");
    if (is_certain || is_htseq || reading->options->header == KC_HEADER_NO ||
        matrix->samples.count < 2)
        return KC_OK;
    return kc_fail(error,
                   "line %" PRId64
                   " holds numbers, and no line above it names every sample; if they "
                   "are names, add --header yes; if there is no header, add --header no",
                   line);
}

static kc_status number_headings(kc_columns *columns, kc_error *error)
{
    int32_t count = columns->headings.count;
    kc_names_free(&columns->headings);
    for (int32_t i = 0, values = 0; i < count; i++) {
        char name[16] = "";
        if (columns->roles[i] == KC_ROLE_VALUE)
            snprintf(name, sizeof name, "%d", ++values);
        KC_CHECK(kc_names_add(&columns->headings, name, strlen(name), error));
    }
    return KC_OK;
}

static kc_status note_columns(const kc_text_layout *layout, kc_columns *columns, kc_error *error)
{
    KC_CHECK(KC_ALLOCATE(columns->notes, layout->width, error));
    for (int32_t i = 0; i < layout->width; i++) {
        columns->notes[i].is_kept = columns->roles[i] == KC_ROLE_KEPT;
        columns->notes[i].takes_words = layout->tallies[i].counts == layout->tallies[i].numbers;
    }
    return KC_OK;
}

kc_status kc_free_table_read(kc_reading *reading, kc_records *records, kc_error *error)
{
    kc_status status;
    const kc_read_options *options = reading->options;
    kc_text_layout layout = {0};
    kc_columns columns = {0};
    reading->is_free_form = true;
    layout.missing = records->missing = options->missing;
    KC_TRY(kc_head_read(&layout.head, records, true, error));
    layout.delimiter = records->delimiter;
    KC_TRY(refuse_lookalikes(&layout, error));
    KC_TRY(kc_text_layout_find_header(&layout, options, error));
    KC_TRY(refuse_doubtful_header(&layout, options, error));
    KC_TRY(kc_text_layout_assign_roles(&layout, &columns, reading, error));
    KC_TRY(kc_text_layout_find_style(&layout, &columns, options, error));
    if (!reading->transpose && !options->columns && layout.header >= 0)
        KC_TRY(note_columns(&layout, &columns, error));
    kc_columns_settle(&columns);
    if (layout.header < 0)
        KC_TRY(number_headings(&columns, error));
    if (!reading->dataset->format) { /* else a workbook */
        reading->dataset->format = "text";
        snprintf(reading->kind, sizeof reading->kind, "%s text%s",
                 kc_head_describe(layout.delimiter),
                 columns.style.comma ? " with decimal commas" : "");
    }
    KC_TRY(keep_text_rows(reading, &layout, &columns, error));
    int64_t first_line = layout.head.rows[layout.body].record.line;
    kc_head_skip_to(&layout.head, layout.body, records);
    KC_TRY(kc_rows_read(reading, records, &columns, error));
    if (layout.header < 0)
        KC_TRY(check_headerless(reading, layout.starts_with_gene, first_line, error));
    for (int32_t i = 0; i < layout.width; i++)
        if (columns.roles[i] == KC_ROLE_NAME)
            KC_TRY(kc_reading_doubt_rows(reading, kc_clean_span(&columns.headings, i), error));
    if (columns.notes)
        KC_TRY(kc_reading_drop_other_columns(reading, &columns, error));
cleanup:
    free(layout.head.rows);
    free(layout.tallies);
    kc_columns_free(&columns);
    return status;
}
