#include "analysis/modules/set_layout.h"

#include "core/stats/sort.h"
#include "io/text/heading.h"
#include "io/text/number.h"

#include <ctype.h>
#include <xxhash.h>

enum { MOST_ROWS = 20000, LONGEST_CODE = 4 };

/* The rows that name a known gene, with each cell as a hash. */
typedef struct {
    int32_t rows, columns;
    uint64_t *hashes; /* MOST_ROWS for each column */
    double *scratch;
    bool has_names[KC_GENE_ROWS_COLUMNS]; /* not only numbers, or codes such as BP and IEA */
    bool has_spaces[KC_GENE_ROWS_COLUMNS];
    kc_names headings;
} set_table;

static bool is_name(kc_span cell)
{
    double value;
    bool is_code = cell.length <= LONGEST_CODE;
    for (size_t i = 0; is_code && i < cell.length; i++)
        is_code = isupper((unsigned char)cell.data[i]);
    return !is_code && kc_number_parse_double(cell, (kc_number_style){0}, &value) == KC_NUMBER_WORD;
}

static kc_status read_table(set_table *table, kc_gene_rows *rows, const kc_set_layout *layout,
                            kc_error *error)
{
    KC_CHECK(KC_ALLOCATE(table->hashes, table->columns * MOST_ROWS, error));
    KC_CHECK(KC_ALLOCATE(table->scratch, MOST_ROWS, error));
    for (int32_t line = layout->first_line; line < rows->lines.count && table->rows < MOST_ROWS;
         line++) {
        KC_CHECK(kc_gene_rows_split(rows, line, error));
        kc_span gene = kc_gene_rows_cell(rows, layout->gene);
        if (kc_gene_rows_next_gene(rows, &gene) < 0)
            continue;
        for (int32_t i = 0; i < table->columns; i++) {
            kc_span cell = kc_gene_rows_cell(rows, i);
            table->hashes[i * MOST_ROWS + table->rows] = XXH3_64bits(cell.data, cell.length);
            table->has_names[i] |= is_name(cell);
            table->has_spaces[i] |= memchr(cell.data, ' ', cell.length) != NULL;
        }
        table->rows++;
    }
    return KC_OK;
}

/* How many different pairs of cells two columns have. */
static kc_status count_pairs(const set_table *table, int32_t one, int32_t other, int32_t *count,
                             kc_error *error)
{
    const uint64_t *a = table->hashes + one * MOST_ROWS, *b = table->hashes + other * MOST_ROWS;
    for (int32_t row = 0; row < table->rows; row++)
        table->scratch[row] = (double)((3 * a[row] + b[row]) >> 12);
    KC_CHECK(kc_sort_doubles(table->scratch, (size_t)table->rows, error));
    *count = 0;
    for (int32_t row = 0; row < table->rows; row++)
        *count += row == 0 || table->scratch[row] != table->scratch[row - 1];
    return KC_OK;
}

static const char *heading_of(const set_table *table, int32_t column)
{
    return column >= 0 && column < table->headings.count ? kc_names_get(&table->headings, column)
                                                         : "";
}

/* The first column that groups genes, or a later one that divides its groups, as terms divide an
 * ontology. A column with a value for each gene holds other IDs. */
static kc_status choose_sets(const set_table *table, kc_set_layout *layout, kc_error *error)
{
    int32_t chosen = -1, sets = 0;
    for (int32_t i = 0; i < table->columns; i++) {
        int32_t values, with_genes, with_chosen = 0;
        KC_CHECK(count_pairs(table, i, i, &values, error));
        KC_CHECK(count_pairs(table, i, layout->gene, &with_genes, error));
        if (chosen >= 0)
            KC_CHECK(count_pairs(table, i, chosen, &with_chosen, error));
        if (i == layout->gene || 10 * with_genes < 11 * values)
            continue;
        bool is_plainer = chosen >= 0 && table->has_names[i] != table->has_names[chosen];
        if (chosen >= 0 && (is_plainer ? !table->has_names[i] : values <= sets))
            continue;
        if (chosen >= 0 && !is_plainer && with_chosen > values) {
            if (table->has_spaces[i] || !table->has_names[i])
                continue;
            return kc_fail_usage(error,
                                 "column %d (%s) or column %d (%s) may name the sets; say which "
                                 "with --gene-sets-column",
                                 chosen + 1, heading_of(table, chosen), i + 1,
                                 heading_of(table, i));
        }
        chosen = i;
        sets = values;
    }
    layout->set = chosen >= 0 ? chosen : layout->gene > 0 ? layout->gene - 1 : 1;
    return KC_OK;
}

/* A column with a value of its own for each set. */
static kc_status choose_description(const set_table *table, kc_set_layout *layout, kc_error *error)
{
    int32_t sets, values, pairs;
    KC_CHECK(count_pairs(table, layout->set, layout->set, &sets, error));
    for (int32_t i = table->columns - 1; i >= 0; i--) {
        KC_CHECK(count_pairs(table, i, i, &values, error));
        KC_CHECK(count_pairs(table, i, layout->set, &pairs, error));
        if (i != layout->set && i != layout->gene && table->has_names[i] && pairs == sets &&
            (values == sets || i == 2))
            layout->description = i;
    }
    return KC_OK;
}

static kc_status find_set_column(const set_table *table, const char *asked, int32_t *column,
                                 kc_error *error)
{
    int64_t number;
    for (*column = 0; *column < table->columns; ++*column)
        if (strcmp(heading_of(table, *column), asked) == 0 ||
            (kc_number_parse_count(kc_span_of(asked), &number) && number == *column + 1))
            return KC_OK;
    return kc_fail_usage(error, "--gene-sets-column: there is no column '%s'", asked);
}

/* A first line with no known gene. R leaves out the heading of its row numbers. */
static kc_status read_headings(set_table *table, kc_gene_rows *rows, kc_error *error)
{
    KC_CHECK(kc_gene_rows_split(rows, rows->lines.count > 1, error));
    table->columns = KC_MAX(2, KC_MIN(rows->cells.count, KC_GENE_ROWS_COLUMNS));
    int32_t width = rows->cells.count;
    KC_CHECK(kc_gene_rows_split(rows, 0, error));
    for (int32_t i = 0; i < rows->cells.count; i++) {
        kc_span cell = kc_gene_rows_cell(rows, i);
        if (kc_gene_rows_next_gene(rows, &cell) >= 0)
            return KC_OK;
    }
    for (int32_t i = rows->cells.count == width - 1 ? -1 : 0; i < rows->cells.count; i++) {
        kc_span cell = kc_gene_rows_cell(rows, i);
        KC_CHECK(kc_names_add(&table->headings, cell.data, cell.length, error));
    }
    return KC_OK;
}

static bool is_headed_gene(const set_table *table, int32_t column)
{
    const char *heading = heading_of(table, column);
    return kc_heading_classify(kc_span_of(heading)) == KC_HEADING_GENE ||
           strncasecmp(heading, "target", 6) == 0;
}

/* Regulators and their targets are both genes, so a heading or a flag must tell them apart. */
static kc_status choose_genes(const set_table *table, const kc_gene_rows *rows, int32_t format,
                              kc_set_layout *layout, kc_error *error)
{
    const int32_t *hits = rows->hits.in_column;
    int32_t best = rows->column, rival = -1;
    for (int32_t i = 0; i < table->columns && rival < 0; i++)
        rival = i != best && i != layout->set && 2 * hits[i] > hits[best] ? i : -1;
    int32_t low = KC_MIN(best, rival), high = KC_MAX(best, rival);
    layout->gene = best == layout->set ? KC_MAX(rival, !best) : best;
    if (rival < 0 || layout->set >= 0)
        return KC_OK;
    if (format == KC_SETS_AUTO && !is_headed_gene(table, low) && !is_headed_gene(table, high))
        return kc_fail_usage(error, "both columns name genes; say which is the set with "
                                    "--gene-sets-format set-gene or gene-set");
    bool is_last =
        format == KC_SETS_AUTO ? is_headed_gene(table, high) : format == KC_SETS_SET_GENE;
    layout->gene = is_last ? high : low;
    layout->set = is_last ? low : high;
    return KC_OK;
}

static kc_status lay_out_table(kc_set_layout *layout, kc_gene_rows *rows,
                               const kc_gene_set_file *file, kc_error *error)
{
    kc_status status;
    set_table table = {0};
    *layout = (kc_set_layout){.set = -1, .description = -1};
    KC_TRY(read_headings(&table, rows, error));
    if (file->set_column)
        KC_TRY(find_set_column(&table, file->set_column, &layout->set, error));
    KC_TRY(choose_genes(&table, rows, file->layout, layout, error));
    table.columns = KC_MAX(table.columns, layout->gene + 1);
    layout->first_line = is_headed_gene(&table, layout->gene);
    KC_TRY(read_table(&table, rows, layout, error));
    if (layout->set < 0)
        KC_TRY(choose_sets(&table, layout, error));
    KC_TRY(choose_description(&table, layout, error));
cleanup:
    kc_names_free(&table.headings);
    free(table.hashes);
    free(table.scratch);
    return status;
}

kc_status kc_set_layout_choose(kc_set_layout *layout, kc_gene_rows *rows,
                               const kc_gene_set_file *file, kc_error *error)
{
    const kc_gene_hits *hits = &rows->hits;
    int32_t columns = 0;
    if (rows->lines.count == 0)
        return kc_fail(error, "it is empty; give a GMT file, or a table of sets and genes");
    for (int32_t i = 1; i < KC_GENE_ROWS_COLUMNS; i++)
        columns += 10 * hits->in_column[i] > hits->in_column[rows->column];
    /* Two columns of genes after the first may be R's row numbers, regulators and targets. */
    KC_CHECK(kc_gene_rows_split(rows, rows->lines.count - 1, error));
    bool is_wide = columns > 2 || (columns == 2 && rows->cells.count > 3 && rows->column > 1);
    if (file->layout != KC_SETS_GMT &&
        (file->layout != KC_SETS_AUTO || file->set_column || !is_wide))
        return lay_out_table(layout, rows, file, error);
    /* Some files have no descriptions, and genes from the second cell on. */
    bool has_descriptions = 2 * hits->in_column[1] <= hits->in_column[2];
    *layout = (kc_set_layout){true, 0, has_descriptions ? 2 : 1, has_descriptions ? 1 : -1, 0};
    return KC_OK;
}
