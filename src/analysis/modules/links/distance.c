/* Links k-i and k-j are 1 - Jaccard(N(i), N(j)) apart, where N(x) is x with its neighbours. */
#include "analysis/modules/links/component.h"

void kc_component_measure(kc_link_component *component, int32_t vertex)
{
    const kc_graph *graph = component->graph;
    const int32_t *own = graph->neighbours + graph->starts[vertex];
    int32_t degree = graph->degrees[vertex], touched = 0, *shared = component->shared;
    for (int32_t i = 0; i < degree; i++) {
        const int32_t *others = graph->neighbours + graph->starts[own[i]];
        for (int32_t j = 0, passed = component->passed[own[i]]; j < passed; j++) {
            component->touched[touched] = others[j];
            touched += shared[others[j]]++ == 0;
        }
    }
    for (int32_t i = 0; i < degree; i++)
        if (shared[own[i]] > 0)
            shared[own[i]] += 2;
    for (int32_t i = 0; i < touched; i++) {
        int32_t other = component->touched[i];
        int32_t either = degree + graph->degrees[other] + 2 - shared[other];
        component->distances[other] = 1 - (double)shared[other] / either;
        shared[other] = 0;
    }
}
