#include "export/gene_list.h"

#include "io/text/span.h"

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
