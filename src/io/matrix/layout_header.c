/* Which row is the header, and whether it is one field short. */
#include "io/matrix/layout.h"

#include "io/text/heading.h"

#include <inttypes.h>

static kc_cells cells_of(const kc_text_layout *layout, int32_t row)
{
    return kc_cells_of(layout->head.rows[row].record.text, layout->delimiter);
}

static void tally(kc_text_layout *layout, int32_t from, int32_t least_numbers)
{
    memset(layout->tallies, 0, (size_t)layout->width * sizeof *layout->tallies);
    layout->tallied = 0;
    for (int32_t row = from; row < layout->head.count; row++) {
        if (!kc_text_layout_is_usual(layout, row) || layout->head.rows[row].numbers < least_numbers)
            continue;
        kc_cells cells = cells_of(layout, row);
        kc_cell cell;
        for (int32_t i = 0; i < layout->width && kc_cells_next(&cells, &cell); i++) {
            kc_number_kind kind = kc_head_classify(cell.text, layout->missing);
            int64_t count;
            layout->tallies[i].filled += cell.text.length > 0;
            layout->tallies[i].numbers += kind == KC_NUMBER_FINITE;
            layout->tallies[i].words += kind == KC_NUMBER_WORD;
            layout->tallies[i].counts += kc_number_parse_count(cell.text, &count);
        }
        layout->tallied++;
    }
}

/* The first column that holds anything. */
static int32_t first_column(const kc_text_layout *layout)
{
    int32_t column = 0;
    while (column + 1 < layout->width && !layout->tallies[column].filled)
        column++;
    return column;
}

/* What a row has in the columns, after the first, where numbers are usual. */
typedef struct {
    int32_t columns, numbers, words, counts;
    bool rising;
} row_content;

static row_content inspect(const kc_text_layout *layout, int32_t row)
{
    row_content content = {.rising = true};
    kc_cells cells = cells_of(layout, row);
    int64_t last = -1, count;
    for (int32_t i = 0, first = first_column(layout); i < layout->width; i++) {
        kc_cell cell;
        kc_cells_next(&cells, &cell);
        if (i <= first || layout->tallies[i].numbers == 0 ||
            layout->tallies[i].numbers < layout->tallies[i].words)
            continue;
        kc_number_kind kind = kc_head_classify(cell.text, layout->missing);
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

static bool is_text(const kc_text_layout *layout, int32_t row)
{
    row_content content = inspect(layout, row);
    return content.numbers == 0 && content.words > 0;
}

static kc_heading corner_of(const kc_text_layout *layout, int32_t row)
{
    kc_span record = layout->head.rows[row].record.text;
    return kc_heading_classify(kc_cells_pick(record, layout->delimiter, first_column(layout)).text);
}

static bool is_corner(kc_heading heading)
{
    return heading == KC_HEADING_EMPTY || heading == KC_HEADING_GENE ||
           heading == KC_HEADING_SAMPLE;
}

/* How many columns mostly hold something. */
static int32_t count_used(const kc_text_layout *layout)
{
    int32_t used = 0;
    for (int32_t i = 0; i < layout->width; i++)
        used += 2 * layout->tallies[i].filled > layout->tallied;
    return used;
}

static bool is_full(const kc_text_layout *layout, int32_t row, int32_t used)
{
    const kc_head_row *measured = &layout->head.rows[row];
    return measured->filled >= used - 1 && measured->extent <= layout->width &&
           measured->width >= layout->width - 1 - (layout->width > used);
}

/* Whether two samples side by side have the same text, as in a row of units or groups. */
static bool repeats_itself(const kc_text_layout *layout, int32_t row)
{
    kc_cells cells = cells_of(layout, row);
    kc_span last = {"", 0};
    kc_cell cell;
    for (int32_t i = 0; i < layout->width && kc_cells_next(&cells, &cell); i++) {
        if (layout->tallies[i].numbers <= layout->tallies[i].words || cell.text.length == 0)
            continue;
        if (cell.text.length == last.length && !memcmp(cell.text.data, last.data, last.length))
            return true;
        last = cell.text;
    }
    return false;
}

static bool names_every_sample(const kc_text_layout *layout, int32_t row)
{
    row_content content = inspect(layout, row);
    return content.words == content.columns && !repeats_itself(layout, row);
}

/* Among rows of text above the values, a full one with a corner like "gene"; else the last full
 * one, as titles come first; else the last. A row that repeats itself displaces none that does not.
 */
static int32_t choose_among_text(const kc_text_layout *layout, int32_t used)
{
    int32_t chosen = -1;
    for (int32_t row = layout->top; row < layout->body; row++) {
        if (layout->head.rows[row].is_comment || !is_full(layout, row, used) ||
            !is_text(layout, row))
            continue;
        if (chosen >= 0 && layout->delimiter != ' ' && repeats_itself(layout, row) &&
            names_every_sample(layout, chosen))
            continue;
        if (corner_of(layout, row) == KC_HEADING_GENE)
            return row;
        if (chosen < 0 || layout->delimiter == ' ' || !is_corner(corner_of(layout, chosen)))
            chosen = row;
    }
    for (int32_t row = layout->body - 1; chosen < 0 && row >= layout->top; row--)
        if (!layout->head.rows[row].is_comment)
            chosen = row;
    return chosen;
}

static kc_span name_of(const kc_text_layout *layout, int32_t row)
{
    if (row >= layout->head.count)
        return kc_span_of("");
    return kc_cells_pick(layout->head.rows[row].record.text, layout->delimiter,
                         first_column(layout))
        .text;
}

/* Whether two rows are numbered like genes of one list. */
static bool continues_series(const kc_text_layout *layout, int32_t row)
{
    kc_span name = name_of(layout, row);
    bool has_digit = false;
    for (size_t i = 0; i < name.length; i++)
        has_digit |= name.data[i] >= '0' && name.data[i] <= '9';
    return has_digit &&
           kc_heading_series(name, false) == kc_heading_series(name_of(layout, row + 1), false);
}

/* Whether a row with numbers in it names the samples, as doses or times might. */
static bool is_numeric_header(const kc_text_layout *layout, int32_t row)
{
    enum { FEW_COLUMNS = 4, MANY_COLUMNS = 8 };
    row_content content = inspect(layout, row);
    kc_heading corner = corner_of(layout, row);
    if (corner == KC_HEADING_EMPTY ||
        (layout->head.rows[row].width == layout->width - 1 &&
         kc_head_classify(name_of(layout, row), NULL) == KC_NUMBER_FINITE))
        return true;
    if (continues_series(layout, row))
        return false;
    return corner != KC_HEADING_OTHER || (content.words && content.words >= content.numbers) ||
           (content.rising &&
            content.columns >= (continues_series(layout, row + 1) ? FEW_COLUMNS : MANY_COLUMNS));
}

static bool is_commented_header(const kc_text_layout *layout, int32_t row, int32_t used)
{
    return layout->head.rows[row].is_comment && is_full(layout, row, used) &&
           (is_text(layout, row) || corner_of(layout, row) == KC_HEADING_GENE);
}

/* Finds the top of the table, and the first row that is neither text nor a title. */
static void pass_text(kc_text_layout *layout, int32_t used)
{
    const kc_head *head = &layout->head;
    const kc_head_row *rows = head->rows;
    int32_t top = 0;
    while (top < head->count - 1 &&
           (rows[top].is_comment || 2 * rows[top].filled <= used || rows[top].width == 1))
        top++;
    layout->top = layout->body = top;
    /* Titles can have many cells, and numbers among them, but come before a full row of text. */
    for (int32_t row = top; row < head->count; row++) {
        if (rows[row].is_comment)
            continue;
        bool is_words = is_text(layout, row);
        if (is_words && (row == layout->body || is_full(layout, row, used)))
            layout->body = row + 1;
        bool is_sentence = layout->delimiter == ' ' && rows[row].words > rows[row].numbers;
        if (!is_words && rows[row].width >= layout->width && !is_sentence)
            break;
    }
    while (layout->body < head->count && rows[layout->body].is_comment)
        layout->body++;
}

static void locate(kc_text_layout *layout, int32_t choice)
{
    const kc_head *head = &layout->head;
    int32_t used = count_used(layout);
    pass_text(layout, used);
    int32_t top = layout->top;
    layout->header = -1;
    /* A gene with few values, or words in their place, would pass for a title or a header. */
    layout->starts_with_gene = choice != KC_HEADER_YES && kc_text_layout_is_usual(layout, 0) &&
                               continues_series(layout, 0) &&
                               kc_head_classify(name_of(layout, 0), NULL) == KC_NUMBER_WORD &&
                               head->rows[0].numbers >= inspect(layout, 0).words;
    if (layout->starts_with_gene) {
        layout->top = layout->body = 0;
        return;
    }
    if (choice == KC_HEADER_NO) {
        while (layout->body > 0 && kc_text_layout_is_usual(layout, layout->body - 1) &&
               head->rows[layout->body - 1].numbers)
            layout->top = --layout->body;
        return;
    }
    int32_t first = layout->body;
    layout->header = choose_among_text(layout, used);
    if (first == head->count)
        return;
    bool first_is_header;
    if (layout->header >= 0) { /* unless that row only groups the samples 1, 2, 3 below it */
        first_is_header = !is_corner(corner_of(layout, layout->header)) &&
                          corner_of(layout, first) == KC_HEADING_GENE &&
                          inspect(layout, first).rising;
    } else {
        first_is_header = is_numeric_header(layout, first);
        if (!first_is_header && top > 0 && is_commented_header(layout, top - 1, used))
            layout->header = layout->top = top - 1;
        else
            first_is_header |= choice == KC_HEADER_YES;
    }
    if (first_is_header)
        layout->header = layout->body++;
}

static bool is_mostly_words(const kc_text_layout *layout, int32_t column)
{
    return column < layout->width &&
           layout->tallies[column].words > layout->tallies[column].numbers;
}

/* R leaves the heading of the row names out. */
static kc_status align(kc_text_layout *layout, kc_error *error)
{
    const kc_head_row *header = &layout->head.rows[layout->header];
    int32_t first = first_column(layout), extent = layout->width;
    while (extent > 0 && !layout->tallies[extent - 1].filled)
        extent--;
    kc_heading corner = corner_of(layout, layout->header);
    bool is_narrower = header->width == layout->width - 1 && extent > header->extent;
    bool lacks_last = header->extent < layout->width &&
                      2 * layout->tallies[header->extent].filled > layout->tallied;
    bool both_trail = header->width == layout->width - 1 && header->extent < header->width;
    bool names_corner = (corner == KC_HEADING_GENE && !is_mostly_words(layout, first + 1)) ||
                        (corner == KC_HEADING_EMPTY && header->width >= layout->width);
    layout->shift =
        (is_narrower || lacks_last || both_trail) && !names_corner && extent <= header->extent + 1;
    if (header->width + layout->shift >= extent && header->extent + layout->shift <= layout->width)
        return KC_OK;
    int32_t row = layout->body;
    while (row + 1 < layout->head.count && layout->head.rows[row].width != layout->width)
        row++;
    return kc_fail(
        error,
        "line %" PRId64 " has %d fields, but the header on line %" PRId64 " has %d; give "
        "each column one name, and check the delimiter (--delimiter)",
        layout->head.rows[row].record.line, layout->width, header->record.line, header->extent);
}

/* In a file with few rows, a ragged one can be as common as any other. The header decides. */
static void prefer_header_width(kc_text_layout *layout)
{
    const kc_head_row *rows = layout->head.rows;
    int32_t wanted = rows[layout->header].width, fitting = 0, usual = 0;
    for (int32_t row = layout->body; row < layout->head.count; row++) {
        fitting += !rows[row].is_comment && rows[row].width == wanted;
        usual += !rows[row].is_comment && rows[row].width == layout->width;
    }
    if (wanted < layout->width && fitting >= usual && is_corner(corner_of(layout, layout->header)))
        layout->width = wanted;
}

kc_status kc_text_layout_find_header(kc_text_layout *layout, const kc_read_options *options,
                                     kc_error *error)
{
    const kc_head *head = &layout->head;
    layout->width = kc_head_usual_width(head, 1);
    int32_t least_numbers = layout->width > 0;
    if (layout->width == 0)
        layout->width = kc_head_usual_width(head, 0);
    if (!least_numbers && head->count == 1 && layout->width > 1)
        return kc_fail(error, "it has a header but no genes; check that it was written in full");
    if (layout->width < 2)
        return kc_fail(error,
                       "this is not an expression matrix: line %" PRId64
                       ", '%.*s', and those after "
                       "it have no columns of numbers; if they do, name the --delimiter",
                       head->rows[0].record.line, KC_SHOW(head->rows[0].record.text));
    KC_CHECK(KC_ALLOCATE(layout->tallies, layout->width, error));
    tally(layout, 0, least_numbers);
    locate(layout, options->header);
    if (!least_numbers && options->header != KC_HEADER_NO) /* perhaps every value is missing */
        layout->body = (layout->header = layout->top) + 1;
    if (layout->body >= head->count)
        return kc_fail(error, "this is not an expression matrix: it has no rows of numbers");
    if (layout->header >= 0)
        prefer_header_width(layout);
    tally(layout, layout->body, 0);
    return layout->header >= 0 ? align(layout, error) : KC_OK;
}
