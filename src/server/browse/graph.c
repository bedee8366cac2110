/* Neighbourhoods and subgraphs. */
#include "analysis/inspect/recompute.h"
#include "core/model/exact.h"
#include "io/text/digits.h"
#include "server/browse/browser.h"

#include <inttypes.h>

/* An edge's place in the order of the answer; its entry follows. */
typedef struct {
    int32_t turn; /* 0 unless the query is spread */
    float strength;
} edge_key;

/* The edges that passed the filter and may be on the page, and the genes to list with them. */
typedef struct {
    kc_browser *browser;
    const kc_graph_query *query;
    kc_edge_filter filter;
    int64_t total;
    size_t stride; /* of a key and its entry */
    kc_bytes entries, kept;
    bool *is_node;
    int32_t *nodes, node_count;
} graph;

static kc_status start(graph *g, kc_browser *browser, const kc_graph_query *query, kc_error *error)
{
    *g = (graph){browser, query, query->filter,
                 .stride = sizeof(edge_key) + browser->adjacency.stride};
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
    int32_t rank = kc_adjacency_score(adjacency, entry).rank;
    *passes = filter->sign != (entry->r < 0 ? KC_SIGN_POSITIVE : KC_SIGN_NEGATIVE) &&
              (isinf(filter->max_q) || kc_adjacency_q(adjacency, entry) <= filter->max_q) &&
              (filter->max_rank == 0 || (rank > 0 && rank <= filter->max_rank)) &&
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
static void print_correlation(const char *key, float r, FILE *stream)
{
    char digits[32];
    if (!(fabsf(r) >= 1e-3f && fabsf(r) < 1)) {
        fprintf(stream, isfinite(r) ? "%s%.9g" : "%snull", key, r);
        return;
    }
    char *end = kc_digits_count(digits, (uint64_t)(1e12 + fabs((double)r) * 1e12));
    *end = '\0';
    fputs_unlocked(key, stream);
    print_after(r < 0 ? "-0." : "0.", digits + 1, stream);
}

/* Null for 0. */
static void print_positive(const char *key, int64_t count, FILE *stream)
{
    if (count > 0)
        print_count(key, count, stream);
    else
        print_after(key, "null", stream);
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
    print_correlation(",\"r\":", entry->r, stream);
    print_correlation(",\"score\":", kc_adjacency_score(adjacency, entry).score, stream);
    print_positive(",\"rank\":", kc_adjacency_score(adjacency, entry).rank, stream);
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
    print_after(",\"symbol\":", kc_names_get(&browser->quoted_symbols, gene), stream);
    print_positive(",\"module\":", browser->module_of ? browser->module_of[gene] : 0, stream);
    fputs_unlocked("}", stream);
}

static edge_key *key_at(const graph *g, size_t index)
{
    return (edge_key *)(g->kept.data + index * g->stride);
}

static const kc_link_entry *entry_of(const edge_key *key)
{
    return (const kc_link_entry *)(key + 1);
}

static size_t kept_count(const graph *g)
{
    return g->kept.length / g->stride;
}

/* The edges that were kept are in order, from the first page on. */
static void print_graph(const graph *g, FILE *stream)
{
    const kc_graph_query *query = g->query;
    fprintf(stream, "{\"total\":%" PRId64 ",\"offset\":%" PRId64 ",\"limit\":%" PRId64 ",",
            g->total, query->page.offset, query->page.limit);
    fputs("\"nodes\":[", stream);
    for (int32_t i = 0; i < g->node_count; i++) {
        fputs_unlocked(i ? "," : "", stream);
        print_node(g->browser, g->nodes[i], stream);
    }
    fputs("],\"edges\":[", stream);
    for (size_t first = (size_t)query->page.offset, i = first; i < kept_count(g); i++) {
        fputs_unlocked(i > first ? "," : "", stream);
        print_edge(g->browser, entry_of(key_at(g, i)), stream);
    }
    fputs("],\"unknown\":", stream);
    if (!query->unknown || json_dumpf(query->unknown, stream, JSON_COMPACT) != 0)
        fputs("[]", stream);
    fputs("}\n", stream);
}

/* An edge with no score comes after those that have one. */
static float strength_of(const graph *g, const kc_link_entry *entry)
{
    if (!g->query->by_score)
        return fabsf(entry->r);
    float score = kc_adjacency_score(&g->browser->adjacency, entry).score;
    return isnan(score) ? fabsf(entry->r) - 2 : fabsf(score);
}

static int compare_edges(const kc_link_entry *a, const kc_link_entry *b)
{
    kc_pair x = pair_of(a), y = pair_of(b);
    if (x.source != y.source)
        return x.source - y.source;
    return x.target != y.target ? x.target - y.target : a->cluster - b->cluster;
}

static int compare_keys(const edge_key *a, const edge_key *b)
{
    if (a->turn != b->turn)
        return a->turn < b->turn ? -1 : 1;
    return (a->strength < b->strength) - (a->strength > b->strength);
}

static int by_key(const void *a, const void *b)
{
    int order = compare_keys(a, b);
    return order ? order : compare_edges(entry_of(a), entry_of(b));
}

static int by_edge(const void *a, const void *b)
{
    int order = compare_edges(entry_of(a), entry_of(b));
    return order ? order : compare_keys(a, b);
}

static int by_strength(const void *a, const void *b, void *g)
{
    float first = strength_of(g, a), second = strength_of(g, b);
    return first != second ? (first < second) - (first > second) : compare_edges(a, b);
}

/* The index has them by |r|. */
static kc_status read_entries(graph *g, int32_t gene, kc_error *error)
{
    size_t stride = g->browser->adjacency.stride;
    KC_CHECK(kc_adjacency_read(&g->browser->adjacency, gene, &g->entries, error));
    if (g->query->by_score && g->entries.length > 0)
        qsort_r(g->entries.data, g->entries.length / stride, stride, by_strength, g);
    return KC_OK;
}

static kc_status keep(graph *g, edge_key key, const kc_link_entry *entry, kc_error *error)
{
    KC_CHECK(kc_bytes_append(&g->kept, &key, sizeof key, error));
    return kc_bytes_append(&g->kept, entry, g->browser->adjacency.stride, error);
}

kc_status kc_browser_neighbours(kc_browser *browser, const kc_graph_query *query, FILE *stream,
                                kc_error *error)
{
    kc_status status;
    graph g;
    KC_TRY(start(&g, browser, query, error));
    add_node(&g, query->genes[0]);
    KC_TRY(read_entries(&g, query->genes[0], error));
    for (size_t at = 0; at < g.entries.length; at += browser->adjacency.stride) {
        const kc_link_entry *entry = (const kc_link_entry *)(g.entries.data + at);
        bool passes;
        KC_TRY(judge(&g, entry, &passes, error));
        if (passes && g.total < query->page.offset + query->page.limit)
            KC_TRY(keep(&g, (edge_key){0}, entry, error));
        if (passes && kc_page_holds(query->page, g.total++))
            add_node(&g, entry->other);
    }
    print_graph(&g, stream);
cleanup:
    release(&g);
    return status;
}

/* A spread query meets an edge at both of its genes, and the earlier turn counts. */
static void drop_repeats(graph *g)
{
    size_t count = 0;
    qsort(g->kept.data, kept_count(g), g->stride, by_edge);
    for (size_t i = 0; i < kept_count(g); i++)
        if (count == 0 || compare_edges(entry_of(key_at(g, count - 1)), entry_of(key_at(g, i))))
            memmove(key_at(g, count++), key_at(g, i), g->stride);
    g->kept.length = count * g->stride;
}

/* Drops the edges that lie past the page, and lowers `*bound` to the key that another must reach.
 */
static void trim(graph *g, edge_key *bound)
{
    size_t wanted = (size_t)(g->query->page.offset + g->query->page.limit);
    if (g->kept.length == 0)
        return;
    if (g->query->is_spread)
        drop_repeats(g);
    qsort(g->kept.data, kept_count(g), g->stride, by_key);
    if (kept_count(g) > wanted) {
        *bound = *key_at(g, wanted);
        g->kept.length = wanted * g->stride;
    }
}

static kc_status collect(graph *g, int32_t gene, int32_t turn, const edge_key *bound,
                         kc_error *error)
{
    KC_CHECK(read_entries(g, gene, error));
    for (size_t at = 0; at < g->entries.length; at += g->browser->adjacency.stride) {
        const kc_link_entry *entry = (const kc_link_entry *)(g->entries.data + at);
        bool is_own = entry->other < gene, passes = false;
        if ((is_own || g->query->is_spread) && g->is_node[entry->other])
            KC_CHECK(judge(g, entry, &passes, error));
        if (!passes)
            continue;
        g->total += is_own;
        edge_key key = {g->query->is_spread ? turn++ : 0, strength_of(g, entry)};
        if (compare_keys(&key, bound) <= 0)
            KC_CHECK(keep(g, key, entry, error));
    }
    return KC_OK;
}

kc_status kc_browser_subgraph(kc_browser *browser, const kc_graph_query *query, FILE *stream,
                              kc_error *error)
{
    kc_status status;
    graph g;
    size_t most_kept = 2 * (size_t)(query->page.offset + query->page.limit) + 1024;
    edge_key bound = {INT32_MAX, 0};
    int32_t centres = 0;
    KC_TRY(start(&g, browser, query, error));
    for (int32_t i = 0; i < query->count; i++) {
        add_node(&g, query->genes[i]);
        if (i < query->centres)
            centres = g.node_count;
    }
    for (int32_t i = 0; i < g.node_count; i++) {
        KC_TRY(collect(&g, g.nodes[i], i < centres ? INT32_MIN : 0, &bound, error));
        if (kept_count(&g) > most_kept)
            trim(&g, &bound);
    }
    trim(&g, &bound);
    print_graph(&g, stream);
cleanup:
    release(&g);
    return status;
}
