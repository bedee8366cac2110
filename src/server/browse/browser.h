/* An open network that answers the explorer's questions, on any thread. The answers are those of
 * the API; a NULL one means that memory ran out. */
#ifndef KC_SERVER_BROWSE_BROWSER_H
#define KC_SERVER_BROWSE_BROWSER_H

#include "core/json.h"
#include "core/model/gene_table.h"
#include "io/annotations/annotations.h"
#include "server/browse/adjacency.h"

#include <pthread.h>

typedef struct {
    const char *network, *index;
    const char *annotations, *modules; /* tables; either may be NULL */
} kc_browser_files;

typedef struct {
    int32_t number, genes;
    int32_t *members; /* by falling degree */
} kc_browser_module;

typedef struct {
    kc_network_reader *reader;
    pthread_mutex_t reader_lock;
    const kc_network_info *info;
    kc_adjacency adjacency;
    kc_names quoted_genes, quoted_conditions; /* as JSON strings */
    int32_t *by_degree;
    kc_annotations annotations;
    int32_t *module_of; /* 0 for a gene in none; NULL if modules were not given */
    int32_t *by_module, module_count;
    kc_browser_module *modules;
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
    double max_q; /* infinite: any edge, also one with no q */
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

/* genes.c */

kc_status kc_browser_load_modules(kc_browser *browser, const char *path,
                                  kc_error *error) KC_MUST_USE;
const kc_browser_module *kc_browser_find_module(const kc_browser *browser, int64_t number);

/* `module` may be NULL. */
json_t *kc_browser_search(const kc_browser *browser, const char *text,
                          const kc_browser_module *module, kc_paging page);
json_t *kc_browser_list_modules(const kc_browser *browser, kc_paging page);

/* graph.c. These write their JSON to a stream, as it may be long. */

kc_status kc_browser_neighbours(kc_browser *browser, int32_t gene, const kc_edge_filter *filter,
                                kc_paging page, FILE *stream, kc_error *error) KC_MUST_USE;

/* `unknown` is the list of names that were asked for in vain, or NULL. */
kc_status kc_browser_subgraph(kc_browser *browser, const int32_t *genes, int32_t count,
                              const json_t *unknown, const kc_edge_filter *filter, kc_paging page,
                              FILE *stream, kc_error *error) KC_MUST_USE;

/* pair.c */

kc_status kc_browser_pair(kc_browser *browser, int32_t x, int32_t y, json_t **answer,
                          kc_error *error) KC_MUST_USE;

#endif
