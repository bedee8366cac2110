#include "io/annotations/grid.h"

#include "io/text/head.h"
#include "io/text/heading.h"

#include <inttypes.h>

enum { MAX_CELLS = 50000000, MAX_TEXT_BYTES = 1 << 30 };

/* The first row about as full as the fullest. A comment counts if it starts like "#SampleID". */
static int32_t find_header(const kc_head *head, char delimiter, int32_t width)
{
    int32_t fullest = 0;
    for (int32_t i = 0; i < head->count; i++)
        if (!head->rows[i].is_comment && head->rows[i].width >= width - 1 &&
            head->rows[i].extent <= width)
            fullest = KC_MAX(fullest, head->rows[i].filled);
    for (int32_t i = 0; i < head->count; i++) {
        const kc_head_row *row = &head->rows[i];
        kc_span corner = kc_cells_pick(row->record.text, delimiter, 0).text;
        kc_heading heading = kc_heading_classify(corner);
        if (row->is_comment && heading != KC_HEADING_SAMPLE && heading != KC_HEADING_GENE)
            continue;
        /* With two columns, a header with no corner has one cell, as a title does. */
        bool next_is_header =
            i + 1 < head->count &&
            kc_heading_classify(kc_cells_pick(head->rows[i + 1].record.text, delimiter, 0).text) !=
                KC_HEADING_OTHER;
        bool is_lone =
            row->filled == 1 && corner.length &&
            (row->width > 1 || next_is_header || memchr(corner.data, ' ', corner.length));
        if (row->filled >= fullest - 1 - fullest / 4 && row->width >= width - 1 && !is_lone &&
            (row->extent <= width || delimiter != ' '))
            return i;
    }
    return -1;
}

static kc_status read_headings(kc_grid *grid, const kc_head *head, int32_t header, char delimiter,
                               int32_t width, kc_error *error)
{
    const kc_head_row *row = &head->rows[header];
    int32_t below = 0, reaching = 0;
    for (int32_t i = header + 1; i < head->count; i++) {
        below += !head->rows[i].is_comment;
        reaching += !head->rows[i].is_comment && head->rows[i].extent > row->extent;
    }
    kc_heading corner = kc_heading_classify(kc_cells_pick(row->record.text, delimiter, 0).text);
    bool is_short = row->width == width - 1 &&
                    (2 * reaching > below || (reaching && corner == KC_HEADING_OTHER));
    if (is_short)
        KC_CHECK(kc_names_add(&grid->headings, "", 0, error));
    kc_cells cells = kc_cells_of(row->record.text, delimiter);
    for (kc_cell cell;
         grid->headings.count - is_short < row->extent && kc_cells_next(&cells, &cell);)
        KC_CHECK(kc_cell_append(kc_cell_unguard(cell), &grid->headings, error));
    grid->header_line = row->record.line;
    return KC_OK;
}

static kc_status read_row(kc_grid *grid, const kc_record *record, char delimiter, kc_error *error)
{
    int32_t width = grid->headings.count, count = 0, extent = 0;
    kc_cells cells = kc_cells_of(record->text, delimiter), again = cells;
    kc_cell cell;
    while (kc_cells_next(&cells, &cell))
        extent = (count++, cell.text.length) ? count : extent;
    if (extent == 0 || (kc_record_is_comment(record->text) && count != width))
        return KC_OK;
    if (count < width || extent > width)
        return kc_fail(error,
                       "line %" PRId64
                       " has %d fields where the header has %d; give every row a cell "
                       "for each column, and quote text that holds the delimiter",
                       record->line, count, width);
    if (grid->cells.count > MAX_CELLS - width || grid->cells.text.length > MAX_TEXT_BYTES)
        return kc_fail(error, "it has more than the limit of %d cells or %d MiB", MAX_CELLS,
                       MAX_TEXT_BYTES >> 20);
    for (int32_t i = 0; i < width && kc_cells_next(&again, &cell); i++)
        KC_CHECK(kc_cell_append(kc_cell_unguard(cell), &grid->cells, error));
    grid->rows++;
    return KC_OK;
}

kc_status kc_grid_read(kc_grid *grid, kc_records *records, kc_error *error)
{
    kc_status status;
    kc_head head;
    KC_TRY(kc_head_read(&head, records, false, error));
    int32_t width = kc_head_usual_width(&head, 0);
    int32_t header = width > 1 ? find_header(&head, records->delimiter, width) : -1;
    if (header < 0 || header + 1 == head.count)
        KC_TRY(kc_fail(error, "this is not an annotation table, which has a header, a row for each "
                              "sample, and at least two columns"));
    KC_TRY(read_headings(grid, &head, header, records->delimiter, width, error));
    kc_head_skip_to(&head, header + 1, records);
    for (kc_record record;;) {
        KC_TRY(kc_records_next(records, &record, error));
        if (!record.text.data)
            break;
        KC_TRY(read_row(grid, &record, records->delimiter, error));
    }
    KC_TRY(kc_clean_text(&grid->headings, error));
    KC_TRY(kc_clean_text(&grid->cells, error));
cleanup:
    free(head.rows);
    return status;
}

kc_status kc_grid_turn(kc_grid *grid, kc_error *error)
{
    kc_status status = KC_OK;
    kc_grid old = *grid;
    *grid = (kc_grid){.rows = old.headings.count - 1, .header_line = old.header_line};
    for (int32_t column = 0; column < old.headings.count; column++)
        for (int32_t row = -1; row < old.rows; row++) {
            kc_span cell =
                row < 0 ? kc_clean_span(&old.headings, column) : kc_grid_cell(&old, row, column);
            KC_TRY(kc_names_add(column ? &grid->cells : &grid->headings, cell.data, cell.length,
                                error));
        }
cleanup:
    kc_grid_free(&old);
    return status;
}

kc_status kc_grid_lower_header(kc_grid *grid, int32_t key, kc_error *error)
{
    kc_status status = KC_OK;
    kc_grid old = *grid;
    int32_t width = old.headings.count;
    bool groups = false;
    for (int32_t i = 1; i < width; i++)
        groups |= i != key && (!*kc_names_get(&old.headings, i) ||
                               kc_span_equals(kc_clean_span(&old.headings, i),
                                              kc_names_get(&old.headings, i - 1)));
    kc_span corner = kc_grid_cell(&old, 0, key);
    if (!kc_span_equals(corner, kc_names_get(&old.headings, key)) &&
        !(groups && kc_heading_classify(corner) != KC_HEADING_OTHER))
        return KC_OK;
    *grid = (kc_grid){.rows = old.rows - 1, .header_line = old.header_line};
    for (int32_t i = 0; i < old.cells.count; i++) {
        kc_span cell = kc_clean_span(&old.cells, i);
        cell = i < width && !cell.length ? kc_clean_span(&old.headings, i) : cell;
        KC_TRY(kc_names_add(i < width ? &grid->headings : &grid->cells, cell.data, cell.length,
                            error));
    }
cleanup:
    kc_grid_free(&old);
    return status;
}

void kc_grid_free(kc_grid *grid)
{
    kc_names_free(&grid->headings);
    kc_names_free(&grid->cells);
    *grid = (kc_grid){0};
}
