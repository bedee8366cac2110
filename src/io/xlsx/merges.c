#include "io/xlsx/merges.h"

enum { MOST_MERGES = 1 << 20, LARGEST_PLACE = 1 << 24 };

static const char *read_place(const char *at, int32_t *row, int32_t *column)
{
    for (; *at >= 'A' && *at <= 'Z' && *column < LARGEST_PLACE; at++)
        *column = 26 * *column + (*at - 'A' + 1);
    for (; *at >= '0' && *at <= '9' && *row < LARGEST_PLACE; at++)
        *row = 10 * *row + (*at - '0');
    return at;
}

kc_status kc_merges_add(kc_merges *merges, const char *range, kc_error *error)
{
    kc_merge merge = {0};
    range = read_place(range, &merge.top, &merge.left);
    if (*range != ':' || *read_place(range + 1, &merge.bottom, &merge.right) || !merge.top ||
        !merge.left)
        return KC_OK;
    if (merges->count == MOST_MERGES)
        return kc_fail(error, "the sheet has more than the limit of %d merged cells", MOST_MERGES);
    KC_CHECK(kc_memory_reserve(&merges->items, &merges->capacity, merges->count + 1,
                               sizeof *merges->items, error));
    merges->items[merges->count++] = merge;
    return KC_OK;
}

static int compare_tops(const void *left, const void *right)
{
    const kc_merge *a = left, *b = right;
    return a->top != b->top ? a->top - b->top : a->left - b->left;
}

typedef struct {
    kc_span text;
    int32_t last_row; /* down to which the text repeats */
} column_cell;

/* Returns how many of the line's cells hold anything. */
static int32_t split(kc_span line, int32_t row, column_cell *cells, int32_t width)
{
    int32_t filled = 0;
    for (int32_t i = 0; i < width; i++) {
        const char *tab = memchr(line.data, '\t', line.length);
        kc_span text = {line.data, tab ? (size_t)(tab - line.data) : line.length};
        line = kc_span_after(line, text.length + (tab != NULL));
        filled += text.length > 0;
        if (text.length || cells[i].last_row < row)
            cells[i] = (column_cell){text, row};
    }
    return filled;
}

kc_status kc_merges_fill(kc_merges *merges, kc_span lines, int32_t width, size_t most_bytes,
                         kc_bytes *out, kc_error *error)
{
    kc_status status = KC_OK;
    column_cell *cells;
    size_t next = 0;
    KC_CHECK(KC_ALLOCATE(cells, width, error));
    if (merges->count)
        qsort(merges->items, merges->count, sizeof *merges->items, compare_tops);
    for (int32_t row = 1; lines.length; row++) {
        const char *feed = memchr(lines.data, '\n', lines.length);
        kc_span line = {lines.data, feed ? (size_t)(feed - lines.data) : lines.length};
        lines = kc_span_after(lines, line.length + (feed != NULL));
        int32_t filled = line.length ? split(line, row, cells, width) : 0;
        for (int32_t end = 0; next < merges->count && merges->items[next].top == row; next++) {
            kc_merge merge = merges->items[next];
            if (filled < 2 || merge.left <= end)
                continue;
            end = KC_MIN(merge.right, width);
            for (int32_t i = merge.left; i <= end; i++)
                cells[i - 1] = (column_cell){cells[merge.left - 1].text, merge.bottom};
        }
        for (int32_t i = 0; filled && i < width; i++) {
            KC_TRY(kc_bytes_append(out, "\t", i > 0, error));
            KC_TRY(kc_bytes_append(out, cells[i].text.data, cells[i].text.length, error));
            if (out->length > most_bytes)
                KC_TRY(kc_fail(error,
                               "the sheet is too large for its kind; clear the cells outside "
                               "the table, or save it as CSV"));
        }
        KC_TRY(kc_bytes_append(out, "\n", 1, error));
    }
cleanup:
    free(cells);
    return status;
}
