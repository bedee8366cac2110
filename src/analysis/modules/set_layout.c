#include "analysis/modules/set_layout.h"

#include "io/text/heading.h"
#include "io/text/number.h"

#include <math.h>
#include <stdio.h>
#include <xxhash.h>

enum { MOST_ROWS = 20000, LEAST_DIGITS = 4 };

typedef struct {
    bool has_text, has_fractions;
    bool has_padded, has_other; /* accessions such as GO:0006412, and cells that are none */
    char example[32];
} column_cells;

/* The rows that name a known gene, with each cell as a hash. */
typedef struct {
    int32_t rows, columns;
    uint64_t *hashes; /* MOST_ROWS for each column */
    uint64_t *scratch;
    column_cells cells[KC_GENE_ROWS_COLUMNS];
    kc_names headings;
} set_table;

static void describe_cell(column_cells *column, kc_span cell)
{
    double value;
    kc_number_kind kind = kc_number_parse_double(cell, (kc_number_style){0}, &value);
    if (kind == KC_NUMBER_MISSING)
        return;
    size_t start = strcspn(cell.data, "0123456789");
    bool is_accession = start && strspn(cell.data + start, "0123456789") >= LEAST_DIGITS;
    column->has_text |= kind == KC_NUMBER_WORD;
    column->has_fractions |= kind == KC_NUMBER_FINITE && value != floor(value);
    column->has_padded |= is_accession && cell.data[start] == '0';
    column->has_other |= !is_accession || (*column->example && *column->example != *cell.data);
    if (!*column->example)
        snprintf(column->example, sizeof column->example, "%.*s",
                 (int)KC_MIN(cell.length, sizeof column->example - 1), cell.data);
}

static kc_status read_table(set_table *table, kc_gene_rows *rows, int32_t genes, kc_error *error)
{
    KC_CHECK(KC_ALLOCATE(table->hashes, table->columns * MOST_ROWS, error));
    KC_CHECK(KC_ALLOCATE(table->scratch, MOST_ROWS, error));
    for (int32_t line = 0; line < rows->lines.count && table->rows < MOST_ROWS; line++) {
        KC_CHECK(kc_gene_rows_split(rows, line, error));
        kc_span gene = kc_gene_rows_cell(rows, genes);
        if (kc_gene_rows_next_gene(rows, &gene).count == 0)
            continue;
        for (int32_t i = 0; i < table->columns; i++) {
            kc_span cell = kc_gene_rows_cell(rows, i);
            table->hashes[i * MOST_ROWS + table->rows] = XXH3_64bits(cell.data, cell.length);
            describe_cell(&table->cells[i], cell);
        }
        table->rows++;
    }
    return KC_OK;
}

static int compare_hashes(const void *left, const void *right)
{
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

/* How many different pairs of cells two columns have. */
static int32_t count_pairs(const set_table *table, int32_t one, int32_t other)
{
    int32_t count = 0;
    for (int32_t row = 0; row < table->rows; row++)
        table->scratch[row] =
            3 * table->hashes[one * MOST_ROWS + row] + table->hashes[other * MOST_ROWS + row];
    qsort(table->scratch, (size_t)table->rows, sizeof *table->scratch, compare_hashes);
    for (int32_t row = 0; row < table->rows; row++)
        count += row == 0 || table->scratch[row] != table->scratch[row - 1];
    return count;
}

static const char *heading_of(const set_table *table, int32_t column)
{
    return column >= 0 && column < table->headings.count ? kc_names_get(&table->headings, column)
                                                         : "";
}

/* Whether one column gives way to another that divides its groups, as terms divide an ontology, or
 * that names the same groups better. Numbers may be anything, so they displace only a constant. */
static bool gives_way(const set_table *table, const int32_t *values, int32_t one, int32_t other)
{
    const column_cells *own = &table->cells[one], *rival = &table->cells[other];
    if (count_pairs(table, one, other) > values[other])
        return false;
    if (values[one] < values[other])
        return rival->has_text || values[one] == 1;
    return own->has_text != rival->has_text ? rival->has_text : other < one;
}

/* A column may name the sets if its values group genes. It cannot if it has a value for each gene,
 * as other IDs do, or for each of a gene's rows the same, as a chromosome does. */
static void find_candidates(const set_table *table, int32_t gene, int32_t *values, bool *may_be)
{
    int32_t pairs[KC_GENE_ROWS_COLUMNS], most = 0;
    for (int32_t i = 0; i < table->columns; i++) {
        values[i] = count_pairs(table, i, i), pairs[i] = count_pairs(table, i, gene);
        may_be[i] = i != gene && *table->cells[i].example && 10 * pairs[i] >= 11 * values[i] &&
                    (table->cells[i].has_text || !table->cells[i].has_fractions);
        most = may_be[i] && table->cells[i].has_text ? KC_MAX(most, pairs[i]) : most;
    }
    for (int32_t i = 0; i < table->columns; i++)
        may_be[i] &= 3 * pairs[i] > 2 * most;
}

static kc_status choose_sets(const set_table *table, kc_set_layout *layout, kc_error *error)
{
    int32_t values[KC_GENE_ROWS_COLUMNS], count = 0, terms = 0, term = -1, finest = -1;
    bool may_be[KC_GENE_ROWS_COLUMNS];
    char offers[KC_GENE_ROWS_COLUMNS * 80] = "", *at = offers;
    find_candidates(table, layout->gene, values, may_be);
    for (int32_t i = 0; i < table->columns; i++) {
        if (may_be[i] && table->cells[i].has_padded && !table->cells[i].has_other && values[i] > 1)
            terms++, term = i;
        bool stays = may_be[i];
        for (int32_t k = 0; k < table->columns && stays; k++)
            stays = k == i || !may_be[k] || !gives_way(table, values, i, k);
        if (!stays)
            continue;
        finest =
            finest < 0 || (table->cells[i].has_text && values[i] > values[finest]) ? i : finest;
        at += sprintf(at, "%s%d (%.60s)", count++ ? ", " : "", i + 1,
                      *heading_of(table, i) ? heading_of(table, i) : table->cells[i].example);
    }
    /* Without a header, a table starts with its sets and genes, in either order. */
    bool leads =
        !table->headings.count && finest + layout->gene == 1 && table->cells[finest].has_text;
    layout->set = terms == 1 ? term : count ? finest : layout->gene > 0 ? layout->gene - 1 : 1;
    if (count > 1 && terms != 1 && !leads)
        return kc_fail_usage(
            error, "the columns %s may each name the sets; say which with --gene-sets-column",
            offers);
    return KC_OK;
}

/* The text with a value of its own for each set. */
static void choose_description(const set_table *table, kc_set_layout *layout)
{
    int32_t sets = count_pairs(table, layout->set, layout->set);
    for (int32_t i = table->columns - 1; i >= 0; i--)
        if (i != layout->set && i != layout->gene && table->cells[i].has_text &&
            count_pairs(table, i, layout->set) == sets &&
            (count_pairs(table, i, i) == sets || (i == 2 && layout->set < 2)))
            layout->description = i;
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

/* A first line with no known gene, unless it is a title. R leaves out the heading of its row
 * numbers. */
static kc_status read_headings(set_table *table, kc_gene_rows *rows, kc_error *error)
{
    KC_CHECK(kc_gene_rows_split(rows, rows->lines.count / 2, error));
    int32_t width = rows->cells.count;
    KC_CHECK(kc_gene_rows_split(rows, 0, error));
    table->columns = KC_MAX(2, KC_MIN(KC_MAX(width, rows->cells.count), KC_GENE_ROWS_COLUMNS));
    for (int32_t i = 0; i < rows->cells.count; i++) {
        kc_span cell = kc_gene_rows_cell(rows, i);
        if (kc_gene_rows_next_gene(rows, &cell).count > 0 || rows->cells.count < width - 1)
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

/* Regulators and their targets are both genes, so a heading or a flag must tell them apart. Two
 * columns that go together one to one are two spellings of the genes. */
static kc_status choose_genes(const set_table *table, const kc_gene_rows *rows, int32_t format,
                              kc_set_layout *layout, kc_error *error)
{
    const int32_t *hits = rows->hits.in_column;
    int32_t best = rows->column, rival = -1, genes = count_pairs(table, best, best);
    for (int32_t i = 0; i < table->columns && rival < 0; i++)
        if (i != best && i != layout->set && 2 * hits[i] > hits[best] &&
            (table->columns == 2 ||
             10 * count_pairs(table, i, best) > 11 * KC_MIN(genes, count_pairs(table, i, i))))
            rival = i;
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

static kc_status lay_out_table(set_table *table, kc_set_layout *layout, kc_gene_rows *rows,
                               const kc_gene_set_file *file, kc_error *error)
{
    *layout = (kc_set_layout){.set = -1, .description = -1};
    table->columns = KC_MAX(table->columns, rows->column + 1);
    if (file->set_column)
        KC_CHECK(find_set_column(table, file->set_column, &layout->set, error));
    KC_CHECK(read_table(table, rows, rows->column, error));
    KC_CHECK(choose_genes(table, rows, file->layout, layout, error));
    layout->first_line = is_headed_gene(table, layout->gene);
    if (layout->set < 0)
        KC_CHECK(choose_sets(table, layout, error));
    choose_description(table, layout);
    return KC_OK;
}

kc_status kc_set_layout_choose(kc_set_layout *layout, kc_gene_rows *rows,
                               const kc_gene_set_file *file, kc_error *error)
{
    kc_status status;
    const int32_t *hits = rows->hits.in_column;
    int32_t columns = 0, with_genes = hits[0] > 0;
    set_table table = {0};
    if (rows->lines.count == 0)
        return kc_fail(error, "it is empty; give a GMT file, or a table of sets and genes");
    for (int32_t i = 1; i < KC_GENE_ROWS_COLUMNS; i++)
        columns += 10 * hits[i] > hits[rows->column], with_genes += hits[i] > 0;
    KC_TRY(read_headings(&table, rows, error));
    KC_TRY(kc_gene_rows_split(rows, rows->lines.count - 1, error));
    bool is_free = file->layout == KC_SETS_AUTO && !file->set_column;
    /* Two columns of genes after the first may be R's row numbers, regulators and targets. */
    bool is_wide = columns > 2 || (columns == 2 && rows->cells.count > 3 && hits[2] && hits[3]);
    /* Some files have no descriptions, and genes from the second cell on. */
    bool has_descriptions = 2 * hits[1] <= hits[2];
    if (is_free && hits[0] && hits[1] && with_genes > 2 && 5 * with_genes > 4 * table.columns &&
        table.headings.count >= rows->cells.count)
        *layout = (kc_set_layout){.is_across = true, .description = -1, .first_line = 1};
    else if (file->layout == KC_SETS_GMT || (is_free && is_wide))
        *layout =
            (kc_set_layout){true, 0, has_descriptions ? 2 : 1, has_descriptions ? 1 : -1, 0, false};
    else
        status = lay_out_table(&table, layout, rows, file, error);
cleanup:
    kc_names_free(&table.headings);
    free(table.hashes);
    free(table.scratch);
    return status;
}
