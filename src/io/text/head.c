#include "io/text/head.h"

#include <inttypes.h>

enum {
    HEAD_BYTES = 256 << 10, /* the head is at least this long, or has MAX_ROWS */
    LONG_HEAD_BYTES = 8 << 20,
    MAX_ROWS = 1000,
    MIN_ROWS = 32,
    MIN_LONG_ROWS = 3,
    MAX_HEAD_LINES = 100000,
    SCORED_ROWS = 20, /* the last of the head: the first may be titles */
    SCORED_CELLS = 200,
    LEAST_SAMPLES = 2,
};

kc_number_kind kc_head_classify(kc_span cell, const char *missing)
{
    float value;
    cell = kc_span_trim(cell);
    kc_number_kind kind = kc_number_parse(cell, (kc_number_style){false, true}, &value);
    if (kind == KC_NUMBER_WORD && missing && kc_span_equals(cell, missing))
        return KC_NUMBER_MISSING;
    if (kind == KC_NUMBER_WORD)
        kind = kc_number_parse(cell, (kc_number_style){true, true}, &value);
    return kind == KC_NUMBER_TOO_LARGE ? KC_NUMBER_FINITE : kind;
}

static void measure(kc_head_row *row, const kc_records *records, int32_t most_cells)
{
    kc_cells cells = kc_cells_of(row->record.text, records->delimiter);
    for (kc_cell cell; row->width < most_cells && kc_cells_next(&cells, &cell);) {
        row->width++;
        if (cell.text.length == 0)
            continue;
        row->extent = row->width;
        if (row->filled++ == 0)
            continue;
        kc_number_kind kind = kc_head_classify(cell.text, records->missing);
        row->numbers += kind == KC_NUMBER_FINITE;
        row->words += kind == KC_NUMBER_WORD;
    }
}

/* Which rows make the head depends on the text alone, not on how it arrives. */
static kc_status cut_rows(kc_head *head, kc_records records, kc_error *error)
{
    const size_t most = 3 * KC_MAX_LINE_BYTES;
    for (size_t wanted = 2 * HEAD_BYTES;; wanted *= 2) {
        kc_span window;
        kc_records cursor = records;
        kc_record record;
        int32_t content = 0;
        KC_CHECK(kc_stream_peek(records.stream, KC_MIN(wanted, most), &window, error));
        head->start = window.data;
        head->count = 0;
        while (kc_records_cut(&cursor, &window, &record)) {
            size_t used = (size_t)(window.data - head->start);
            if (!kc_record_is_blank(record.text, records.delimiter)) {
                KC_CHECK(kc_memory_reserve(&head->rows, &head->capacity, (size_t)head->count + 1,
                                           sizeof *head->rows, error));
                bool is_comment = kc_record_is_comment(record.text);
                head->rows[head->count++] = (kc_head_row){record, .is_comment = is_comment};
                content += !is_comment;
            }
            if (content >= MAX_ROWS || (content >= MIN_ROWS && used >= HEAD_BYTES) ||
                (content >= MIN_LONG_ROWS && used >= LONG_HEAD_BYTES))
                return KC_OK;
            if (cursor.lines >= MAX_HEAD_LINES)
                return content ? KC_OK
                               : kc_fail(error, "its first %d lines hold no table", MAX_HEAD_LINES);
        }
        if (window.length > KC_MAX_LINE_BYTES + HEAD_BYTES ||
            (window.length && kc_stream_ended(records.stream)))
            return kc_fail(error,
                           "line %" PRId64 " is longer than the limit of %d MiB; is this a table?",
                           cursor.lines + 1, (int)(KC_MAX_LINE_BYTES >> 20));
        if (kc_stream_ended(records.stream) || wanted >= most)
            return KC_OK;
    }
}

/* How well a delimiter splits the last rows of the head. */
typedef struct {
    int32_t rows, numeric_rows, agreeing_rows;
    int64_t values; /* less words, in the numeric rows */
} delimiter_score;

static bool has_row_of_numbers(const kc_head *head, const kc_records *records)
{
    for (int32_t i = 0; i < head->count; i++) {
        kc_head_row row = {.record = head->rows[i].record};
        measure(&row, records, SCORED_CELLS);
        if (!head->rows[i].is_comment && row.numbers >= LEAST_SAMPLES)
            return true;
    }
    return false;
}

/* A gene with every value missing counts as numeric, or a number in its name would decide. Empty
 * cells may be padding, so they count only where some row has numbers. */
static delimiter_score score_rows(const kc_head *head, const kc_records *records)
{
    delimiter_score score = {0};
    int32_t widths[SCORED_CELLS + 1] = {0}, empty_rows = 0, empty_cells = 0;
    for (int32_t i = head->count - 1; i >= 0 && score.rows < SCORED_ROWS; i--) {
        kc_head_row row = {.record = head->rows[i].record};
        if (head->rows[i].is_comment)
            continue;
        measure(&row, records, SCORED_CELLS);
        score.rows++;
        if (row.width > 1 && ++widths[row.width] > score.agreeing_rows)
            score.agreeing_rows++;
        if (row.numbers || row.filled - 1 - row.words >= LEAST_SAMPLES) {
            score.numeric_rows++;
            score.values += row.filled - 1 - 2 * row.words;
        } else if (row.width - 1 - row.words >= LEAST_SAMPLES) {
            empty_rows++;
            empty_cells += row.width - 1 - 2 * row.words;
        }
    }
    if (empty_rows && has_row_of_numbers(head, records)) {
        score.numeric_rows += empty_rows;
        score.values += empty_cells;
    }
    return score;
}

/* Tabs are seldom anything but delimiters, so they win wherever they make sense. */
static kc_status choose_delimiter(kc_head *head, kc_records *records, bool numeric, kc_error *error)
{
    static const char candidates[] = {'\t', ';', ',', '|', ' '};
    enum { COUNT = KC_COUNT_OF(candidates), SPACE = COUNT - 1 };
    delimiter_score scores[COUNT];
    int32_t most_numeric = 0;
    for (int i = 0; i < COUNT; i++) {
        records->delimiter = candidates[i];
        KC_CHECK(cut_rows(head, *records, error));
        scores[i] = score_rows(head, records);
        most_numeric = KC_MAX(most_numeric, scores[i].numeric_rows);
    }
    int best = -1;
    for (int i = 0; numeric && most_numeric && i < COUNT && best != 0; i++)
        if (2 * scores[i].numeric_rows >= most_numeric &&
            (best < 0 || scores[i].values > scores[best].values))
            best = i;
    if (best < 0 || (best == SPACE && scores[best].values <= 0)) {
        best = 0;
        for (int i = 1; i < COUNT; i++) {
            bool settled = 2 * scores[best].agreeing_rows >= scores[best].rows;
            if (scores[i].agreeing_rows > scores[best].agreeing_rows &&
                !(settled && (best == 0 || i == SPACE)))
                best = i;
        }
    }
    records->delimiter = candidates[best];
    return KC_OK;
}

static kc_status take_sep_line(kc_records *records, kc_error *error)
{
    kc_span start;
    kc_record record;
    KC_CHECK(kc_stream_peek(records->stream, 8, &start, error));
    start = kc_span_after(start, kc_span_starts(start, "\""));
    if (start.length < 5 || strncasecmp(start.data, "sep=", 4) != 0)
        return KC_OK;
    if (!records->delimiter && start.data[4] && strchr("\t;,|: ", start.data[4]))
        records->delimiter = start.data[4];
    return kc_records_next(records, &record, error);
}

kc_status kc_head_read(kc_head *head, kc_records *records, bool numeric, kc_error *error)
{
    *head = (kc_head){0};
    KC_CHECK(take_sep_line(records, error));
    if (!records->delimiter)
        KC_CHECK(choose_delimiter(head, records, numeric, error));
    KC_CHECK(cut_rows(head, *records, error));
    if (head->count == 0)
        return kc_fail(error, "the file is empty; check that it was written in full");
    for (int32_t i = 0; i < head->count; i++) {
        measure(&head->rows[i], records, KC_MAX_COLUMNS + 1);
        if (head->rows[i].width > KC_MAX_COLUMNS)
            return kc_fail(error, "line %" PRId64 " has more than the limit of %d columns",
                           head->rows[i].record.line, KC_MAX_COLUMNS);
    }
    return KC_OK;
}

void kc_head_skip_to(const kc_head *head, int32_t row, kc_records *records)
{
    kc_stream_skip(records->stream, (size_t)(head->rows[row].record.text.data - head->start));
    records->lines = head->rows[row].record.line - 1;
}

int32_t kc_head_usual_width(const kc_head *head, int32_t least_numbers)
{
    int32_t widths[MAX_ROWS], count = 0, usual = 0, most = 0;
    for (int32_t i = 0; i < head->count && count < MAX_ROWS; i++)
        if (!head->rows[i].is_comment && head->rows[i].numbers >= least_numbers)
            widths[count++] = head->rows[i].width;
    for (int32_t i = 0; i < count && 2 * most <= count; i++) {
        int32_t same = 0;
        for (int32_t k = i; k < count; k++)
            same += widths[k] == widths[i];
        if (same > most || (same == most && widths[i] > usual)) {
            most = same;
            usual = widths[i];
        }
    }
    return usual;
}

const char *kc_head_describe(char delimiter)
{
    switch (delimiter) {
    case '\t':
        return "tab-separated";
    case ',':
        return "comma-separated";
    case ';':
        return "semicolon-separated";
    case ' ':
        return "space-separated";
    default:
        return "delimited";
    }
}
