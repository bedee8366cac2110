#include "analysis/export/nodes.h"

#include "core/json.h"
#include "io/text/digits.h"
#include "io/text/print_number.h"

enum { HEADING, TYPE, VALUES };

json_t *kc_export_symbol_columns(const kc_gene_info *info, const kc_names *genes)
{
    static const char *const headings[KC_GENE_TEXTS] = {"Symbol", "Description"};
    json_t *columns = json_array();
    for (int text = 0; text < KC_GENE_TEXTS; text++) {
        if (!kc_gene_info_has(info, text))
            continue;
        json_t *cells = json_array();
        for (int32_t gene = 0; gene < genes->count; gene++) {
            const char *cell = kc_gene_info_cell(info, text, kc_names_get(genes, gene));
            kc_json_append(&cells, kc_json_text(*cell ? cell : NULL));
        }
        kc_json_append(&columns, json_pack("[sso]", headings[text], "string", cells));
    }
    return columns;
}

static kc_status put(kc_bytes *text, const char *more, kc_error *error)
{
    return kc_bytes_append(text, more, strlen(more), error);
}

static kc_status put_count(kc_bytes *text, const char *before, int64_t count, kc_error *error)
{
    char digits[KC_NUMBERS_ROOM];
    KC_CHECK(put(text, before, error));
    return kc_bytes_append(text, digits,
                           (size_t)(kc_digits_count(digits, (uint64_t)count) - digits), error);
}

static kc_status put_value(kc_bytes *text, const char *before, const json_t *value,
                           kc_escape_kind escape, bool guard, kc_error *error)
{
    char digits[KC_NUMBERS_ROOM];
    KC_CHECK(put(text, before, error));
    if (json_is_string(value))
        return kc_escape_append(text, json_string_value(value), escape, guard, error);
    char *end = json_is_number(value) ? kc_numbers_real(digits, json_number_value(value)) : digits;
    return kc_bytes_append(text, digits, (size_t)(end - digits), error);
}

static const json_t *part_of(const json_t *columns, size_t column, size_t part)
{
    return json_array_get(json_array_get(columns, column), part);
}

kc_status kc_export_nodes_table(kc_bytes *text, const kc_export_view *view, const kc_names *genes,
                                const kc_export_request *request, kc_error *error)
{
    const json_t *columns = request->node_columns;
    bool guard = request->guard_formulas;
    KC_CHECK(put(text, "name\tDegree\tNeighbours", error));
    for (size_t c = 0; c < json_array_size(columns); c++)
        KC_CHECK(put_value(text, "\t", part_of(columns, c, HEADING), KC_ESCAPE_TSV, guard, error));
    for (int32_t gene = 0; gene < genes->count; gene++) {
        if (view->counts.degrees[gene] == 0 && !kc_export_styles[request->format].lists_every_gene)
            continue;
        KC_CHECK(put(text, "\n", error));
        KC_CHECK(kc_escape_append(text, kc_names_get(genes, gene), KC_ESCAPE_TSV, guard, error));
        KC_CHECK(put_count(text, "\t", view->counts.degrees[gene], error));
        KC_CHECK(put_count(text, "\t", view->counts.neighbours[gene], error));
        for (size_t c = 0; c < json_array_size(columns); c++)
            KC_CHECK(put_value(text, "\t",
                               json_array_get(part_of(columns, c, VALUES), (size_t)gene),
                               KC_ESCAPE_TSV, guard, error));
    }
    return put(text, "\n", error);
}

static kc_status put_node(kc_bytes *text, const char *name, const json_t *columns, int32_t gene,
                          kc_error *error)
{
    KC_CHECK(put(text, "    <node id=\"", error));
    KC_CHECK(put(text, name, error));
    if (json_array_size(columns) == 0)
        return put(text, "\"/>\n", error);
    KC_CHECK(put(text, "\">", error));
    for (size_t c = 0; c < json_array_size(columns); c++) {
        const json_t *value = json_array_get(part_of(columns, c, VALUES), (size_t)gene);
        if (!value || json_is_null(value))
            continue;
        KC_CHECK(put_count(text, "<data key=\"n", (int64_t)c, error));
        KC_CHECK(put_value(text, "\">", value, KC_ESCAPE_XML, false, error));
        KC_CHECK(put(text, "</data>", error));
    }
    return put(text, "</node>\n", error);
}

kc_status kc_export_nodes_graphml(kc_bytes *text, const kc_export_view *view,
                                  const kc_export_request *request, kc_error *error)
{
    const json_t *columns = request->node_columns;
    for (size_t c = 0; c < json_array_size(columns); c++) {
        KC_CHECK(put_count(text, "  <key id=\"n", (int64_t)c, error));
        KC_CHECK(put_value(text, "\" for=\"node\" attr.name=\"", part_of(columns, c, HEADING),
                           KC_ESCAPE_XML, false, error));
        KC_CHECK(put_value(text, "\" attr.type=\"", part_of(columns, c, TYPE), KC_ESCAPE_XML, false,
                           error));
        KC_CHECK(put(text, "\"/>\n", error));
    }
    KC_CHECK(put(text, KC_GRAPHML_GRAPH, error));
    for (int32_t gene = 0; gene < view->names.count; gene++)
        if (view->counts.degrees[gene] > 0)
            KC_CHECK(put_node(text, kc_names_get(&view->names, gene), columns, gene, error));
    return KC_OK;
}
