#include "analysis/export/formats.h"

#include "io/text/digits.h"

const char *const kc_export_format_names[] = {"text", "tidy",      "minimal",   "graphml",
                                              "csv",  "cytoscape", "adjacency", NULL};

#define PUT(out, literal) ((char *)mempcpy(out, literal, sizeof(literal) - 1))

static inline char *then(char *out, char separator)
{
    *out = separator;
    return out + 1;
}

static inline char *put_name(char *out, const kc_export_view *view, int32_t gene)
{
    const kc_names *names = &view->names;
    size_t end = gene + 1 < names->count ? names->starts[gene + 1] : names->text.length;
    return mempcpy(out, kc_names_get(names, gene), end - 1 - names->starts[gene]);
}

static inline char *put_samples(char *out, const kc_export_view *view, const kc_edge *edge,
                                const uint8_t *labels)
{
    if (view->feed)
        kc_feed_samples(view->feed, edge, labels, out);
    else
        memcpy(out, labels, (size_t)view->samples);
    return out + view->samples;
}

static inline char *put_genes_and_r(char *out, const kc_export_view *view, const kc_edge *edge,
                                    char separator)
{
    out = then(put_name(out, view, edge->source), separator);
    out = then(put_name(out, view, edge->target), separator);
    return then(kc_digits_real(out, edge->r), separator);
}

static inline char *put_six_columns(char *out, const kc_export_view *view, const kc_edge *edge,
                                    char separator)
{
    out = then(PUT(put_genes_and_r(out, view, edge, separator), "co"), separator);
    out = then(kc_digits_count(out, (uint64_t)kc_edge_index(edge)), separator);
    return then(kc_digits_count(out, edge->size), separator);
}

static char *put_text(char *out, const kc_export_view *view, const kc_edge *edge,
                      const uint8_t *labels)
{
    return then(put_samples(put_six_columns(out, view, edge, '\t'), view, edge, labels), '\n');
}

static char *put_csv(char *out, const kc_export_view *view, const kc_edge *edge,
                     const uint8_t *labels)
{
    out = then(put_six_columns(out, view, edge, ','), '"');
    return PUT(put_samples(out, view, edge, labels), "\"\n");
}

static char *put_minimal(char *out, const kc_export_view *view, const kc_edge *edge,
                         const uint8_t *labels)
{
    (void)labels;
    out =
        then(kc_digits_count(put_genes_and_r(out, view, edge, '\t'), (uint64_t)kc_edge_index(edge)),
             '\t');
    return then(kc_digits_count(out, edge->clusters), '\n');
}

static char *put_cytoscape(char *out, const kc_export_view *view, const kc_edge *edge,
                           const uint8_t *labels)
{
    (void)labels;
    out = then(kc_digits_count(put_six_columns(out, view, edge, '\t'), edge->clusters), '\t');
    out = then(kc_digits_real(out, fabsf(edge->r)), '\t');
    out = stpcpy(out, edge->r > 0 ? "positive\t" : edge->r < 0 ? "negative\t" : "zero\t");
    return then(isfinite(edge->margin) ? kc_digits_real(out, edge->margin) : out, '\n');
}

static char *put_graphml_edge(char *out, const kc_export_view *view, const kc_edge *edge,
                              const uint8_t *labels)
{
    out = put_name(PUT(out, "    <edge source=\""), view, edge->source);
    out = put_name(PUT(out, "\" target=\""), view, edge->target);
    out = kc_digits_real(PUT(out, "\">\n      <data key=\"sc\">"), edge->r);
    out = PUT(out, "</data>\n      <data key=\"int\">co");
    out = kc_digits_count(PUT(out, "</data>\n      <data key=\"ci\">"),
                          (uint64_t)kc_edge_index(edge));
    out = kc_digits_count(PUT(out, "</data>\n      <data key=\"cs\">"), edge->size);
    out = put_samples(PUT(out, "</data>\n      <data key=\"s\">"), view, edge, labels);
    return PUT(out, "</data>\n    </edge>\n");
}

/* On one line, and without what the keys have as defaults. */
static char *put_brief_graphml_edge(char *out, const kc_export_view *view, const kc_edge *edge,
                                    const uint8_t *labels)
{
    (void)labels;
    out = put_name(PUT(out, "<edge source=\""), view, edge->source);
    out = put_name(PUT(out, "\" target=\""), view, edge->target);
    out = kc_digits_real(PUT(out, "\"><data key=\"w\">"), fabsf(edge->r));
    out = kc_digits_real(PUT(out, "</data><data key=\"sc\">"), edge->r);
    if (edge->cluster > 1)
        out = kc_digits_count(PUT(out, "</data><data key=\"ci\">"), edge->cluster);
    out = kc_digits_count(PUT(out, "</data><data key=\"cs\">"), edge->size);
    return PUT(out, "</data></edge>\n");
}

static char *put_adjacency_sizes(char *out, const kc_export_view *view)
{
    out = then(kc_digits_count(out, (uint64_t)view->names.count), ' ');
    out = then(kc_digits_count(out, (uint64_t)view->names.count), ' ');
    return then(kc_digits_count(out, (uint64_t)view->counts.pairs), '\n');
}

static char *put_adjacency(char *out, const kc_export_view *view, const kc_edge *edge,
                           const uint8_t *labels)
{
    (void)view;
    (void)labels;
    out = then(kc_digits_count(out, (uint64_t)edge->source + 1), ' ');
    out = then(kc_digits_count(out, (uint64_t)edge->target + 1), ' ');
    return then(kc_digits_real(out, edge->r), '\n');
}

char *kc_export_add_cell(char *end, const kc_export_style *style, int32_t number, const char *text,
                         size_t length)
{
    end -= strlen(style->line_end);
    if (style->separator) {
        end = mempcpy(then(end, style->separator), text, length);
    } else if (length > 0) {
        end = style->is_brief ? end : PUT(end, "      ");
        end = kc_digits_count(PUT(end, "<data key=\"t"), (uint64_t)number);
        end = PUT(mempcpy(PUT(end, "\">"), text, length), "</data>\n") - style->is_brief;
    }
    return stpcpy(end, style->line_end);
}

static kc_status append_heading(kc_bytes *text, const kc_export_style *style, int32_t number,
                                const char *heading, bool guard, kc_error *error)
{
    char before[64] = {style->separator};
    const char *after = style->separator ? ""
                        : strcmp(heading, KC_CONDITIONS_HEADING) == 0
                            ? "\" attr.type=\"string\"/>\n"
                            : "\" attr.type=\"double\"/>\n";
    if (!style->separator)
        snprintf(before, sizeof before, "  <key id=\"t%d\" for=\"edge\" attr.name=\"", number);
    KC_CHECK(kc_bytes_append(text, before, strlen(before), error));
    KC_CHECK(kc_escape_append(text, heading, style->escape, guard, error));
    return kc_bytes_append(text, after, strlen(after), error);
}

kc_status kc_export_append_head(kc_bytes *text, const kc_export_style *style,
                                const kc_names *headings, bool guard_formulas, kc_error *error)
{
    const char *last = style->separator ? "\n" : "";
    KC_CHECK(kc_bytes_append(text, style->head, strlen(style->head) - strlen(last), error));
    for (int32_t i = 0; style->line_end && i < headings->count; i++)
        KC_CHECK(append_heading(text, style, i, kc_names_get(headings, i), guard_formulas, error));
    return kc_bytes_append(text, last, strlen(last), error);
}

/* clang-format off */
#define SIX_HEADINGS(gap) \
    "Source" gap "Target" gap "Similarity_Score" gap "Interaction" gap "Cluster_Index" gap \
    "Cluster_Size" gap

#define GRAPHML_KEY(id, name, type) \
    "  <key id=\"" id "\" for=\"edge\" attr.name=\"" name "\" attr.type=\"" type "\"/>\n"

#define GRAPHML_DEFAULT(id, name, type, value) \
    "  <key id=\"" id "\" for=\"edge\" attr.name=\"" name "\" attr.type=\"" type "\"><default>" \
    value "</default></key>\n"

#define GRAPHML_START \
    "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n" \
    "<graphml xmlns=\"http://graphml.graphdrawing.org/xmlns\"\n" \
    "         xmlns:xsi=\"http://www.w3.org/2001/XMLSchema-instance\"\n" \
    "         xsi:schemaLocation=\"http://graphml.graphdrawing.org/xmlns " \
    "http://graphml.graphdrawing.org/xmlns/1.0/graphml.xsd\">\n" \
    GRAPHML_KEY("sc", "Similarity_Score", "double")

static const char graphml_head[] =
    GRAPHML_START
    GRAPHML_KEY("int", "Interaction", "string")
    GRAPHML_KEY("ci", "Cluster_Index", "int")
    GRAPHML_KEY("cs", "Cluster_Size", "int")
    GRAPHML_KEY("s", "Samples", "string");

static const char brief_graphml_head[] =
    GRAPHML_START
    GRAPHML_KEY("w", "weight", "double")
    GRAPHML_DEFAULT("int", "Interaction", "string", "co")
    GRAPHML_DEFAULT("ci", "Cluster_Index", "int", "1")
    GRAPHML_KEY("cs", "Cluster_Size", "int");

#define GRAPHML_TAIL "  </graph>\n</graphml>\n"
#define MINIMAL_HEAD "Source\tTarget\tSimilarity_Score\tCluster_Index\tNum_Clusters\n"
#define CYTOSCAPE_STYLE \
    .separator = '\t', .line_end = "\n", .leaves_blanks = true, \
    .escape = KC_ESCAPE_TSV, .guards_formulas = true, .needs_nodes = true, \
    .head = SIX_HEADINGS("\t") "Num_Clusters\tStrength\tSign\tMargin\n", .put_edge = put_cytoscape

const kc_export_style kc_export_styles[] = {
    [KC_FORMAT_TEXT] = {
        .separator = '\t', .line_end = "\n",
        .has_samples = true, .head = SIX_HEADINGS("\t") "Samples\n", .put_edge = put_text},
    [KC_FORMAT_TIDY] = {
        .separator = '\t', .line_end = "\n", .by_test = true,
        .has_samples = true, .head = SIX_HEADINGS("\t") "Samples\n", .put_edge = put_text},
    [KC_FORMAT_MINIMAL] = {.head = MINIMAL_HEAD, .put_edge = put_minimal},
    [KC_FORMAT_GRAPHML] = {
        .line_end = "    </edge>\n", .leaves_blanks = true,
        .escape = KC_ESCAPE_XML, .has_samples = true, .needs_counts = true,
        .head = graphml_head, .put_edge = put_graphml_edge, .tail = GRAPHML_TAIL},
    [KC_FORMAT_CSV] = {
        .separator = ',', .line_end = "\n",
        .escape = KC_ESCAPE_CSV, .guards_formulas = true, .has_samples = true,
        .head = SIX_HEADINGS(",") "Samples\n", .put_edge = put_csv},
    [KC_FORMAT_CYTOSCAPE] = {CYTOSCAPE_STYLE},
    [KC_FORMAT_ADJACENCY] = {
        .escape = KC_ESCAPE_TSV, .guards_formulas = true, .needs_counts = true, .by_pair = true,
        .needs_nodes = true, .lists_every_gene = true,
        .head = "%%MatrixMarket matrix coordinate real symmetric\n",
        .put_sizes = put_adjacency_sizes, .put_edge = put_adjacency},
    [KC_FORMAT_BRIEF_TABLE] = {CYTOSCAPE_STYLE, .is_brief = true},
    [KC_FORMAT_BRIEF_GRAPHML] = {
        .line_end = "</edge>\n", .leaves_blanks = true, .is_brief = true,
        .escape = KC_ESCAPE_XML, .needs_counts = true,
        .head = brief_graphml_head, .put_edge = put_brief_graphml_edge, .tail = GRAPHML_TAIL},
    [KC_FORMAT_TEST_TABLE] = {
        .separator = '\t', .line_end = "\n", .by_test = true, .is_brief = true,
        .escape = KC_ESCAPE_TSV, .guards_formulas = true,
        .head = MINIMAL_HEAD, .put_edge = put_minimal},
};
/* clang-format on */
