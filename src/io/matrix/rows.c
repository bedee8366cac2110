/* One thread cuts a batch of text into rows. All then parse them straight into the matrix, so
 * that memory holds the values and one batch. */
#include "io/matrix/rows.h"

#include "core/parallel.h"
#include "io/matrix/subset.h"
#include "io/text/head.h"

#include <inttypes.h>
#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>

enum { TASK_BYTES = 128 << 10, THREAD_BYTES = 1 << 20, MAX_BATCH_BYTES = 32 << 20 };

typedef struct {
    kc_reading *reading;
    kc_records *records;
    const kc_columns *columns;
    int32_t *runs; /* for each column, how many value columns follow each other from it */
    int32_t width; /* cells that a row must have */
    int32_t *kept; /* the name column, and the labels of samples or genes */
    int32_t kept_count;
    kc_names *labels; /* for each of `kept` */
    bool at_marker;
    bool only_counts; /* the values outgrew the memory, and the refusal needs the whole shape */
    int64_t comments;
    atomic_int_fast64_t underflows;
    pthread_mutex_t lock; /* of the columns' notes */
    size_t value_capacity;
    int32_t done;     /* rows before this batch */
    kc_record *batch; /* its rows */
    size_t count, capacity, rows_a_task;
} row_parser;

static int64_t count_cells(kc_span record, char delimiter)
{
    kc_cells cells = kc_cells_of(record, delimiter);
    int64_t count = 0;
    for (kc_cell cell; kc_cells_next(&cells, &cell);)
        count++;
    return count;
}

static kc_status fail_ragged(const row_parser *parser, const kc_record *row, int32_t expected,
                             kc_error *error)
{
    int64_t found = count_cells(row->text, parser->records->delimiter);
    return kc_fail(error, "line %" PRId64 " has %" PRId64 " fields where %d are expected; %s",
                   row->line, found, expected,
                   found < expected
                       ? "write NA for a missing value, and check that the file is whole"
                       : "remove the extra ones, or quote a name that holds the "
                         "delimiter");
}

kc_status kc_columns_refuse_word(const kc_column_note *note, kc_span heading, kc_error *error)
{
    return kc_fail(error,
                   "line %" PRId64 ", column %d (%.*s): '%s' is not a number; correct it, declare "
                   "it with --missing-value, or leave the column out with --ignore-columns",
                   note->line, note->column + 1, KC_SHOW(heading), note->word);
}

static kc_status take_word(row_parser *parser, const kc_record *row, int32_t column, kc_span text,
                           kc_error *error)
{
    kc_column_note found = {.column = column, .line = row->line};
    kc_column_note *note = parser->columns->notes ? &parser->columns->notes[column] : NULL;
    snprintf(found.word, sizeof found.word, "%.*s", KC_SHOW(text));
    if (!note || !note->takes_words)
        return kc_columns_refuse_word(&found, kc_clean_span(&parser->columns->headings, column),
                                      error);
    pthread_mutex_lock(&parser->lock);
    if (!note->line || row->line < note->line) {
        note->column = column, note->line = row->line;
        memcpy(note->word, found.word, sizeof note->word);
    }
    pthread_mutex_unlock(&parser->lock);
    return KC_OK;
}

static kc_status take_bad_cell(row_parser *parser, const kc_record *row, int32_t column,
                               kc_span text, kc_number_kind kind, kc_error *error)
{
    const kc_columns *columns = parser->columns;
    int64_t found = count_cells(row->text, parser->records->delimiter);
    if (found < parser->width || found > columns->headings.count + 1 ||
        (found > columns->headings.count && !kc_span_equals(text, "") && kind == KC_NUMBER_WORD &&
         kc_cells_pick(row->text, parser->records->delimiter, (int32_t)found - 1).text.length))
        return fail_ragged(parser, row, parser->width, error);
    const char *cause;
    if (kind == KC_NUMBER_TOO_LARGE)
        cause = "is too large: values are stored as float32, up to 3.4e38; rescale them";
    else if (kc_head_classify(text, NULL) == KC_NUMBER_FINITE)
        cause = columns->style.comma ? "does not fit the decimal commas of the other values; "
                                       "correct it, or choose the mark with --decimal"
                                     : "does not fit the decimal points of the other values; "
                                       "correct it, or choose the mark with --decimal";
    else
        return take_word(parser, row, column, text, error);
    return kc_fail(error, "line %" PRId64 ", column %d (%.*s): '%.*s' %s", row->line, column + 1,
                   KC_SHOW(kc_clean_span(&columns->headings, column)), KC_SHOW(text), cause);
}

/* Two stray quotes in a column of text would otherwise hide the rows between them. */
static bool swallows_rows(const row_parser *parser, kc_cell cell)
{
    if (!cell.quoted || !memchr(cell.text.data, '\n', cell.text.length))
        return false;
    return count_cells(cell.text, parser->records->delimiter) >= parser->width;
}

static kc_status parse_row(row_parser *parser, const kc_record *row, float *values, kc_error *error)
{
    const kc_columns *columns = parser->columns;
    char delimiter = parser->records->delimiter, mark = columns->style.comma ? ',' : '.';
    kc_cells cells = kc_cells_of(row->text, delimiter);
    const char *missing = parser->reading->options->missing;
    kc_cell cell;
    for (int32_t column = 0; column < parser->width; column++) {
        if (parser->runs[column] && mark != delimiter && !missing) {
            int32_t run = parser->runs[column];
            int32_t done = kc_number_parse_run(&cells.at, cells.end, delimiter, mark, values, run);
            values += done;
            column += done - (done == run);
            if (done == run)
                continue;
        }
        if (!kc_cells_next(&cells, &cell))
            return fail_ragged(parser, row, parser->width, error);
        if (columns->roles[column] == KC_ROLE_VALUE) {
            if (missing && kc_span_equals(cell.text, missing))
                cell.text.length = 0;
            kc_number_kind kind =
                kc_number_parse(kc_span_trim(cell.text), columns->style, values++);
            if (kind > KC_NUMBER_MISSING) {
                KC_CHECK(take_bad_cell(parser, row, column, cell.text, kind, error));
                values[-1] = NAN;
            }
            if (values[-1] == 0 && kc_number_underflowed(cell.text))
                atomic_fetch_add(&parser->underflows, 1);
        } else if (columns->roles[column] == KC_ROLE_EMPTY && cell.text.length) {
            return kc_fail(error,
                           "line %" PRId64 ", column %d: '%.*s' has no heading above it; add one, "
                           "or leave the column out with --ignore-columns",
                           row->line, column + 1, KC_SHOW(cell.text));
        } else if (swallows_rows(parser, cell)) {
            return kc_fail(error,
                           "line %" PRId64 ", column %d: a quote is not closed until a later row; "
                           "close or remove it",
                           row->line, column + 1);
        }
    }
    /* Where rows end in a delimiter, a short one would seem to end in an empty value. */
    if (cells.at > cells.end && columns->headings.count > parser->width && delimiter != ' ' &&
        cells.end[-1] == delimiter)
        return fail_ragged(parser, row, columns->headings.count, error);
    while (kc_cells_next(&cells, &cell))
        if (cell.text.length)
            return fail_ragged(parser, row, parser->width, error);
    return KC_OK;
}

static kc_status parse_task(void *context, int64_t index, int thread, kc_error *error)
{
    (void)thread;
    row_parser *parser = context;
    size_t first = (size_t)index * parser->rows_a_task;
    for (size_t i = first; i < KC_MIN(first + parser->rows_a_task, parser->count); i++) {
        float *values = kc_matrix_row(&parser->reading->dataset->matrix, parser->done + (int32_t)i);
        KC_CHECK(parse_row(parser, &parser->batch[i], values, error));
    }
    return KC_OK;
}

static kc_status keep_texts(row_parser *parser, const kc_record *row, kc_error *error)
{
    kc_cells cells = kc_cells_of(row->text, parser->records->delimiter);
    kc_cell cell = {{"", 0}, false};
    for (int32_t i = 0, column = 0; i < parser->kept_count; i++) {
        for (; column <= parser->kept[i]; column++)
            kc_cells_next(&cells, &cell);
        if (cell.text.length > KC_MAX_NAME_BYTES &&
            (parser->reading->transpose || parser->columns->roles[parser->kept[i]] == KC_ROLE_NAME))
            return kc_fail(error,
                           "line %" PRId64 ": the name '%.*s...' is longer than the limit of %d "
                           "bytes; is --delimiter right?",
                           row->line, KC_SHOW(cell.text), KC_MAX_NAME_BYTES);
        KC_CHECK(kc_cell_append(cell, &parser->labels[i], error));
    }
    return KC_OK;
}

/* A line that starts with # is a row only if it looks like one throughout. */
static bool is_comment(const row_parser *parser, kc_span record)
{
    if (!kc_record_is_comment(record))
        return false;
    kc_cells cells = kc_cells_of(record, parser->records->delimiter);
    bool has_number = false;
    for (int32_t column = 0; column < parser->width; column++) {
        kc_cell cell;
        if (!kc_cells_next(&cells, &cell))
            return true;
        if (parser->columns->roles[column] == KC_ROLE_VALUE)
            has_number |= kc_head_classify(cell.text, NULL) == KC_NUMBER_FINITE;
    }
    return !has_number;
}

static kc_status add_record(row_parser *parser, const kc_record *record, kc_error *error)
{
    const char *marker = parser->columns->end_marker;
    if (kc_record_is_blank(record->text, parser->records->delimiter))
        return KC_OK;
    if (parser->at_marker)
        return kc_fail(error,
                       "line %" PRId64 " follows the end of the table; give one table a file",
                       record->line);
    parser->at_marker = marker && kc_span_starts(record->text, marker);
    if (parser->at_marker)
        return KC_OK;
    if (is_comment(parser, record->text)) {
        parser->comments++;
        return KC_OK;
    }
    /* Before room is made for its values, so that memory stays in step with the text. */
    if (record->text.length + 1 < (size_t)parser->width)
        return fail_ragged(parser, record, parser->width, error);
    KC_CHECK(kc_memory_reserve(&parser->batch, &parser->capacity, parser->count + 1,
                               sizeof *parser->batch, error));
    parser->batch[parser->count++] = *record;
    return parser->only_counts ? KC_OK : keep_texts(parser, record, error);
}

static kc_status parse_batch(row_parser *parser, size_t bytes, int threads, kc_error *error)
{
    kc_matrix *matrix = &parser->reading->dataset->matrix;
    size_t rows = (size_t)parser->done + parser->count;
    if (parser->count == 0)
        return KC_OK;
    KC_CHECK(kc_reading_check_limits(parser->reading, (int64_t)rows, matrix->samples.count, error));
    parser->only_counts =
        !kc_reading_has_room(parser->reading, (int64_t)rows, matrix->samples.count);
    if (!parser->only_counts) {
        KC_CHECK(kc_memory_reserve(&matrix->values, &parser->value_capacity,
                                   rows * (size_t)matrix->samples.count + 1, sizeof(float), error));
        parser->rows_a_task = KC_DIVIDE_UP(parser->count, bytes / TASK_BYTES + 1);
        KC_CHECK(kc_parallel_for(threads, (int64_t)KC_DIVIDE_UP(parser->count, parser->rows_a_task),
                                 parse_task, parser, error));
    }
    parser->done = (int32_t)rows;
    parser->count = 0;
    return KC_OK;
}

static kc_status parse_all(row_parser *parser, kc_error *error)
{
    kc_records *records = parser->records;
    int threads = parser->reading->options->threads;
    threads = threads > 0 ? threads : kc_parallel_cores();
    for (;;) {
        kc_span window;
        kc_record record;
        kc_status cut = KC_OK;
        KC_CHECK(kc_stream_peek(records->stream,
                                KC_MIN((size_t)threads * THREAD_BYTES, MAX_BATCH_BYTES), &window,
                                error));
        size_t length = window.length;
        while (cut == KC_OK && kc_records_cut(records, &window, &record))
            cut = add_record(parser, &record, error);
        kc_stream_skip(records->stream, length - window.length);
        if (length == window.length) { /* a long record, or the end */
            KC_CHECK(kc_records_next(records, &record, error));
            if (!record.text.data)
                return KC_OK;
            cut = add_record(parser, &record, error);
        }
        /* A fault in an earlier row is reported first. */
        KC_CHECK(parse_batch(parser, length - window.length, threads, error));
        KC_CHECK(cut);
    }
}

static kc_status plan_columns(row_parser *parser, kc_error *error)
{
    const kc_columns *columns = parser->columns;
    kc_reading *reading = parser->reading;
    int32_t count = columns->headings.count;
    kc_name_list left_out = {0};
    KC_CHECK(KC_ALLOCATE(parser->runs, count + 1, error));
    KC_CHECK(KC_ALLOCATE(parser->kept, count, error));
    for (int32_t i = count - 1; i >= 0; i--)
        parser->runs[i] = columns->roles[i] == KC_ROLE_VALUE ? parser->runs[i + 1] + 1 : 0;
    for (int32_t i = 0; i < count; i++) {
        kc_role role = columns->roles[i];
        kc_span heading = kc_clean_span(&columns->headings, i);
        if (role != KC_ROLE_EMPTY)
            parser->width = i + 1;
        if (role == KC_ROLE_VALUE)
            KC_CHECK(kc_names_add(&reading->dataset->matrix.samples, heading.data, heading.length,
                                  error));
        else if (role == KC_ROLE_NAME || (role == KC_ROLE_LABEL && reading->transpose))
            parser->kept[parser->kept_count++] = i;
        else if (role != KC_ROLE_EMPTY)
            KC_CHECK(kc_dataset_omit(reading->dataset, "column", heading,
                                     role == KC_ROLE_LABEL
                                         ? "it describes the genes"
                                         : "it numbers the rows, or a flag leaves it out",
                                     error));
        if (role == KC_ROLE_LABEL && !reading->transpose && kc_gene_info_wants(heading))
            parser->kept[parser->kept_count++] = i;
        if (role == KC_ROLE_IGNORED || (role == KC_ROLE_LABEL && !reading->transpose))
            kc_name_list_add(&left_out, heading.length ? heading : kc_span_of("(no heading)"));
        if (role == KC_ROLE_NAME && i > 0 && heading.length)
            kc_reading_note(reading, "names from the column %.*s", KC_SHOW(heading));
    }
    if (left_out.count)
        kc_reading_note(reading, "left out the column%s %s", left_out.count > 1 ? "s" : "",
                        kc_name_list_text(&left_out));
    KC_CHECK(kc_reading_check_limits(reading, 1, reading->dataset->matrix.samples.count, error));
    return KC_ALLOCATE(parser->labels, parser->kept_count, error);
}

static kc_status hand_over_texts(row_parser *parser, kc_error *error)
{
    kc_matrix *matrix = &parser->reading->dataset->matrix;
    for (int32_t i = 0; i < parser->kept_count; i++) {
        int32_t column = parser->kept[i];
        if (parser->columns->roles[column] == KC_ROLE_NAME) {
            matrix->genes = parser->labels[i];
            parser->labels[i] = (kc_names){0};
        } else if (parser->reading->transpose) {
            KC_CHECK(kc_annotations_add(&parser->reading->row_annotations,
                                        kc_clean_span(&parser->columns->headings, column),
                                        &parser->labels[i], false, error));
        }
    }
    KC_CHECK(kc_reading_number(&matrix->genes, parser->done, error));
    for (int32_t i = 0; i < parser->kept_count && !parser->reading->transpose; i++)
        KC_CHECK(kc_gene_info_offer(&parser->reading->dataset->gene_info, &matrix->genes,
                                    kc_clean_span(&parser->columns->headings, parser->kept[i]),
                                    &parser->labels[i], error));
    return KC_OK;
}

kc_status kc_rows_read(kc_reading *reading, kc_records *records, const kc_columns *columns,
                       kc_error *error)
{
    kc_status status;
    row_parser parser = {.reading = reading,
                         .records = records,
                         .columns = columns,
                         .lock = PTHREAD_MUTEX_INITIALIZER};
    KC_TRY(plan_columns(&parser, error));
    KC_TRY(parse_all(&parser, error));
    KC_TRY(kc_reading_check_shape(reading, parser.done, reading->dataset->matrix.samples.count,
                                  error));
    if (columns->end_marker && !parser.at_marker)
        KC_TRY(
            kc_fail(error, "it ends before the line %s; download it again", columns->end_marker));
    if (parser.comments)
        kc_reading_note(reading, "left out comment lines among the rows: %" PRId64,
                        parser.comments);
    if (parser.underflows)
        kc_reading_note(reading, "values too small for float32, read as 0: %" PRId64,
                        (int64_t)parser.underflows);
    KC_TRY(hand_over_texts(&parser, error));
cleanup:
    for (int32_t i = 0; parser.labels && i < parser.kept_count; i++)
        kc_names_free(&parser.labels[i]);
    free(parser.labels);
    free(parser.kept);
    free(parser.runs);
    free(parser.batch);
    return status;
}
