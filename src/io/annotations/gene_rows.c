#include "io/annotations/gene_rows.h"

/* So many lines with a known gene are enough to tell a layout. */
enum { ENOUGH = 2000 };
enum { MOST_LINES_OF_A_CELL = 8 };

static bool is_gene(const kc_gene_rows *rows, kc_span word)
{
    return kc_gene_index_find(&rows->index, word).count > 0;
}

kc_gene_match kc_gene_rows_next_gene(const kc_gene_rows *rows, kc_span *rest)
{
    kc_gene_match match = {rows->index.places, 0};
    while (match.count == 0 && rest->length > 0) {
        kc_span name = *rest;
        if (!is_gene(rows, name))
            name.length = strcspn(name.data, ",;");
        *rest = kc_span_after(*rest, KC_MIN(name.length + 1, rest->length));
        name = kc_span_trim(name);
        match = kc_gene_index_find(&rows->index, name);
        /* The apostrophe is the one that we put before a formula. */
        if (match.count == 0 && kc_span_starts(name, "'"))
            match = kc_gene_index_find(&rows->index, kc_span_after(name, 1));
    }
    return match;
}

kc_status kc_gene_rows_split(kc_gene_rows *rows, int32_t line, kc_error *error)
{
    kc_cells cells = kc_cells_of(kc_clean_span(&rows->lines, line), rows->delimiter);
    kc_names_free(&rows->cells);
    for (kc_cell cell; kc_cells_next(&cells, &cell);)
        KC_CHECK(kc_cell_append(cell, &rows->cells, error));
    return kc_clean_text(&rows->cells, error);
}

static kc_status read_lines(kc_gene_rows *rows, const char *path, kc_error *error)
{
    kc_status status;
    kc_source source = {0};
    KC_TRY(kc_stream_open(&source.records.stream, path, error));
    KC_TRY(kc_source_as_table(&source, (kc_source_options){.skips_small_sheets = true}, error));
    for (kc_span line;;) {
        KC_TRY(kc_stream_line(source.records.stream, &line, error));
        if (!line.data)
            break;
        if (kc_stream_line_number(source.records.stream) > KC_MAX_LINES ||
            rows->lines.text.length > KC_MAX_HELD_BYTES)
            KC_TRY(kc_fail(error, "more than %d lines or 2 GiB; give those of one species",
                           KC_MAX_LINES));
        kc_span first = {line.data, KC_MIN(line.length, strcspn(line.data, "\t,;\r\n"))};
        bool is_blank = strspn(line.data, "\t,; ") >= line.length;
        if (!is_blank && (!kc_record_is_comment(line) || is_gene(rows, first)))
            KC_TRY(kc_names_add(&rows->lines, line.data, line.length, error));
    }
cleanup:
    kc_source_close(&source);
    return status;
}

/* The last quote of a line that has an odd number of them; or NULL. */
static const char *odd_quote(const char *line)
{
    bool is_odd = false;
    for (const char *at = line; (at = strchr(at, '"')); at++)
        is_odd = !is_odd;
    return is_odd ? strrchr(line, '"') : NULL;
}

/* The line on which a cell in quotes ends that starts on `first`; else `first` itself. */
static int32_t end_of_row(const kc_names *lines, int32_t first)
{
    const char *line = kc_names_get(lines, first), *quote = odd_quote(line);
    if (!quote || (quote > line && !strchr("\t;, ", quote[-1])))
        return first;
    for (int32_t last = first + 1; last < KC_MIN(lines->count, first + MOST_LINES_OF_A_CELL);
         last++)
        if (odd_quote(line = kc_names_get(lines, last)))
            return strchr("\t;, ", strchr(line, '"')[1]) ? last : first;
    return first;
}

/* A spreadsheet's cell may hold line breaks. */
static kc_status join_broken_rows(kc_gene_rows *rows, kc_error *error)
{
    kc_status status = KC_OK;
    kc_names lines = rows->lines;
    if (lines.count == 0 || !memchr(lines.text.data, '"', lines.text.length))
        return KC_OK;
    rows->lines = (kc_names){0};
    for (int32_t first = 0, last; first < lines.count && status == KC_OK; first = last + 1) {
        last = end_of_row(&lines, first);
        for (int32_t line = first + 1; line <= last; line++)
            lines.text.data[lines.starts[line] - 1] = ' ';
        status = kc_names_add(&rows->lines, kc_names_get(&lines, first),
                              strlen(kc_names_get(&lines, first)), error);
    }
    kc_names_free(&lines);
    return status;
}

static kc_status count_hits(kc_gene_rows *rows, kc_gene_hits *hits, kc_error *error)
{
    *hits = (kc_gene_hits){0};
    for (int32_t line = 0; line < rows->lines.count && hits->lines < ENOUGH; line++) {
        bool has_gene = false;
        KC_CHECK(kc_gene_rows_split(rows, line, error));
        for (int32_t i = 0; i < rows->cells.count; i++) {
            kc_span cell = kc_clean_span(&rows->cells, i);
            /* A line that this delimiter leaves whole counts only if it is one gene. */
            bool is_hit = kc_gene_rows_next_gene(rows, &cell).count > 0 &&
                          (rows->cells.count > 1 || is_gene(rows, kc_clean_span(&rows->cells, 0)) ||
                           !strpbrk(kc_names_get(&rows->cells, 0), ",;"));
            has_gene |= is_hit;
            if (i < KC_GENE_ROWS_COLUMNS)
                hits->in_column[i] += is_hit;
        }
        hits->lines += has_gene;
    }
    return KC_OK;
}

/* Names hold spaces and commas more often than tabs, so an earlier delimiter is preferred. */
static kc_status choose_delimiter(kc_gene_rows *rows, kc_error *error)
{
    char chosen = '\t';
    for (const char *delimiter = "\t;, "; *delimiter && 2 * rows->hits.lines < ENOUGH;
         delimiter++) {
        kc_gene_hits found;
        rows->delimiter = *delimiter;
        KC_CHECK(count_hits(rows, &found, error));
        if (found.lines > 2 * rows->hits.lines) {
            rows->hits = found;
            chosen = *delimiter;
        }
    }
    rows->delimiter = chosen;
    for (int32_t i = 1; i < KC_GENE_ROWS_COLUMNS; i++)
        if (rows->hits.in_column[i] > rows->hits.in_column[rows->column])
            rows->column = i;
    return KC_OK;
}

kc_status kc_gene_rows_open(kc_gene_rows *rows, const char *path, const kc_names *genes,
                            const kc_gene_info *info, kc_error *error)
{
    *rows = (kc_gene_rows){0};
    KC_CHECK(kc_gene_index_make(&rows->index, genes, info, error));
    KC_CHECK(read_lines(rows, path, error));
    KC_CHECK(join_broken_rows(rows, error));
    return choose_delimiter(rows, error);
}

void kc_gene_rows_close(kc_gene_rows *rows)
{
    kc_names_free(&rows->lines);
    kc_names_free(&rows->cells);
    kc_gene_index_free(&rows->index);
}
