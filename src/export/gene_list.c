#include "export/gene_list.h"

#include "base/log.h"
#include "io/text/clean.h"
#include "io/text/record.h"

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

/* The network's names settle which delimiter a line has. */
static kc_status mark_line(const kc_network_reader *reader, kc_span line, bool *marks,
                           kc_name_list *unknown, int64_t *known, kc_error *error)
{
    kc_status status = KC_OK;
    kc_names readings = {0};
    bool recoded, found = false;
    for (const char *delimiter = "\t,;"; *delimiter; delimiter++)
        KC_TRY(kc_cell_append(kc_cells_pick(line, *delimiter, 0), &readings, error));
    KC_TRY(kc_clean_text(&readings, &recoded, error));
    for (int32_t i = 0; i < readings.count && !found; i++) {
        const char *name = kc_names_get(&readings, i);
        /* The apostrophe is the one that we put before a formula. */
        found = mark(reader, name, marks) || (*name == '\'' && mark(reader, name + 1, marks));
    }
    *known += found;
    if (!found && !kc_record_is_comment(line))
        kc_name_list_add(unknown, kc_span_trim(line));
cleanup:
    kc_names_free(&readings);
    return status;
}

kc_status kc_gene_list_read(const kc_network_reader *reader, const char *path, bool *marks,
                            kc_error *error)
{
    kc_status status;
    kc_stream *stream;
    kc_name_list unknown = {0};
    int64_t known = 0;
    KC_TRY(kc_stream_open(&stream, path, error));
    KC_TRY(kc_stream_as_text(&stream, error));
    for (kc_span line;;) {
        KC_TRY(kc_stream_line(stream, &line, error));
        if (!line.data)
            break;
        if (kc_stream_line_number(stream) > KC_MAX_LINES)
            KC_TRY(kc_fail(error, "more than %d lines; give a list of genes", KC_MAX_LINES));
        if (!kc_record_is_blank(line, ',') && !kc_record_is_blank(line, ';') &&
            !kc_record_is_blank(line, '\t'))
            KC_TRY(mark_line(reader, line, marks, &unknown, &known, error));
    }
    if (known == 0)
        KC_TRY(kc_fail(error,
                       "no line starts with a gene of the network, whose names look like '%s'",
                       kc_names_get(&kc_network_reader_info(reader)->genes, 0)));
    if (unknown.count > 0)
        kc_log_warning("%s: %" PRId64 " of %" PRId64 " lines name no gene of the network: %s",
                       kc_stream_name(path), unknown.count, known + unknown.count,
                       kc_name_list_text(&unknown));
cleanup:
    if (status != KC_OK)
        kc_error_prefix(error, "%s", kc_stream_name(path));
    kc_stream_close(stream);
    return status;
}
