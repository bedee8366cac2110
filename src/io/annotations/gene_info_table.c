/* Reads a table of symbols and descriptions, as BioMart, NCBI, Bioconductor or 10x write it. */
#include "io/annotations/gene_info.h"

#include "core/log.h"
#include "core/units.h"
#include "io/annotations/gene_rows.h"

#include <unistd.h>

typedef struct {
    kc_gene_rows rows;
    kc_names headings; /* empty if there are none */
    kc_names genes;    /* those with a row */
    kc_names columns[KC_GENE_ROWS_COLUMNS];
    int32_t width;
    bool *has_row; /* by place in order of name */
} info_table;

/* Each heading stands above its column: R leaves out that of the row names. */
static kc_status read_headings(info_table *table, kc_error *error)
{
    kc_gene_rows *rows = &table->rows;
    KC_CHECK(kc_gene_rows_split(rows, rows->lines.count / 2, error));
    table->width = KC_MIN(rows->cells.count, KC_GENE_ROWS_COLUMNS);
    for (int32_t line = 0; line < rows->lines.count && table->headings.count == 0; line++) {
        bool is_header = false;
        KC_CHECK(kc_gene_rows_split(rows, line, error));
        kc_span gene = kc_gene_rows_cell(rows, rows->column);
        if (kc_gene_rows_next_gene(rows, &gene).count > 0)
            break;
        for (int32_t i = 0; i < rows->cells.count; i++)
            is_header |= kc_gene_info_wants(kc_gene_rows_cell(rows, i));
        for (int32_t i = -(rows->cells.count == table->width - 1);
             is_header && i < rows->cells.count; i++) {
            kc_span cell = kc_gene_rows_cell(rows, i);
            KC_CHECK(kc_names_add(&table->headings, cell.data, cell.length, error));
        }
    }
    table->width = KC_MIN(KC_MAX(table->width, table->headings.count), KC_GENE_ROWS_COLUMNS);
    return KC_OK;
}

static kc_status take_row(info_table *table, const char *gene, kc_error *error)
{
    KC_CHECK(kc_names_add(&table->genes, gene, strlen(gene), error));
    for (int32_t i = 0; i < table->width; i++) {
        kc_span cell = kc_cell_unguard((kc_cell){kc_gene_rows_cell(&table->rows, i), false}).text;
        KC_CHECK(kc_names_add(&table->columns[i], cell.data, cell.length, error));
    }
    return KC_OK;
}

/* A gene's first row counts, as tables of transcripts or terms have several. */
static kc_status read_rows(info_table *table, const kc_names *genes, kc_error *error)
{
    kc_gene_rows *rows = &table->rows;
    KC_CHECK(KC_ALLOCATE(table->has_row, genes->count, error));
    for (int32_t line = 0; line < rows->lines.count; line++) {
        KC_CHECK(kc_gene_rows_split(rows, line, error));
        kc_span cell = kc_gene_rows_cell(rows, rows->column);
        kc_gene_match match = kc_gene_rows_next_gene(rows, &cell);
        for (const int32_t *place = match.places; place < match.places + match.count; place++) {
            if (!table->has_row[*place])
                KC_CHECK(take_row(table, kc_names_get(genes, rows->index.genes[*place]), error));
            table->has_row[*place] = true;
        }
    }
    return KC_OK;
}

static kc_status read_table(info_table *table, kc_gene_info *info, const char *path,
                            const kc_names *genes, kc_error *error)
{
    KC_CHECK(kc_gene_rows_open(&table->rows, path, genes, &(kc_gene_info){0}, error));
    if (table->rows.hits.lines == 0)
        return KC_OK;
    KC_CHECK(read_headings(table, error));
    KC_CHECK(read_rows(table, genes, error));
    for (int32_t i = 0; i < table->width; i++)
        if (i != table->rows.column)
            KC_CHECK(kc_gene_info_offer(
                info, &table->genes,
                i < table->headings.count ? kc_clean_span(&table->headings, i) : kc_span_of(""),
                &table->columns[i], error));
    return KC_OK;
}

/* `*found` counts the genes that have a row. */
static kc_status read_file(kc_gene_info *info, const char *path, const kc_names *genes,
                           int32_t *found, kc_error *error)
{
    info_table table = {0};
    kc_gene_info_free(info);
    kc_status status = read_table(&table, info, path, genes, error);
    if (status != KC_OK)
        kc_error_prefix(error, "%s", kc_stream_name(path));
    *found = table.genes.count;
    kc_gene_rows_close(&table.rows);
    kc_names_free(&table.headings);
    kc_names_free(&table.genes);
    for (int32_t i = 0; i < table.width; i++)
        kc_names_free(&table.columns[i]);
    free(table.has_row);
    return status;
}

kc_status kc_gene_info_read(kc_gene_info *info, const char *path, const kc_names *genes,
                            kc_error *error)
{
    int32_t found;
    KC_CHECK(read_file(info, path, genes, &found, error));
    bool has_symbols = kc_gene_info_has(info, KC_GENE_SYMBOL);
    bool has_descriptions = kc_gene_info_has(info, KC_GENE_DESCRIPTION);
    if (found == 0)
        return kc_fail(error,
                       "%s: no row names a gene of the matrix, whose names look like '%s'; give a "
                       "table with a column of those names",
                       kc_stream_name(path), kc_names_get(genes, 0));
    if (!has_symbols && !has_descriptions)
        return kc_fail(error,
                       "%s: no column beside the genes' holds symbols or descriptions; head them "
                       "'symbol' and 'description'",
                       kc_stream_name(path));
    (2 * found < genes->count ? kc_log_warning : kc_log_info)(
        "%s: %s%s%s; %s of the %s genes have a row", kc_stream_name(path),
        has_symbols ? "symbols" : "", has_symbols && has_descriptions ? " and " : "",
        has_descriptions ? "descriptions" : "", kc_units_count(found).text,
        kc_units_count(genes->count).text);
    return KC_OK;
}

kc_status kc_gene_info_read_beside(kc_gene_info *info, const char *network, const kc_names *genes,
                                   kc_error *error)
{
    int32_t found;
    const char *name = basename(network);
    if (strcmp(name, "network.h5") != 0)
        return KC_OK;
    char *path = kc_memory_printf(error, "%.*s" KC_GENE_INFO_FILE, (int)(name - network), network);
    kc_status status = path ? KC_OK : KC_FAILED;
    if (path && access(path, F_OK) == 0)
        status = read_file(info, path, genes, &found, error);
    free(path);
    return status;
}
