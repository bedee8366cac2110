/* An open network that answers the explorer's questions, on any thread. The answers are those of
 * the API; a NULL one means that memory ran out. */
#ifndef KC_SERVER_BROWSE_BROWSER_H
#define KC_SERVER_BROWSE_BROWSER_H

#include "core/json.h"
#include "core/model/gene_table.h"
#include "io/annotations/annotations.h"
#include "io/annotations/gene_info.h"
#include "server/browse/adjacency.h"

#include <pthread.h>

typedef struct {
    const char *network, *index;
    const char *annotations, *modules; /* tables; either may be NULL */
} kc_browser_files;

typedef struct {
    int32_t gene, module;
    double membership, hub_rank; /* NaN if the table has none */
} kc_browser_member;

typedef struct {
    int32_t number, genes;
    const kc_browser_member *members; /* hubs first */
    double *eigengene;                /* by sample; NULL if its table is absent */
    json_t *traits, *sets, *links;
} kc_browser_module;

typedef struct {
    kc_network_reader *reader;
    pthread_mutex_t reader_lock;
    const kc_network_info *info;
    kc_adjacency adjacency;
    kc_names quoted_genes, quoted_conditions, quoted_symbols; /* as JSON */
    int32_t *by_degree;
    kc_gene_info gene_info;
    kc_annotations annotations;
    int32_t *module_of; /* 0 for a gene in none; NULL if modules were not given */
    int32_t module_count;
    kc_browser_module *modules; /* by number */
    kc_browser_member *members;
    bool has_sets; /* whether the modules were tested for gene sets */
} kc_browser;

typedef struct {
    int64_t offset, limit;
} kc_paging;

static inline bool kc_page_holds(kc_paging page, int64_t index)
{
    return index >= page.offset && index - page.offset < page.limit;
}

/* Takes over `items`. */
static inline json_t *kc_json_page(json_t *items, int64_t total, kc_paging page)
{
    return json_pack("{so sI sI sI}", "items", items, "total", (json_int_t)total, "offset",
                     (json_int_t)page.offset, "limit", (json_int_t)page.limit);
}

enum { KC_SIGN_ANY, KC_SIGN_POSITIVE, KC_SIGN_NEGATIVE };

typedef struct {
    double min_r, max_r;
    double max_q;     /* infinite: any edge, also one with no q */
    int64_t max_rank; /* 0: any edge, also one with no rank */
    int32_t sign;
    int32_t condition; /* -1: any */
} kc_edge_filter;

/* Builds the index if it must. */
kc_status kc_browser_open(kc_browser **browser, const kc_browser_files *files,
                          kc_error *error) KC_MUST_USE;

/* Accepts NULL. */
void kc_browser_close(kc_browser *browser);

json_t *kc_browser_describe(const kc_browser *browser);

/* A pair's stored edges, and a matrix and a table in which its target is gene 0 and its source gene
 * 1. Release all three, also after a failure. */
kc_status kc_browser_load_pair(kc_browser *browser, kc_pair pair, kc_matrix *matrix,
                               kc_gene_table **table, kc_edges *edges, kc_error *error) KC_MUST_USE;

/* For qsort_r on genes' numbers, with the reader: by falling degree. */
int kc_browser_compare_degrees(const void *first, const void *second, void *reader);

/* Each annotation, with its value in each sample. */
json_t *kc_browser_list_annotations(const kc_browser *browser);

/* genes.c */

/* NULL if it has none. */
const char *kc_browser_symbol(const kc_browser *browser, int32_t gene);
json_t *kc_browser_describe_gene(const kc_browser *browser, int32_t gene);

/* `module` may be NULL. */
json_t *kc_browser_search(const kc_browser *browser, const char *text,
                          const kc_browser_module *module, kc_paging page);

/* module_tables.c. Beside a membership.tsv, it reads the other tables of kincc modules too. */

kc_status kc_browser_load_modules(kc_browser *browser, const char *path,
                                  kc_error *error) KC_MUST_USE;

/* modules.c */

/* Counts the edges between modules, once those and the index are loaded. */
kc_status kc_browser_link_modules(kc_browser *browser, kc_error *error) KC_MUST_USE;
kc_browser_module *kc_browser_find_module(const kc_browser *browser, int64_t number);
json_t *kc_browser_list_modules(const kc_browser *browser, kc_paging page);
json_t *kc_browser_describe_module(const kc_browser *browser, const kc_browser_module *module);

/* graph.c. These write their JSON to a stream, as it may be long. */

typedef struct {
    kc_edge_filter filter;
    kc_paging page;
    bool by_score; /* edges go by score, where they have one, and not by |r| */
    const int32_t *genes;
    int32_t count;
    /* The rest is for a subgraph. */
    const json_t *unknown; /* the names that were asked for in vain, or NULL */
    bool is_spread;        /* each gene's first edge comes before any gene's second, and so on */
    int32_t centres;       /* if so, the edges of this many leading genes come before all others */
} kc_graph_query;

/* Of the query's first gene. */
kc_status kc_browser_neighbours(kc_browser *browser, const kc_graph_query *query, FILE *stream,
                                kc_error *error) KC_MUST_USE;
kc_status kc_browser_subgraph(kc_browser *browser, const kc_graph_query *query, FILE *stream,
                              kc_error *error) KC_MUST_USE;

/* pair.c */

kc_status kc_browser_pair(kc_browser *browser, int32_t x, int32_t y, json_t **answer,
                          kc_error *error) KC_MUST_USE;

#endif
