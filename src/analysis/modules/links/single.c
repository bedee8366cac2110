/* Only links that meet are close, so the joins among each vertex's own links are all that single
 * linkage needs. SLINK (Sibson, 1973) finds them one link at a time, without storing distances. */
#include "analysis/modules/links/component.h"

#include <math.h>

/* A link, among those of one vertex: at `height` it joins the later link `towards`. */
typedef struct {
    float height;
    int32_t towards;
} pointer;

/* `reach` holds the new link's distance to each of the `count` before it, and has room for one
 * more.
 */
static void add_link(pointer *pointers, int32_t count, float *reach)
{
    pointers[count] = (pointer){INFINITY, count};
    for (int32_t i = 0; i < count; i++) {
        pointer old = pointers[i];
        reach[old.towards] = KC_MIN(reach[old.towards], KC_MAX(old.height, reach[i]));
        if (old.height >= reach[i])
            pointers[i] = (pointer){reach[i], count};
    }
    for (int32_t i = 0; i < count; i++)
        if (pointers[i].height >= pointers[pointers[i].towards].height)
            pointers[i].towards = count;
}

/* Exact in a float, and far quicker than rint where that is a call. */
static float steps_of(double distance)
{
    return (float)((distance * KC_HEIGHT_STEPS + 0x1p52) - 0x1p52);
}

static void add_vertex(kc_link_component *component, int32_t vertex, pointer *pool,
                       const int64_t *offsets, float *reach)
{
    const kc_graph *graph = component->graph;
    kc_component_measure(component, vertex);
    for (int64_t i = graph->starts[vertex]; i < graph->starts[vertex + 1]; i++) {
        int32_t keystone = graph->neighbours[i], count = component->passed[keystone]++;
        const int32_t *others = graph->neighbours + graph->starts[keystone];
        for (int32_t j = 0; j < count; j++)
            reach[j] = steps_of(component->distances[others[j]]);
        add_link(pool + offsets[keystone], count, reach);
    }
}

static int compare_joins(const void *left, const void *right)
{
    const kc_link_join *a = left, *b = right;
    if (a->height != b->height)
        return a->height < b->height ? -1 : 1;
    return a->first != b->first ? a->first - b->first : a->second - b->second;
}

kc_status kc_component_link_singly(kc_link_component *component, kc_link_join **joins,
                                   int64_t *count, kc_error *error)
{
    kc_status status;
    const kc_graph *graph = component->graph;
    pointer *pool = NULL;
    int64_t *offsets = NULL; /* by vertex, into the pool */
    float *reach = NULL;
    *count = 0;
    KC_TRY(KC_ALLOCATE(*joins, 2 * (int64_t)component->links, error));
    KC_TRY(KC_ALLOCATE(pool, 2 * (int64_t)component->links, error));
    KC_TRY(KC_ALLOCATE(offsets, graph->vertices, error));
    KC_TRY(KC_ALLOCATE(reach, component->vertex_count, error));
    for (int64_t i = 0, used = 0; i < component->vertex_count; i++) {
        offsets[component->vertices[i]] = used;
        used += graph->degrees[component->vertices[i]];
    }
    for (int32_t i = 0; i < component->vertex_count; i++)
        add_vertex(component, component->vertices[i], pool, offsets, reach);
    for (int32_t i = 0; i < component->vertex_count; i++) {
        int32_t vertex = component->vertices[i];
        const int32_t *links = component->link_of + graph->starts[vertex];
        const pointer *own = pool + offsets[vertex];
        for (int32_t j = 0; j + 1 < graph->degrees[vertex]; j++)
            (*joins)[(*count)++] = (kc_link_join){links[j], links[own[j].towards], own[j].height};
    }
    qsort(*joins, (size_t)*count, sizeof **joins, compare_joins);
cleanup:
    free(pool);
    free(offsets);
    free(reach);
    return status;
}
