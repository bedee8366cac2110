/* Which columns hold names, which values, and which something else. */
#include "io/matrix/layout.h"

#include "io/text/heading.h"

enum { LEAST_TELLING_ROWS = 20 };

static kc_heading heading_of(const kc_columns *columns, int32_t column)
{
    return kc_heading_classify(kc_clean_span(&columns->headings, column));
}

/* A few words among numbers are faults, to be reported; a few numbers among words are names. */
static bool holds_text(const kc_text_layout *layout, int32_t column)
{
    return layout->tallies[column].words > 4 * layout->tallies[column].numbers;
}

static kc_status take_headings(const kc_text_layout *layout, kc_columns *columns, kc_error *error)
{
    kc_span header =
        layout->header < 0 ? kc_span_of("") : layout->head.rows[layout->header].record.text;
    kc_cells cells = kc_cells_of(header, layout->delimiter);
    for (int32_t i = 0; i < layout->width; i++) {
        kc_cell cell = {{"", 0}, false};
        if (i >= layout->shift)
            kc_cells_next(&cells, &cell);
        KC_CHECK(kc_cell_append(cell, &columns->headings, error));
    }
    return KC_ALLOCATE(columns->roles, layout->width, error);
}

static kc_status take_cells(const kc_text_layout *layout, int32_t column, kc_names *cells,
                            kc_error *error)
{
    for (int32_t row = layout->body; row < layout->head.count; row++)
        if (kc_text_layout_is_usual(layout, row))
            KC_CHECK(kc_cell_append(
                kc_cells_pick(layout->head.rows[row].record.text, layout->delimiter, column), cells,
                error));
    return KC_OK;
}

static kc_status count_distinct(const kc_text_layout *layout, int32_t column, int32_t *distinct,
                                kc_error *error)
{
    kc_names cells = {0};
    int32_t *first = NULL, repeats = 0;
    kc_status status = take_cells(layout, column, &cells, error);
    if (status == KC_OK)
        status = kc_clean_find_repeats(&cells, &first, &repeats, error);
    *distinct = cells.count - repeats;
    kc_names_free(&cells);
    free(first);
    return status;
}

/* Whether it counts the rows, from 0 or 1. */
static bool numbers_rows(const kc_text_layout *layout, int32_t column)
{
    int64_t next = -1, number;
    for (int32_t row = layout->body; row < layout->head.count; row++) {
        if (!kc_text_layout_is_usual(layout, row))
            continue;
        if (!kc_number_parse_count(kc_text_layout_cell(layout, row, column), &number) ||
            (next < 0 ? number > 1 : number != next))
            return false;
        next = number + 1;
    }
    return true;
}

static int32_t next_free(const kc_text_layout *layout, const kc_columns *columns, int32_t column)
{
    while (column < layout->width &&
           (!layout->tallies[column].filled || columns->roles[column] != KC_ROLE_VALUE))
        column++;
    return column;
}

/* The first column, unless it numbers the rows, holds values, or repeats itself as chromosomes do;
 * then the first that is headed like names or holds text that differs. */
static kc_status choose_names(const kc_text_layout *layout, kc_columns *columns, kc_error *error)
{
    int32_t first = next_free(layout, columns, 0), distinct, rows = layout->tallied;
    if (first == layout->width)
        return kc_fail(error, "this is not an expression matrix: it has no rows of numbers");
    const kc_tally *tally = &layout->tallies[first];
    int32_t second = next_free(layout, columns, first + 1);
    kc_heading heading = heading_of(columns, first);
    kc_span title = kc_clean_span(&columns->headings, first);
    KC_CHECK(count_distinct(layout, first, &distinct, error));
    bool is_numeric = tally->words == 0 && tally->numbers > 0;
    bool is_index = is_numeric && (numbers_rows(layout, first) || heading == KC_HEADING_EMPTY);
    bool is_sample = is_numeric && second < layout->width && title.length &&
                     kc_heading_series(title, false) ==
                         kc_heading_series(kc_clean_span(&columns->headings, second), false);
    bool holds_values = is_numeric && (heading == KC_HEADING_OTHER || layout->header < 0) &&
                        (is_sample || tally->counts < tally->numbers || 10 * distinct < 9 * rows);
    bool is_grouping =
        heading != KC_HEADING_GENE && 4 * distinct <= KC_MAX(rows, 4) && distinct < rows;
    int32_t end =
        holds_values || is_grouping || heading == KC_HEADING_OTHER ? layout->width : second + 1;
    for (int32_t i = second; (is_index || holds_values || is_grouping) &&
                             heading != KC_HEADING_GENE && i < KC_MIN(end, layout->width);
         i = next_free(layout, columns, i + 1)) {
        bool is_headed = heading_of(columns, i) == KC_HEADING_GENE;
        if (!is_headed && (!holds_text(layout, i) ||
                           (!holds_values && !is_grouping && !numbers_rows(layout, first))))
            continue;
        KC_CHECK(count_distinct(layout, i, &distinct, error));
        if (is_headed || 4 * distinct > rows) {
            columns->roles[first] = holds_values ? KC_ROLE_VALUE
                                    : is_index   ? KC_ROLE_IGNORED
                                                 : KC_ROLE_LABEL;
            columns->roles[i] = KC_ROLE_NAME;
            return KC_OK;
        }
    }
    if (holds_values || (is_grouping && rows >= LEAST_TELLING_ROWS))
        return kc_fail(error,
                       "column %d (%.*s) holds %s, not gene names; name the column of genes with "
                       "--id-column, or number the genes with --id-column none",
                       first + 1, KC_SHOW(title),
                       is_numeric ? "values" : "a few labels, such as chromosomes");
    columns->roles[first] = KC_ROLE_NAME;
    return KC_OK;
}

/* The columns that featureCounts puts before the samples: all five, or its first and last. */
static bool is_feature_column(const kc_columns *columns, int32_t column)
{
    static const char layout[] = "Chr\0Start\0End\0Strand\0Length";
    const kc_names *headings = &columns->headings;
    const char *name = kc_names_get(headings, column), *text = (const char *)headings->text.data;
    const char *all = memmem(text, headings->text.length, layout, sizeof layout);
    if (all)
        return name >= all && name < all + sizeof layout;
    return strcmp(text, "Geneid") == 0 && strcmp(name, "Length") == 0;
}

static void mark_labels(const kc_text_layout *layout, kc_columns *columns)
{
    enum { INDEX_COLUMNS = 8 }; /* row numbers stand among the first */
    bool has_values = false;
    for (int32_t i = 0; i < layout->width; i++) {
        if (columns->roles[i] != KC_ROLE_VALUE)
            continue;
        /* After the values, a lone word is more likely a fault than a column of notes. */
        bool is_text = holds_text(layout, i) && (!has_values || layout->tallies[i].words > 1);
        if (is_text || is_feature_column(columns, i))
            columns->roles[i] = KC_ROLE_LABEL;
        else if (i < INDEX_COLUMNS && !has_values && layout->header >= 0 &&
                 heading_of(columns, i) == KC_HEADING_EMPTY && numbers_rows(layout, i))
            columns->roles[i] = KC_ROLE_IGNORED;
        else if (!*kc_names_get(&columns->headings, i) &&
                 (layout->header >= 0 || !layout->tallies[i].filled))
            columns->roles[i] = KC_ROLE_EMPTY;
        else
            has_values = true;
    }
}

static kc_status orient(const kc_text_layout *layout, const kc_columns *columns,
                        kc_reading *reading, kc_error *error)
{
    kc_status status = KC_OK;
    kc_names rows = {0}, headings = {0};
    for (int32_t i = 0; i < layout->width; i++) {
        kc_span heading = kc_clean_span(&columns->headings, i);
        if (columns->roles[i] == KC_ROLE_NAME)
            KC_TRY(take_cells(layout, i, &rows, error));
        else if (kc_role_holds_values(columns->roles[i]))
            KC_TRY(kc_names_add(&headings, heading.data, heading.length, error));
    }
    status = kc_reading_orient(reading, &rows, &headings, error);
cleanup:
    kc_names_free(&rows);
    kc_names_free(&headings);
    return status;
}

static kc_status refuse_other_tables(const kc_columns *columns, bool is_turned, kc_error *error)
{
    enum { FEW_VALUES = 4 }; /* such as a length, a count, TPM and FPKM */
    /* One heading of each of Salmon, kallisto, RSEM, StringTie, Cufflinks and GDC's STAR. */
    static const char *const measures[] = {"NumReads", "est_counts",   "expected_count",
                                           "Coverage", "FPKM_conf_lo", "stranded_first",
                                           NULL};
    int32_t values = 0, sample_names = -1;
    for (int32_t i = 0; i < columns->headings.count; i++) {
        kc_span heading = kc_clean_span(&columns->headings, i);
        values += kc_role_holds_values(columns->roles[i]);
        if (columns->roles[i] == KC_ROLE_LABEL && heading_of(columns, i) == KC_HEADING_SAMPLE)
            sample_names = i;
        if (!is_turned && columns->roles[i] == KC_ROLE_VALUE &&
            columns->headings.count <= 4 * FEW_VALUES && kc_span_among(heading, measures))
            return kc_fail(error,
                           "this is not an expression matrix: its columns, such as %.*s, are "
                           "measures of one sample; merge the samples' files into one table",
                           KC_SHOW(heading));
    }
    if (values == 0)
        return kc_fail(error, "this is not an expression matrix: it has no columns of numbers");
    if (!is_turned && sample_names >= 0 && values <= FEW_VALUES)
        return kc_fail(error,
                       "column %d (%.*s) names samples, so this seems to have a row for each gene "
                       "and sample; pivot it to a column for each sample, or list that column in "
                       "--ignore-columns",
                       sample_names + 1, KC_SHOW(kc_clean_span(&columns->headings, sample_names)));
    return KC_OK;
}

kc_status kc_text_layout_assign_roles(const kc_text_layout *layout, kc_columns *columns,
                                      kc_reading *reading, kc_error *error)
{
    const kc_read_options *options = reading->options;
    KC_CHECK(take_headings(layout, columns, error));
    KC_CHECK(kc_columns_apply_options(columns, options, error));
    if (!options->id_column)
        KC_CHECK(choose_names(layout, columns, error));
    else if (columns->roles[0] == KC_ROLE_VALUE && heading_of(columns, 0) == KC_HEADING_GENE)
        columns->roles[0] = KC_ROLE_LABEL; /* the names that were not chosen */
    mark_labels(layout, columns);
    kc_columns_drop_unchosen(columns, options);
    KC_CHECK(orient(layout, columns, reading, error));
    return refuse_other_tables(columns, reading->transpose, error);
}
