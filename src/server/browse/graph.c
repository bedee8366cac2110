/* Neighbourhoods and subgraphs. */
#include "analysis/inspect/recompute.h"
#include "core/model/exact.h"
#include "io/text/digits.h"
#include "server/browse/browser.h"

#include <inttypes.h>

/* The edges that passed the filter and may be on the page, and the genes to list with them. */
typedef struct {
    kc_browser *browser;
    kc_edge_filter filter;
    kc_paging page;
    int64_t total;
    kc_bytes entries, kept;
    bool *is_node;
    int32_t *nodes, node_count;
} graph;

static kc_status start(graph *g, kc_error *error)
{
    /* A bound that every stored edge meets must not make any of them borderline. */
    const kc_params *params = &g->browser->info->params;
    if (g->filter.min_r <= params->mincorr)
        g->filter.min_r = -1;
    if (g->filter.max_r >= params->maxcorr)
        g->filter.max_r = 2;
    KC_CHECK(KC_ALLOCATE(g->is_node, g->browser->info->genes.count, error));
    return KC_ALLOCATE(g->nodes, g->browser->info->genes.count, error);
}

static void release(graph *g)
{
    kc_bytes_free(&g->entries);
    kc_bytes_free(&g->kept);
    free(g->is_node);
    free(g->nodes);
}

static void add_node(graph *g, int32_t gene)
{
    if (!g->is_node[gene])
        g->nodes[g->node_count++] = gene;
    g->is_node[gene] = true;
}

static kc_pair pair_of(const kc_link_entry *entry)
{
    return (kc_pair){KC_MAX(entry->gene, entry->other), KC_MIN(entry->gene, entry->other)};
}

/* From the exact r, so that a bound keeps the edges that extract would. */
static kc_status settle(const graph *g, const kc_link_entry *entry, bool *is_within,
                        kc_error *error)
{
    kc_matrix matrix = {0};
    kc_gene_table *table = NULL;
    kc_edges edges = {0};
    kc_status status =
        kc_browser_load_pair(g->browser, pair_of(entry), &matrix, &table, &edges, error);
    for (size_t i = 0, offset = 0; status == KC_OK && i < edges.count; i++) {
        kc_edge edge = edges.items[i];
        const uint8_t *labels = kc_edges_next_labels(&edges, &edge, &offset);
        edge.source = 1;
        edge.target = 0;
        if (edge.cluster == entry->cluster)
            *is_within = kc_exact_within(table, &edge, labels, g->filter.min_r, g->filter.max_r);
    }
    kc_matrix_free(&matrix);
    free(table);
    kc_edges_free(&edges);
    return status;
}

static kc_status judge(const graph *g, const kc_link_entry *entry, bool *passes, kc_error *error)
{
    const kc_edge_filter *filter = &g->filter;
    const kc_adjacency *adjacency = &g->browser->adjacency;
    *passes = filter->sign != (entry->r < 0 ? KC_SIGN_POSITIVE : KC_SIGN_NEGATIVE) &&
              (isinf(filter->max_q) || kc_adjacency_q(adjacency, entry) <= filter->max_q) &&
              (filter->condition < 0 || kc_adjacency_has(adjacency, entry, filter->condition));
    if (!*passes)
        return KC_OK;
    *passes = fabsf(entry->r) >= (float)filter->min_r && fabsf(entry->r) <= (float)filter->max_r;
    if (kc_exact_classify(entry->r, filter->min_r, filter->max_r) == KC_BOUNDS_BORDERLINE &&
        kc_recompute_is_possible(g->browser->info))
        return settle(g, entry, passes, error);
    return KC_OK;
}

/* The stream is this thread's alone, and printf would take most of a query's time. */
static void print_after(const char *key, const char *value, FILE *stream)
{
    fputs_unlocked(key, stream);
    fputs_unlocked(value, stream);
}

static void print_count(const char *key, int64_t count, FILE *stream)
{
    char digits[32];
    *kc_digits_count(digits, (uint64_t)count) = '\0';
    print_after(key, digits, stream);
}

/* Cut to 12 decimals, which give back the float32 of any |r| that is not tiny. */
static void print_r(float r, FILE *stream)
{
    char digits[32];
    if (fabsf(r) < 1e-3f || fabsf(r) == 1) {
        fprintf(stream, ",\"r\":%.9g", r);
        return;
    }
    char *end = kc_digits_count(digits, (uint64_t)(1e12 + fabs((double)r) * 1e12));
    *end = '\0';
    print_after(r < 0 ? ",\"r\":-0." : ",\"r\":0.", digits + 1, stream);
}

static void print_edge(const kc_browser *browser, const kc_link_entry *entry, FILE *stream)
{
    const kc_adjacency *adjacency = &browser->adjacency;
    kc_pair pair = pair_of(entry);
    double q = kc_adjacency_q(adjacency, entry);
    print_after("{\"source\":", kc_names_get(&browser->quoted_genes, pair.source), stream);
    print_after(",\"target\":", kc_names_get(&browser->quoted_genes, pair.target), stream);
    print_count(",\"cluster\":", entry->cluster, stream);
    print_count(",\"clusters\":", entry->clusters, stream);
    print_count(",\"size\":", entry->size, stream);
    print_r(entry->r, stream);
    if (isfinite(q))
        fprintf(stream, ",\"q\":%.17g", q);
    print_after(isfinite(q) ? "" : ",\"q\":null", ",\"conditions\":[", stream);
    for (int32_t test = 0, listed = 0; test < adjacency->conditions.count; test++)
        if (kc_adjacency_has(adjacency, entry, test))
            print_after(listed++ ? "," : "", kc_names_get(&browser->quoted_conditions, test),
                        stream);
    fputs_unlocked("]}", stream);
}

static void print_node(const kc_browser *browser, int32_t gene, FILE *stream)
{
    print_after("{\"name\":", kc_names_get(&browser->quoted_genes, gene), stream);
    print_count(",\"degree\":", kc_network_reader_degree(browser->reader, gene), stream);
    if (browser->module_of && browser->module_of[gene])
        print_count(",\"module\":", browser->module_of[gene], stream);
    else
        fputs_unlocked(",\"module\":null", stream);
    fputs_unlocked("}", stream);
}

/* The page's edges start at entry `first` of those kept. */
static void print_graph(const graph *g, size_t first, const json_t *unknown, FILE *stream)
{
    const kc_browser *browser = g->browser;
    size_t stride = browser->adjacency.stride;
    fprintf(stream, "{\"total\":%" PRId64 ",\"offset\":%" PRId64 ",\"limit\":%" PRId64 ",",
            g->total, g->page.offset, g->page.limit);
    fputs("\"nodes\":[", stream);
    for (int32_t i = 0; i < g->node_count; i++) {
        fputs_unlocked(i ? "," : "", stream);
        print_node(browser, g->nodes[i], stream);
    }
    fputs("],\"edges\":[", stream);
    for (size_t i = first; i < g->kept.length / stride; i++) {
        fputs_unlocked(i > first ? "," : "", stream);
        print_edge(browser, (const kc_link_entry *)(g->kept.data + i * stride), stream);
    }
    fputs("],\"unknown\":", stream);
    if (!unknown || json_dumpf(unknown, stream, JSON_COMPACT) != 0)
        fputs("[]", stream);
    fputs("}\n", stream);
}

kc_status kc_browser_neighbours(kc_browser *browser, int32_t gene, const kc_edge_filter *filter,
                                kc_paging page, FILE *stream, kc_error *error)
{
    kc_status status;
    graph g = {.browser = browser, .filter = *filter, .page = page};
    size_t stride = browser->adjacency.stride;
    KC_TRY(start(&g, error));
    add_node(&g, gene);
    KC_TRY(kc_adjacency_read(&browser->adjacency, gene, &g.entries, error));
    for (size_t at = 0; at < g.entries.length; at += stride) {
        const kc_link_entry *entry = (const kc_link_entry *)(g.entries.data + at);
        bool passes;
        KC_TRY(judge(&g, entry, &passes, error));
        if (passes && kc_page_holds(page, g.total++)) {
            KC_TRY(kc_bytes_append(&g.kept, entry, stride, error));
            add_node(&g, entry->other);
        }
    }
    print_graph(&g, 0, NULL, stream);
cleanup:
    release(&g);
    return status;
}

static int compare_strength(const void *first, const void *second)
{
    const kc_link_entry *a = first, *b = second;
    if (fabsf(a->r) != fabsf(b->r))
        return fabsf(a->r) < fabsf(b->r) ? 1 : -1;
    if (a->gene != b->gene)
        return a->gene - b->gene;
    return a->other != b->other ? a->other - b->other : a->cluster - b->cluster;
}

/* Drops the edges that lie past the page, and returns the |r| that another must reach. */
static float trim(graph *g)
{
    size_t stride = g->browser->adjacency.stride;
    size_t wanted = (size_t)(g->page.offset + g->page.limit) * stride;
    if (g->kept.length > 0)
        qsort(g->kept.data, g->kept.length / stride, stride, compare_strength);
    if (g->kept.length <= wanted)
        return 0;
    g->kept.length = wanted;
    return fabsf(((const kc_link_entry *)(g->kept.data + wanted))->r);
}

kc_status kc_browser_subgraph(kc_browser *browser, const int32_t *genes, int32_t count,
                              const json_t *unknown, const kc_edge_filter *filter, kc_paging page,
                              FILE *stream, kc_error *error)
{
    kc_status status;
    graph g = {.browser = browser, .filter = *filter, .page = page};
    size_t stride = browser->adjacency.stride;
    size_t most_kept = (2 * (size_t)(page.offset + page.limit) + 1024) * stride;
    float floor = 0;
    KC_TRY(start(&g, error));
    for (int32_t i = 0; i < count; i++)
        add_node(&g, genes[i]);
    for (int32_t i = 0; i < g.node_count; i++) {
        KC_TRY(kc_adjacency_read(&browser->adjacency, g.nodes[i], &g.entries, error));
        for (size_t at = 0; at < g.entries.length; at += stride) {
            const kc_link_entry *entry = (const kc_link_entry *)(g.entries.data + at);
            bool passes = false;
            if (entry->other < entry->gene && g.is_node[entry->other])
                KC_TRY(judge(&g, entry, &passes, error));
            g.total += passes;
            if (passes && fabsf(entry->r) >= floor)
                KC_TRY(kc_bytes_append(&g.kept, entry, stride, error));
        }
        if (g.kept.length > most_kept)
            floor = trim(&g);
    }
    trim(&g);
    print_graph(&g, (size_t)page.offset, unknown, stream);
cleanup:
    release(&g);
    return status;
}
