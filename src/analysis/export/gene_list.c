#include "analysis/export/gene_list.h"

#include "core/log.h"
#include "io/annotations/gene_rows.h"

#include <inttypes.h>

static kc_status fail_on_unknown(const kc_gene_index *index, const kc_names *genes, kc_span name,
                                 kc_error *error)
{
    for (int32_t i = 0; i < index->words.count; i++)
        if (kc_span_among(name, (const char *[]){kc_names_get(&index->words, i), NULL}))
            return kc_fail(error, "the network has no gene '%.*s'; did you mean '%s'?",
                           KC_SHOW(name), kc_names_get(&index->words, i));
    return kc_fail(error, "the network has no gene '%.*s'; its names look like '%s'", KC_SHOW(name),
                   kc_names_get(genes, 0));
}

static bool mark(const kc_gene_index *index, kc_gene_match match, bool *marks)
{
    for (int32_t i = 0; i < match.count; i++)
        marks[index->genes[match.places[i]]] = true;
    return match.count > 0;
}

kc_status kc_gene_list_parse(const kc_names *genes, const kc_gene_info *info, const char *text,
                             bool *marks, kc_error *error)
{
    kc_status status;
    kc_gene_index index;
    KC_TRY(kc_gene_index_make(&index, genes, info, error));
    if (mark(&index, kc_gene_index_find(&index, kc_span_of(text)), marks))
        goto cleanup;
    do {
        kc_span name = kc_span_trim((kc_span){text, strcspn(text, ",")});
        if (!mark(&index, kc_gene_index_find(&index, name), marks))
            KC_TRY(fail_on_unknown(&index, genes, name, error));
        text += strcspn(text, ",");
    } while (*text++);
cleanup:
    kc_gene_index_free(&index);
    return status;
}

kc_status kc_gene_list_read(const kc_names *genes, const kc_gene_info *info, const char *path,
                            bool *marks, kc_error *error)
{
    kc_status status;
    kc_gene_rows rows;
    kc_name_list unknown = {0};
    int64_t known = 0;
    KC_TRY(kc_gene_rows_open(&rows, path, genes, info, error));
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
            while (mark(&rows.index, kc_gene_rows_next_gene(&rows, &rest), marks))
                known++;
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
