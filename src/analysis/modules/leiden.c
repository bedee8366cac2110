#include "analysis/modules/leiden.h"

#include <dlfcn.h>
#include <igraph.h>
#include <sys/mman.h>

/* Loaded on demand. Linking it takes every command's start from 17 ms of CPU time to 33, and brings
 * in OpenBLAS, whose cost is given at load_lapack in threshold/eigen.c. */
#if IGRAPH_VERSION_MAJOR >= 1
#define LIBRARY "libigraph.so.4"
#define UNDIRECTED(strengths) strengths, NULL /* it also takes those of links that come in */
#else
#define LIBRARY "libigraph.so.3"
#define UNDIRECTED(strengths) strengths
#endif

/* Refinement draws with odds exp(gain / beta), and takes the best where that overflows. With this
 * beta it always does, so the C library's exp, which differs between processors, has no say. */
#define GREEDY_BETA 1e-300

/* Rounds after the second gain little, and on a large graph each takes seconds. */
enum { USUAL_ROUNDS = 4, ROUNDS_IF_LARGE = 2, LARGE = 5000000 };

#define FUNCTIONS(EACH)                                                                            \
    EACH(community_leiden)                                                                         \
    EACH(create)                                                                                   \
    EACH(destroy)                                                                                  \
    EACH(error_handler_ignore)                                                                     \
    EACH(rng_default)                                                                              \
    EACH(rng_seed)                                                                                 \
    EACH(set_error_handler)                                                                        \
    EACH(strerror)                                                                                 \
    EACH(vector_int_destroy)                                                                       \
    EACH(vector_int_init_range)

/* A vector over our own array. igraph's functions for that differ between its releases. */
#define VIEW(items, count)                                                                         \
    {                                                                                              \
        .stor_begin = (items), .stor_end = (items) + (count), .end = (items) + (count)             \
    }

#define DECLARE(name) __typeof__(igraph_##name) *(name);
#define LOCATE(name) {"igraph_" #name, (void **)&igraph.name},

static struct {
    FUNCTIONS(DECLARE)
} igraph;

kc_status kc_leiden_load(kc_error *error)
{
    static const struct {
        const char *name;
        void **address;
    } symbols[] = {FUNCTIONS(LOCATE)};
    setenv("OPENBLAS_NUM_THREADS", "1", 1);
    void *library = dlopen(LIBRARY, RTLD_NOW | RTLD_LOCAL);
    for (size_t i = 0; i < KC_COUNT_OF(symbols); i++)
        if (!library || !(*symbols[i].address = dlsym(library, symbols[i].name)))
            return kc_fail(error, "Leiden needs igraph %d.%d (%s); install it, or load its module",
                           IGRAPH_VERSION_MAJOR, IGRAPH_VERSION_MINOR, dlerror());
    igraph.set_error_handler(igraph.error_handler_ignore);
    return KC_OK;
}

static kc_status check(igraph_error_t code, kc_error *error)
{
    if (code == IGRAPH_SUCCESS)
        return KC_OK;
    return kc_fail(error, "igraph failed: %s; free some memory, or use a network of fewer edges",
                   igraph.strerror(code));
}

/* igraph looks links up all over these arrays, so most of its time goes to page tables. Linux 6.1
 * and later can move them to huge pages; elsewhere the request fails, and changes nothing. */
static void ask_for_huge_pages(void *begin, const void *end)
{
    enum { HUGE_PAGE = 2 << 20, COLLAPSE = 25 }; /* MADV_COLLAPSE, which older headers lack */
    char *first = (char *)begin + -(uintptr_t)begin % HUGE_PAGE;
    if ((uintptr_t)first < (uintptr_t)end)
        madvise(first, (size_t)((const char *)end - first) / HUGE_PAGE * HUGE_PAGE, COLLAPSE);
}

/* Fills `weights` by link and `strengths` by vertex. */
static kc_status convert(const kc_graph *graph, igraph_t *converted, double *weights,
                         double *strengths, kc_error *error)
{
    igraph_integer_t *ends, link = 0;
    KC_CHECK(KC_ALLOCATE(ends, 2 * graph->links, error));
    for (int32_t v = 0; v < graph->vertices; v++)
        for (int64_t i = graph->starts[v]; i < graph->starts[v + 1]; i++) {
            strengths[v] += graph->weights[i];
            if (graph->neighbours[i] > v)
                continue;
            ends[2 * link] = v;
            ends[2 * link + 1] = graph->neighbours[i];
            weights[link++] = graph->weights[i];
        }
    igraph_vector_int_t view = VIEW(ends, 2 * link);
    igraph_error_t code = igraph.create(converted, &view, graph->vertices, IGRAPH_UNDIRECTED);
    free(ends);
    return check(code, error);
}

/* A round at a time, as igraph's own rule for stopping differs between its releases. */
static kc_status improve(const igraph_t *converted, const igraph_vector_t *weights,
                         const igraph_vector_t *strengths, const kc_leiden_options *options,
                         igraph_vector_int_t *membership, kc_leiden_outcome *outcome,
                         kc_error *error)
{
    int32_t usual = weights->end - weights->stor_begin > LARGE ? ROUNDS_IF_LARGE : USUAL_ROUNDS;
    int32_t most = options->rounds ? options->rounds : usual;
    double total = 0;
    for (const double *strength = strengths->stor_begin; strength < strengths->end; strength++)
        total += *strength;
    KC_CHECK(check(igraph.rng_seed(igraph.rng_default(), (igraph_uint_t)options->seed), error));
    *outcome = (kc_leiden_outcome){-INFINITY, .resolution = options->resolution};
    for (bool gained = true; gained && outcome->rounds < most; outcome->rounds++) {
        double before = outcome->modularity;
        igraph_integer_t groups;
        KC_CHECK(check(igraph.community_leiden(converted, weights, UNDIRECTED(strengths),
                                               options->resolution / total, GREEDY_BETA, true, 1,
                                               membership, &groups, &outcome->modularity),
                       error));
        gained = outcome->modularity > before + 1e-9;
    }
    return KC_OK;
}

kc_status kc_leiden(const kc_graph *graph, const kc_leiden_options *options, int32_t *labels,
                    kc_leiden_outcome *outcome, kc_error *error)
{
    kc_status status;
    igraph_t converted;
    igraph_vector_int_t membership = {0};
    double *weights = NULL, *strengths = NULL;
    bool is_converted = false;
    KC_CHECK(kc_leiden_load(error));
    KC_TRY(KC_ALLOCATE(weights, graph->links, error));
    KC_TRY(KC_ALLOCATE(strengths, graph->vertices, error));
    KC_TRY(convert(graph, &converted, weights, strengths, error));
    is_converted = true;
    ask_for_huge_pages(converted.from.stor_begin, converted.from.end);
    ask_for_huge_pages(converted.to.stor_begin, converted.to.end);
    ask_for_huge_pages(weights, weights + graph->links);
    KC_TRY(check(igraph.vector_int_init_range(&membership, 0, graph->vertices), error));
    igraph_vector_t by_link = VIEW(weights, graph->links);
    igraph_vector_t by_vertex = VIEW(strengths, graph->vertices);
    KC_TRY(improve(&converted, &by_link, &by_vertex, options, &membership, outcome, error));
    for (int32_t v = 0; v < graph->vertices; v++)
        labels[v] = (int32_t)VECTOR(membership)[v];
cleanup:
    if (is_converted)
        igraph.destroy(&converted);
    igraph.vector_int_destroy(&membership);
    free(weights);
    free(strengths);
    return status;
}
