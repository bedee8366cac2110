#include "analysis/threshold/components.h"

/* Union-find, with each component's genes also in a ring. */
struct kc_component_gene {
    int32_t parent, next, size;
    int32_t listed_at;  /* 1 + the last step at which this root was listed */
    int64_t first_link; /* 1 + its index, or 0 */
    bool is_linked;
};

struct kc_component_link {
    int32_t partner;
    float r;
    int64_t next; /* as first_link; lists run from the newest */
};

kc_status kc_components_open(kc_components *graph, const kc_threshold_sweep *sweep, kc_error *error)
{
    int32_t *sorted = NULL;
    *graph = (kc_components){0};
    KC_CHECK(KC_ALLOCATE(graph->genes, sweep->genes + 1, error));
    KC_CHECK(KC_ALLOCATE(graph->gene_places, sweep->genes + 1, error));
    if (sweep->names)
        KC_CHECK(kc_names_sort(sweep->names, &sorted, error));
    for (int32_t place = 0; place < sweep->genes; place++) {
        graph->gene_places[sorted ? sorted[place] : place] = place;
        graph->genes[place] = (struct kc_component_gene){.parent = place, .next = place, .size = 1};
    }
    free(sorted);
    return KC_OK;
}

static int32_t root_of(struct kc_component_gene *genes, int32_t gene)
{
    while (genes[gene].parent != gene)
        gene = genes[gene].parent = genes[genes[gene].parent].parent;
    return gene;
}

static void join(kc_components *graph, int32_t a, int32_t b)
{
    struct kc_component_gene *genes = graph->genes;
    graph->linked_genes += !genes[a].is_linked + (a != b && !genes[b].is_linked);
    genes[a].is_linked = genes[b].is_linked = true;
    a = root_of(genes, a);
    b = root_of(genes, b);
    int32_t large = genes[a].size >= genes[b].size ? a : b, small = a + b - large;
    if (a != b) {
        int32_t next = genes[large].next;
        genes[large].next = genes[small].next;
        genes[small].next = next;
        genes[small].parent = large;
        genes[large].size += genes[small].size;
    }
    graph->largest = KC_MAX(graph->largest, genes[large].size);
}

static int compare_places(const void *a, const void *b)
{
    return *(const int32_t *)a - *(const int32_t *)b;
}

static kc_status list_changed(kc_components *graph, int32_t root, int32_t step, kc_error *error)
{
    KC_CHECK(kc_memory_reserve(&graph->changed, &graph->changed_capacity, graph->changed_count + 1,
                               sizeof *graph->changed, error));
    kc_component *component = &graph->changed[graph->changed_count++];
    *component =
        (kc_component){step, graph->genes[root].size, (int64_t)graph->link_count, NULL, NULL};
    graph->genes[root].listed_at = step + 1;
    KC_CHECK(KC_ALLOCATE(component->members, component->size, error));
    for (int32_t i = 0, gene = root; i < component->size; i++, gene = graph->genes[gene].next)
        component->members[i] = gene;
    qsort(component->members, (size_t)component->size, sizeof(int32_t), compare_places);
    return KC_ALLOCATE(component->values, component->size, error);
}

kc_status kc_components_grow(kc_components *graph, kc_threshold_sweep *sweep, int32_t step,
                             kc_error *error)
{
    const kc_threshold_sweep_link *links;
    int64_t count;
    KC_CHECK(kc_threshold_sweep_links(sweep, step, &links, &count, error));
    KC_CHECK(kc_memory_reserve(&graph->links, &graph->link_capacity,
                               graph->link_count + (size_t)count + 1, sizeof *graph->links, error));
    for (int64_t i = 0; i < count; i++) {
        int32_t a = graph->gene_places[links[i].source], b = graph->gene_places[links[i].target];
        join(graph, a, b);
        graph->pairs += a != b;
        graph->links[graph->link_count++] =
            (struct kc_component_link){b, links[i].r, graph->genes[a].first_link};
        graph->genes[a].first_link = (int64_t)graph->link_count;
    }
    for (int64_t i = 0; i < count; i++) {
        int32_t root = root_of(graph->genes, graph->gene_places[links[i].source]);
        if (graph->genes[root].listed_at != step + 1)
            KC_CHECK(list_changed(graph, root, step, error));
    }
    return KC_OK;
}

static size_t position_of(const kc_component *component, int32_t gene)
{
    size_t low = 0;
    for (size_t count = (size_t)component->size; count > 1; count -= count / 2)
        low += component->members[low + count / 2] <= gene ? count / 2 : 0;
    return low;
}

kc_status kc_components_solve(const kc_components *graph, kc_component *component, kc_eigen *solver,
                              kc_error *error)
{
    size_t order = (size_t)component->size;
    double *matrix;
    KC_CHECK(KC_ALLOCATE(matrix, order * order, error));
    for (size_t row = 0; row < order; row++) {
        matrix[row * order + row] = 1;
        for (int64_t at = graph->genes[component->members[row]].first_link; at > 0;
             at = graph->links[at - 1].next) {
            if (at > component->links)
                continue; /* a later step's */
            size_t column = position_of(component, graph->links[at - 1].partner);
            matrix[row * order + column] = matrix[column * order + row] = graph->links[at - 1].r;
        }
    }
    kc_status status = kc_eigen_solve(solver, matrix, component->size, component->values, error);
    free(matrix);
    return status;
}

void kc_components_forget(kc_components *graph)
{
    for (size_t i = 0; i < graph->changed_count; i++) {
        free(graph->changed[i].members);
        free(graph->changed[i].values);
    }
    graph->changed_count = 0;
}

void kc_components_close(kc_components *graph)
{
    kc_components_forget(graph);
    free(graph->changed);
    free(graph->gene_places);
    free(graph->genes);
    free(graph->links);
    *graph = (kc_components){0};
}
