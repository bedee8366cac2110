/* Which row is the header, and whether it is one field short. */
#include "io/matrix/survey.h"

#include "io/text/heading.h"

#include <inttypes.h>

static kc_cells cells_of(const kc_survey *survey, int32_t row)
{
    return kc_cells_of(survey->head.rows[row].record.text, survey->delimiter);
}

static void tally(kc_survey *survey, int32_t from, int32_t least_numbers)
{
    memset(survey->tallies, 0, (size_t)survey->width * sizeof *survey->tallies);
    survey->tallied = 0;
    for (int32_t row = from; row < survey->head.count; row++) {
        if (!kc_survey_is_usual(survey, row) || survey->head.rows[row].numbers < least_numbers)
            continue;
        kc_cells cells = cells_of(survey, row);
        kc_cell cell;
        for (int32_t i = 0; i < survey->width && kc_cells_next(&cells, &cell); i++) {
            kc_number_kind kind = kc_head_classify(cell.text, survey->missing);
            int64_t count;
            survey->tallies[i].filled += cell.text.length > 0;
            survey->tallies[i].numbers += kind == KC_NUMBER_FINITE;
            survey->tallies[i].words += kind == KC_NUMBER_WORD;
            survey->tallies[i].counts += kc_number_parse_count(cell.text, &count);
        }
        survey->tallied++;
    }
}

/* The first column that holds anything. */
static int32_t first_column(const kc_survey *survey)
{
    int32_t column = 0;
    while (column + 1 < survey->width && !survey->tallies[column].filled)
        column++;
    return column;
}

/* What a row has in the columns, after the first, where numbers are usual. */
typedef struct {
    int32_t columns, numbers, words, counts;
    bool rising;
} row_content;

static row_content inspect(const kc_survey *survey, int32_t row)
{
    row_content content = {.rising = true};
    kc_cells cells = cells_of(survey, row);
    int64_t last = -1, count;
    for (int32_t i = 0, first = first_column(survey); i < survey->width; i++) {
        kc_cell cell;
        kc_cells_next(&cells, &cell);
        if (i <= first || survey->tallies[i].numbers == 0 ||
            survey->tallies[i].numbers < survey->tallies[i].words)
            continue;
        kc_number_kind kind = kc_head_classify(cell.text, survey->missing);
        bool is_count = kc_number_parse_count(cell.text, &count);
        content.columns++;
        content.numbers += kind == KC_NUMBER_FINITE;
        content.words += kind == KC_NUMBER_WORD;
        content.counts += is_count;
        content.rising &= is_count && (last < 0 || count == last + 1);
        last = count;
    }
    return content;
}

static bool is_text(const kc_survey *survey, int32_t row)
{
    row_content content = inspect(survey, row);
    return content.numbers == 0 && content.words > 0;
}

static kc_heading corner_of(const kc_survey *survey, int32_t row)
{
    kc_span record = survey->head.rows[row].record.text;
    return kc_heading_classify(kc_cells_pick(record, survey->delimiter, first_column(survey)).text);
}

static bool is_corner(kc_heading heading)
{
    return heading == KC_HEADING_EMPTY || heading == KC_HEADING_GENE ||
           heading == KC_HEADING_SAMPLE;
}

/* How many columns mostly hold something. */
static int32_t count_used(const kc_survey *survey)
{
    int32_t used = 0;
    for (int32_t i = 0; i < survey->width; i++)
        used += 2 * survey->tallies[i].filled > survey->tallied;
    return used;
}

static bool is_full(const kc_survey *survey, int32_t row, int32_t used)
{
    const kc_head_row *measured = &survey->head.rows[row];
    return measured->filled >= used - 1 && measured->extent <= survey->width &&
           measured->width >= survey->width - 1 - (survey->width > used);
}

/* Whether two samples side by side have the same text, as in a row of units or groups. */
static bool repeats_itself(const kc_survey *survey, int32_t row)
{
    kc_cells cells = cells_of(survey, row);
    kc_span last = {"", 0};
    kc_cell cell;
    for (int32_t i = 0; i < survey->width && kc_cells_next(&cells, &cell); i++) {
        if (survey->tallies[i].numbers <= survey->tallies[i].words || cell.text.length == 0)
            continue;
        if (cell.text.length == last.length && !memcmp(cell.text.data, last.data, last.length))
            return true;
        last = cell.text;
    }
    return false;
}

static bool names_every_sample(const kc_survey *survey, int32_t row)
{
    row_content content = inspect(survey, row);
    return content.words == content.columns && !repeats_itself(survey, row);
}

/* Among rows of text above the values, a full one with a corner like "gene"; else the last full
 * one, as titles come first; else the last. A row that repeats itself displaces none that does not.
 */
static int32_t choose_among_text(const kc_survey *survey, int32_t used)
{
    int32_t chosen = -1;
    for (int32_t row = survey->top; row < survey->body; row++) {
        if (survey->head.rows[row].is_comment || !is_full(survey, row, used) ||
            !is_text(survey, row))
            continue;
        if (chosen >= 0 && survey->delimiter != ' ' && repeats_itself(survey, row) &&
            names_every_sample(survey, chosen))
            continue;
        if (corner_of(survey, row) == KC_HEADING_GENE)
            return row;
        if (chosen < 0 || survey->delimiter == ' ' || !is_corner(corner_of(survey, chosen)))
            chosen = row;
    }
    for (int32_t row = survey->body - 1; chosen < 0 && row >= survey->top; row--)
        if (!survey->head.rows[row].is_comment)
            chosen = row;
    return chosen;
}

static kc_span name_of(const kc_survey *survey, int32_t row)
{
    if (row >= survey->head.count)
        return kc_span_of("");
    return kc_cells_pick(survey->head.rows[row].record.text, survey->delimiter,
                         first_column(survey))
        .text;
}

/* Whether two rows are numbered like genes of one list. */
static bool continues_series(const kc_survey *survey, int32_t row)
{
    kc_span name = name_of(survey, row);
    bool has_digit = false;
    for (size_t i = 0; i < name.length; i++)
        has_digit |= name.data[i] >= '0' && name.data[i] <= '9';
    return has_digit && kc_heading_series(name) == kc_heading_series(name_of(survey, row + 1));
}

/* Whether a row with numbers in it names the samples, as doses or times might. */
static bool is_numeric_header(const kc_survey *survey, int32_t row)
{
    enum { FEW_COLUMNS = 4, MANY_COLUMNS = 8 };
    row_content content = inspect(survey, row);
    kc_heading corner = corner_of(survey, row);
    if (corner == KC_HEADING_EMPTY ||
        (survey->head.rows[row].width == survey->width - 1 &&
         kc_head_classify(name_of(survey, row), NULL) == KC_NUMBER_FINITE))
        return true;
    if (continues_series(survey, row))
        return false;
    return corner != KC_HEADING_OTHER || (content.words && content.words >= content.numbers) ||
           (content.rising &&
            content.columns >= (continues_series(survey, row + 1) ? FEW_COLUMNS : MANY_COLUMNS));
}

static bool is_commented_header(const kc_survey *survey, int32_t row, int32_t used)
{
    return survey->head.rows[row].is_comment && is_full(survey, row, used) &&
           (is_text(survey, row) || corner_of(survey, row) == KC_HEADING_GENE);
}

/* Finds the top of the table, and the first row that is neither text nor a title. */
static void pass_text(kc_survey *survey, int32_t used)
{
    const kc_head *head = &survey->head;
    const kc_head_row *rows = head->rows;
    int32_t top = 0;
    while (top < head->count - 1 &&
           (rows[top].is_comment || 2 * rows[top].filled <= used || rows[top].width == 1))
        top++;
    survey->top = survey->body = top;
    /* Titles can have many cells, and numbers among them, but come before a full row of text. */
    for (int32_t row = top; row < head->count; row++) {
        if (rows[row].is_comment)
            continue;
        bool is_words = is_text(survey, row);
        if (is_words && (row == survey->body || is_full(survey, row, used)))
            survey->body = row + 1;
        bool is_sentence = survey->delimiter == ' ' && rows[row].words > rows[row].numbers;
        if (!is_words && rows[row].width >= survey->width && !is_sentence)
            break;
    }
    while (survey->body < head->count && rows[survey->body].is_comment)
        survey->body++;
}

static void locate(kc_survey *survey, int32_t choice)
{
    const kc_head *head = &survey->head;
    int32_t used = count_used(survey);
    pass_text(survey, used);
    int32_t top = survey->top;
    survey->header = -1;
    /* A gene with few values, or words in their place, would pass for a title or a header. */
    survey->starts_with_gene = choice != KC_HEADER_YES && kc_survey_is_usual(survey, 0) &&
                               continues_series(survey, 0) &&
                               kc_head_classify(name_of(survey, 0), NULL) == KC_NUMBER_WORD &&
                               head->rows[0].numbers >= inspect(survey, 0).words;
    if (survey->starts_with_gene) {
        survey->top = survey->body = 0;
        return;
    }
    if (choice == KC_HEADER_NO) {
        while (survey->body > 0 && kc_survey_is_usual(survey, survey->body - 1) &&
               head->rows[survey->body - 1].numbers)
            survey->top = --survey->body;
        return;
    }
    int32_t first = survey->body;
    survey->header = choose_among_text(survey, used);
    if (first == head->count)
        return;
    bool first_is_header;
    if (survey->header >= 0) { /* unless that row only groups the samples 1, 2, 3 below it */
        first_is_header = !is_corner(corner_of(survey, survey->header)) &&
                          corner_of(survey, first) == KC_HEADING_GENE &&
                          inspect(survey, first).rising;
    } else {
        first_is_header = is_numeric_header(survey, first);
        if (!first_is_header && top > 0 && is_commented_header(survey, top - 1, used))
            survey->header = survey->top = top - 1;
        else
            first_is_header |= choice == KC_HEADER_YES;
    }
    if (first_is_header)
        survey->header = survey->body++;
}

static bool is_mostly_words(const kc_survey *survey, int32_t column)
{
    return column < survey->width &&
           survey->tallies[column].words > survey->tallies[column].numbers;
}

/* R leaves the heading of the row names out. */
static kc_status align(kc_survey *survey, kc_error *error)
{
    const kc_head_row *header = &survey->head.rows[survey->header];
    int32_t first = first_column(survey), extent = survey->width;
    while (extent > 0 && !survey->tallies[extent - 1].filled)
        extent--;
    kc_heading corner = corner_of(survey, survey->header);
    bool is_narrower = header->width == survey->width - 1 && extent > header->extent;
    bool lacks_last = header->extent < survey->width &&
                      2 * survey->tallies[header->extent].filled > survey->tallied;
    bool both_trail = header->width == survey->width - 1 && header->extent < header->width;
    bool names_corner = (corner == KC_HEADING_GENE && !is_mostly_words(survey, first + 1)) ||
                        (corner == KC_HEADING_EMPTY && header->width >= survey->width);
    survey->shift =
        (is_narrower || lacks_last || both_trail) && !names_corner && extent <= header->extent + 1;
    if (header->width + survey->shift >= extent && header->extent + survey->shift <= survey->width)
        return KC_OK;
    int32_t row = survey->body;
    while (row + 1 < survey->head.count && survey->head.rows[row].width != survey->width)
        row++;
    return kc_fail(
        error,
        "line %" PRId64 " has %d fields, but the header on line %" PRId64 " has %d; give "
        "each column one name, and check the delimiter (--delimiter)",
        survey->head.rows[row].record.line, survey->width, header->record.line, header->extent);
}

/* In a file with few rows, a ragged one can be as common as any other. The header decides. */
static void prefer_header_width(kc_survey *survey)
{
    const kc_head_row *rows = survey->head.rows;
    int32_t wanted = rows[survey->header].width, fitting = 0, usual = 0;
    for (int32_t row = survey->body; row < survey->head.count; row++) {
        fitting += !rows[row].is_comment && rows[row].width == wanted;
        usual += !rows[row].is_comment && rows[row].width == survey->width;
    }
    if (wanted < survey->width && fitting >= usual && is_corner(corner_of(survey, survey->header)))
        survey->width = wanted;
}

kc_status kc_survey_find_header(kc_survey *survey, const kc_read_options *options, kc_error *error)
{
    const kc_head *head = &survey->head;
    survey->width = kc_head_usual_width(head, 1);
    int32_t least_numbers = survey->width > 0;
    if (survey->width == 0)
        survey->width = kc_head_usual_width(head, 0);
    if (!least_numbers && head->count == 1 && survey->width > 1)
        return kc_fail(error, "it has a header but no genes; check that it was written in full");
    if (survey->width < 2)
        return kc_fail(error,
                       "this is not an expression matrix: line %" PRId64
                       ", '%.*s', and those after "
                       "it have no columns of numbers; if they do, name the --delimiter",
                       head->rows[0].record.line, KC_SHOW(head->rows[0].record.text));
    KC_CHECK(KC_ALLOCATE(survey->tallies, survey->width, error));
    tally(survey, 0, least_numbers);
    locate(survey, options->header);
    if (!least_numbers && options->header != KC_HEADER_NO) /* perhaps every value is missing */
        survey->body = (survey->header = survey->top) + 1;
    if (survey->body >= head->count)
        return kc_fail(error, "this is not an expression matrix: it has no rows of numbers");
    if (survey->header >= 0)
        prefer_header_width(survey);
    tally(survey, survey->body, 0);
    return survey->header >= 0 ? align(survey, error) : KC_OK;
}
