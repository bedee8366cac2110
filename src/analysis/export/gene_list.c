#include "analysis/export/gene_list.h"

#include "core/log.h"
#include "io/annotations/gene_rows.h"

#include <inttypes.h>

static kc_status fail_on_unknown(const kc_network_reader *reader, const char *name, kc_error *error)
{
    const kc_names *genes = &kc_network_reader_info(reader)->genes;
    for (int32_t gene = 0; gene < genes->count; gene++)
        if (strcasecmp(kc_names_get(genes, gene), name) == 0)
            return kc_fail(error, "the network has no gene '%s'; did you mean '%s'?", name,
                           kc_names_get(genes, gene));
    return kc_fail(error, "the network has no gene '%s'; its names look like '%s'", name,
                   kc_names_get(genes, 0));
}

static bool mark(const kc_network_reader *reader, const char *name, bool *marks)
{
    int32_t gene = kc_network_reader_find_gene(reader, name);
    if (gene >= 0)
        marks[gene] = true;
    return gene >= 0;
}

kc_status kc_gene_list_parse(const kc_network_reader *reader, const char *text, bool *marks,
                             kc_error *error)
{
    kc_status status = KC_OK;
    if (mark(reader, text, marks))
        return KC_OK;
    char *copy = kc_memory_printf(error, "%s", text), *rest = copy;
    if (!copy)
        return KC_FAILED;
    for (char *name; status == KC_OK && (name = strsep(&rest, ","));) {
        kc_span trimmed = kc_span_trim(kc_span_of(name));
        name[trimmed.data - name + (ptrdiff_t)trimmed.length] = '\0';
        if (!mark(reader, trimmed.data, marks))
            status = fail_on_unknown(reader, trimmed.data, error);
    }
    free(copy);
    return status;
}

kc_status kc_gene_list_read(const kc_network_reader *reader, const char *path, bool *marks,
                            kc_error *error)
{
    kc_status status;
    const kc_names *genes = &kc_network_reader_info(reader)->genes;
    kc_gene_rows rows;
    kc_name_list unknown = {0};
    int64_t known = 0;
    KC_TRY(kc_gene_rows_open(&rows, path, genes, error));
    /* A table of pairs has genes in two columns, and the first is the list. */
    if (2 * rows.hits.in_column[0] > rows.hits.in_column[rows.column])
        rows.column = 0;
    bool is_across = rows.lines.count == 1;
    for (int32_t line = 0; line < rows.lines.count; line++) {
        KC_TRY(kc_gene_rows_split(&rows, line, error));
        for (int32_t i = is_across ? 0 : rows.column;
             i < (is_across ? rows.cells.count : rows.column + 1); i++) {
            kc_span cell = kc_gene_rows_cell(&rows, i), rest = cell;
            int64_t before = known;
            for (int32_t gene; (gene = kc_gene_rows_next_gene(&rows, &rest)) >= 0; known++)
                marks[rows.sorted[gene]] = true;
            if (known == before && cell.length)
                kc_name_list_add(&unknown, cell);
        }
    }
    if (known == 0)
        KC_TRY(kc_fail(error, "no line names a gene of the network, whose names look like '%s'",
                       kc_names_get(genes, 0)));
    if (unknown.count > 0)
        kc_log_warning("%s: %" PRId64 " of %" PRId64 " lines name no gene of the network: %s",
                       kc_stream_name(path), unknown.count, known + unknown.count,
                       kc_name_list_text(&unknown));
cleanup:
    if (status != KC_OK)
        kc_error_prefix(error, "%s", kc_stream_name(path));
    kc_gene_rows_close(&rows);
    return status;
}
