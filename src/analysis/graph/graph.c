#include "analysis/graph/graph.h"

#include "core/allowance.h"

#include <math.h>

typedef struct {
    int32_t neighbour;
    float weight;
} half_link;

/* The lists in the file's order, with room for every edge that the file's index counts. */
typedef struct {
    const kc_edge_pass *filter;
    const char *path;
    kc_graph *graph;
    int32_t *vertex_of;
    int64_t *starts;
    half_link *halves;
} gathering;

static kc_status add_half(gathering *work, int32_t vertex, half_link half, kc_error *error)
{
    int64_t place = work->starts[vertex] + work->graph->degrees[vertex]++;
    if (place >= work->starts[vertex + 1])
        return kc_fail(error, "%s is damaged: its index and its edges disagree; make it again",
                       work->path);
    work->halves[place] = half;
    return KC_OK;
}

static kc_status filter_batch(void *context, kc_pass_batch *batch, kc_error *error)
{
    const kc_edge_pass *filter = ((gathering *)context)->filter;
    return filter ? filter->visit(filter->context, batch, error) : KC_OK;
}

static kc_status gather_batch(void *context, kc_pass_batch *batch, kc_error *error)
{
    gathering *work = context;
    const kc_edge *edges = batch->edges.items;
    for (size_t first = 0, end = 0; first < batch->edges.count; first = end) {
        float weight = 0;
        for (; end < batch->edges.count && kc_edge_same_pair(&edges[end], &edges[first]); end++)
            if (batch->keep[end])
                weight = KC_MAX(weight, fabsf(edges[end].r));
        if (weight == 0)
            continue;
        int32_t a = work->vertex_of[edges[first].source], b = work->vertex_of[edges[first].target];
        KC_CHECK(add_half(work, a, (half_link){b, weight}, error));
        KC_CHECK(add_half(work, b, (half_link){a, weight}, error));
        work->graph->links++;
    }
    return KC_OK;
}

/* The graph is symmetric, so transposing it sorts every list. */
static kc_status transpose(const gathering *work, int multiple, kc_error *error)
{
    kc_graph *graph = work->graph;
    int64_t *ends;
    KC_CHECK(KC_ALLOCATE(graph->starts, graph->vertices + 1, error));
    for (int32_t v = 0; v < graph->vertices; v++)
        graph->starts[v + 1] = graph->starts[v] + KC_ROUND_UP(graph->degrees[v], multiple);
    size_t total = (size_t)graph->starts[graph->vertices];
    graph->neighbours = kc_memory_aligned(total, sizeof *graph->neighbours, error);
    graph->weights = kc_memory_aligned(total, sizeof *graph->weights, error);
    if (!graph->neighbours || !graph->weights)
        return KC_FAILED;
    KC_CHECK(KC_ALLOCATE(ends, graph->vertices, error));
    for (int32_t v = 0; v < graph->vertices; v++)
        ends[v] = graph->starts[v];
    for (int32_t v = 0; v < graph->vertices; v++) {
        for (int32_t i = 0; i < graph->degrees[v]; i++) {
            half_link half = work->halves[work->starts[v] + i];
            graph->neighbours[ends[half.neighbour]] = v;
            graph->weights[ends[half.neighbour]++] = half.weight;
        }
        for (int64_t i = graph->starts[v] + graph->degrees[v]; i < graph->starts[v + 1]; i++) {
            graph->neighbours[i] = v;
            graph->weights[i] = 0;
        }
    }
    free(ends);
    return KC_OK;
}

kc_status kc_graph_read(kc_graph *graph, kc_pass_input *input, const kc_edge_pass *filter,
                        int multiple, kc_error *error)
{
    kc_status status;
    int32_t count = input->info->genes.count;
    gathering work = {.filter = filter, .path = input->path, .graph = graph};
    kc_edge_pass pass = filter ? *filter : (kc_edge_pass){0};
    pass.context = &work;
    pass.visit = filter_batch;
    pass.in_order = gather_batch;
    *graph = (kc_graph){.vertices = count};
    KC_TRY(kc_names_sort(&input->info->genes, &graph->gene_of, error));
    KC_TRY(KC_ALLOCATE(graph->degrees, count, error));
    KC_TRY(KC_ALLOCATE(work.vertex_of, count, error));
    KC_TRY(KC_ALLOCATE(work.starts, count + 1, error));
    for (int32_t v = 0; v < count; v++) {
        work.vertex_of[graph->gene_of[v]] = v;
        work.starts[v + 1] =
            work.starts[v] + kc_network_reader_degree(input->reader, graph->gene_of[v]);
    }
    KC_TRY(kc_allowance_require(2 * (size_t)work.starts[count] * sizeof *work.halves, error));
    work.halves = kc_memory_aligned((size_t)work.starts[count], sizeof *work.halves, error);
    KC_TRY(work.halves ? kc_pass_scan(input, &pass, error) : KC_FAILED);
    KC_TRY(transpose(&work, multiple, error));
cleanup:
    free(work.vertex_of);
    free(work.starts);
    free(work.halves);
    if (status != KC_OK)
        kc_graph_free(graph);
    return status;
}

static bool is_stronger(half_link a, half_link b)
{
    return a.weight != b.weight ? a.weight > b.weight : a.neighbour < b.neighbour;
}

/* The weakest of a vertex's strongest links. `best` is scratch space. */
static half_link find_bar(const kc_graph *graph, int32_t vertex, int32_t count, half_link *best)
{
    for (int32_t i = 0; i < count; i++)
        best[i] = (half_link){0};
    for (int64_t i = graph->starts[vertex]; i < graph->starts[vertex + 1]; i++) {
        half_link half = {graph->neighbours[i], graph->weights[i]};
        int32_t place = count;
        for (; place > 0 && is_stronger(half, best[place - 1]); place--)
            best[place] = best[place - 1];
        best[place] = half;
    }
    return best[count - 1];
}

kc_status kc_graph_keep_strongest(kc_graph *kept, const kc_graph *graph, int32_t count,
                                  kc_error *error)
{
    kc_status status;
    half_link *bars = NULL;
    int64_t halves = 0, most = KC_MIN(2 * graph->links, 2 * (int64_t)count * graph->vertices);
    *kept = (kc_graph){.vertices = graph->vertices};
    KC_TRY(KC_ALLOCATE(bars, graph->vertices + count + 1, error));
    KC_TRY(KC_ALLOCATE(kept->degrees, graph->vertices, error));
    KC_TRY(KC_ALLOCATE(kept->starts, graph->vertices + 1, error));
    KC_TRY(KC_ALLOCATE(kept->neighbours, most + 1, error));
    KC_TRY(KC_ALLOCATE(kept->weights, most + 1, error));
    for (int32_t v = 0; v < graph->vertices; v++)
        bars[v] = find_bar(graph, v, count, bars + graph->vertices);
    for (int32_t v = 0; v < graph->vertices; v++) {
        for (int64_t i = graph->starts[v]; i < graph->starts[v + 1]; i++) {
            half_link half = {graph->neighbours[i], graph->weights[i]};
            if (is_stronger(bars[v], half) &&
                is_stronger(bars[half.neighbour], (half_link){v, half.weight}))
                continue;
            kept->neighbours[halves] = half.neighbour;
            kept->weights[halves++] = half.weight;
        }
        kept->starts[v + 1] = halves;
        kept->degrees[v] = (int32_t)(halves - kept->starts[v]);
    }
    kept->links = halves / 2;
cleanup:
    free(bars);
    return status;
}

kc_status kc_graph_components(const kc_graph *graph, int32_t *component_of, int32_t *count,
                              kc_error *error)
{
    int32_t *stack;
    KC_CHECK(KC_ALLOCATE(stack, graph->vertices, error));
    for (int32_t v = 0; v < graph->vertices; v++)
        component_of[v] = -1;
    *count = 0;
    for (int32_t first = 0; first < graph->vertices; first++) {
        if (component_of[first] >= 0)
            continue;
        component_of[first] = (*count)++;
        stack[0] = first;
        for (int32_t waiting = 1; waiting > 0;) {
            int32_t v = stack[--waiting];
            for (int64_t i = graph->starts[v]; i < graph->starts[v + 1]; i++)
                if (component_of[graph->neighbours[i]] < 0) {
                    component_of[graph->neighbours[i]] = component_of[first];
                    stack[waiting++] = graph->neighbours[i];
                }
        }
    }
    free(stack);
    return KC_OK;
}

void kc_graph_free(kc_graph *graph)
{
    free(graph->gene_of);
    free(graph->degrees);
    free(graph->starts);
    free(graph->neighbours);
    free(graph->weights);
    *graph = (kc_graph){0};
}
