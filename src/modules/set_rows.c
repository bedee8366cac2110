#include "modules/set_rows.h"

#include "modules/gene_sets.h"

/* So many lines with a known gene are enough to tell a layout. */
enum { ENOUGH = 2000 };

/* The lines that have a known gene where each layout puts genes; under KC_SETS_AUTO, anywhere. */
typedef struct {
    int32_t lines[KC_SETS_LAYOUTS];
} evidence;

static int32_t find_gene(const kc_names *genes, kc_span name)
{
    for (int32_t low = 0, high = genes->count; low < high;) {
        int32_t middle = low + (high - low) / 2;
        const char *known = kc_names_get(genes, middle);
        int order = strncmp(known, name.data, name.length);
        if (order == 0 && known[name.length] == '\0')
            return middle;
        if (order < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return -1;
}

int32_t kc_set_rows_next_gene(const kc_set_rows *rows, kc_span *rest)
{
    int32_t gene = -1;
    while (gene < 0 && rest->length > 0) {
        kc_span name = *rest;
        if (find_gene(&rows->genes, name) < 0)
            name.length = strcspn(name.data, ",;");
        *rest = kc_span_after(*rest, KC_MIN(name.length + 1, rest->length));
        name = kc_span_trim(name);
        gene = find_gene(&rows->genes, name);
        /* The apostrophe is the one that we put before a formula. */
        if (gene < 0 && kc_span_starts(name, "'"))
            gene = find_gene(&rows->genes, kc_span_after(name, 1));
    }
    return gene;
}

kc_status kc_set_rows_split(kc_set_rows *rows, int32_t line, kc_error *error)
{
    bool recoded;
    kc_cells cells = kc_cells_of(kc_clean_span(&rows->lines, line), rows->delimiter);
    kc_names_free(&rows->cells);
    bool skips = rows->is_numbered && line > 0;
    for (kc_cell cell; kc_cells_next(&cells, &cell); skips = false)
        if (!skips)
            KC_CHECK(kc_cell_append(cell, &rows->cells, error));
    return kc_clean_text(&rows->cells, &recoded, error);
}

static kc_status read_lines(kc_set_rows *rows, const char *path, kc_error *error)
{
    kc_status status;
    kc_source source = {0};
    KC_TRY(kc_stream_open(&source.records.stream, path, error));
    KC_TRY(kc_source_as_table(&source, NULL, NULL, true, error));
    for (kc_span line;;) {
        KC_TRY(kc_stream_line(source.records.stream, &line, error));
        if (!line.data)
            break;
        if (kc_stream_line_number(source.records.stream) > KC_MAX_LINES ||
            rows->lines.text.length > KC_MAX_HELD_BYTES)
            KC_TRY(kc_fail(error, "more than %d lines or 2 GiB; give one species' sets",
                           KC_MAX_LINES));
        if (line.length > 0 && !kc_record_is_comment(line))
            KC_TRY(kc_names_add(&rows->lines, line.data, line.length, error));
    }
cleanup:
    kc_source_close(&source);
    return status;
}

static kc_status survey(kc_set_rows *rows, evidence *found, kc_error *error)
{
    *found = (evidence){0};
    for (int32_t line = 0; line < rows->lines.count && found->lines[KC_SETS_AUTO] < ENOUGH;
         line++) {
        bool seen[KC_SETS_LAYOUTS] = {false};
        KC_CHECK(kc_set_rows_split(rows, line, error));
        for (int32_t i = 0; rows->cells.count > 1 && i < rows->cells.count; i++) {
            kc_span cell = kc_clean_span(&rows->cells, i);
            int layout = i > 1 ? KC_SETS_GMT : i ? KC_SETS_SET_GENE : KC_SETS_GENE_SET;
            if (!seen[layout] && kc_set_rows_next_gene(rows, &cell) >= 0)
                seen[layout] = seen[KC_SETS_AUTO] = true;
        }
        for (int layout = 0; layout < KC_SETS_LAYOUTS; layout++)
            found->lines[layout] += seen[layout];
    }
    return KC_OK;
}

/* Names hold spaces and commas more often than tabs, so an earlier delimiter is preferred. */
static kc_status choose_delimiter(kc_set_rows *rows, evidence *best, kc_error *error)
{
    char chosen = '\t';
    *best = (evidence){0};
    for (const char *delimiter = "\t;, "; *delimiter && 2 * best->lines[KC_SETS_AUTO] < ENOUGH;
         delimiter++) {
        evidence found;
        rows->delimiter = *delimiter;
        KC_CHECK(survey(rows, &found, error));
        if (found.lines[KC_SETS_AUTO] > 2 * best->lines[KC_SETS_AUTO]) {
            *best = found;
            chosen = *delimiter;
        }
    }
    rows->delimiter = chosen;
    return KC_OK;
}

/* Over row numbers, write.csv leaves the heading empty and write.table leaves it out. */
static kc_status find_row_numbers(kc_set_rows *rows, bool *is_padded, kc_error *error)
{
    *is_padded = false;
    if (rows->lines.count < 2)
        return KC_OK;
    KC_CHECK(kc_set_rows_split(rows, 1, error));
    int32_t width = rows->cells.count;
    if (width < 3)
        return KC_OK;
    kc_span first = kc_clean_span(&rows->cells, 0);
    if (first.length == 0 || strspn(first.data, "0123456789") < first.length ||
        find_gene(&rows->genes, first) >= 0)
        return KC_OK;
    KC_CHECK(kc_set_rows_split(rows, 0, error));
    for (int32_t i = 0; i < rows->cells.count; i++)
        if (find_gene(&rows->genes, kc_clean_span(&rows->cells, i)) >= 0)
            return KC_OK;
    *is_padded = rows->cells.count == width && !*kc_names_get(&rows->cells, 0);
    rows->is_numbered = *is_padded || rows->cells.count == width - 1;
    return KC_OK;
}

/* The layout that the first line names, or KC_SETS_AUTO if it is no heading. */
static int32_t read_heading(const kc_names *cells, int32_t first)
{
    static const char *const words[] = {"gene",   "genes",   "gene_id", "gene_symbol", "gene_name",
                                        "symbol", "gene id", "target",  "targets",     NULL};
    if (cells->count > first + 1 && kc_span_among(kc_clean_span(cells, first + 1), words))
        return KC_SETS_SET_GENE;
    if (cells->count > first + 1 && kc_span_among(kc_clean_span(cells, first), words))
        return KC_SETS_GENE_SET;
    return KC_SETS_AUTO;
}

static kc_status choose_layout(const evidence *found, int32_t headed, int32_t *layout,
                               kc_error *error)
{
    int32_t first = found->lines[KC_SETS_GENE_SET], second = found->lines[KC_SETS_SET_GENE];
    if (headed != KC_SETS_AUTO && found->lines[headed] > 0)
        *layout = headed;
    else if (2 * found->lines[KC_SETS_GMT] >= found->lines[KC_SETS_AUTO])
        *layout = KC_SETS_GMT;
    else if (2 * KC_MIN(first, second) > KC_MAX(first, second))
        return kc_fail_usage(error, "both columns name genes; say which is the set with "
                                    "--gene-sets-format set-gene or gene-set");
    else
        *layout = first > second ? KC_SETS_GENE_SET : KC_SETS_SET_GENE;
    return KC_OK;
}

static kc_status sort_genes(kc_set_rows *rows, const kc_names *genes, kc_error *error)
{
    kc_status status;
    int32_t *sorted = NULL;
    KC_TRY(kc_names_sort(genes, &sorted, error));
    for (int32_t i = 0; i < genes->count; i++) {
        kc_span name = kc_clean_span(genes, sorted[i]);
        KC_TRY(kc_names_add(&rows->genes, name.data, name.length, error));
    }
cleanup:
    free(sorted);
    return status;
}

kc_status kc_set_rows_open(kc_set_rows *rows, const char *path, const kc_names *genes,
                           int32_t *layout, kc_error *error)
{
    evidence found;
    bool is_padded;
    *rows = (kc_set_rows){0};
    KC_CHECK(sort_genes(rows, genes, error));
    KC_CHECK(read_lines(rows, path, error));
    if (rows->lines.count == 0)
        return kc_fail(error, "it is empty; give a GMT file, or a table of sets and genes");
    KC_CHECK(choose_delimiter(rows, &found, error));
    KC_CHECK(find_row_numbers(rows, &is_padded, error));
    if (rows->is_numbered)
        KC_CHECK(survey(rows, &found, error));
    KC_CHECK(kc_set_rows_split(rows, 0, error));
    int32_t headed = read_heading(&rows->cells, is_padded);
    if (*layout == KC_SETS_AUTO)
        KC_CHECK(choose_layout(&found, headed, layout, error));
    rows->first = rows->is_numbered || headed == *layout;
    return KC_OK;
}

void kc_set_rows_close(kc_set_rows *rows)
{
    kc_names_free(&rows->lines);
    kc_names_free(&rows->cells);
    kc_names_free(&rows->genes);
}
