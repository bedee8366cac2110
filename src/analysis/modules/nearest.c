#include "analysis/modules/nearest.h"

#include "analysis/modules/edges.h"
#include "analysis/modules/merge.h"
#include "core/allowance.h"
#include "core/model/balance.h"

#include <math.h>

enum { GENES_FOR_A_RESOLUTION = 600, MOST_RESOLUTION = 4 };

static kc_status divide(kc_labelling *labelling, kc_modules *modules, kc_pass_input *input,
                        kc_leiden_options leiden, kc_error *error)
{
    kc_status status;
    kc_graph closest = {0};
    double linked = 0;
    KC_TRY(kc_module_edges_read_closest(&closest, modules, input, KC_MODULE_NEIGHBOURS, error));
    for (int32_t v = 0; v < closest.vertices; v++) {
        linked += closest.degrees[v] > 0;
        labelling->labels[v] = KC_NO_GROUP;
    }
    if (isnan(leiden.resolution))
        leiden.resolution = fmin(fmax(linked / GENES_FOR_A_RESOLUTION, 1), MOST_RESOLUTION);
    if (closest.links > 0)
        KC_TRY(kc_leiden(&closest, &leiden, labelling->labels, &modules->leiden, error));
cleanup:
    kc_graph_free(&closest);
    return status;
}

/* A gene that chance tied to a large module has a few links into it, where the others have many. */
static kc_status drop_loose_genes(kc_labelling *labelling, const kc_graph *graph,
                                  int32_t least_links, kc_error *error)
{
    struct {
        int64_t own, of_group, group_size;
    } * links; /* by vertex, and the last two by label */
    int32_t *labels = labelling->labels;
    KC_CHECK(KC_ALLOCATE(links, graph->vertices, error));
    for (int32_t v = 0; v < graph->vertices; v++) {
        if (labels[v] == KC_NO_GROUP)
            continue;
        for (int64_t i = graph->starts[v]; i < graph->starts[v + 1]; i++)
            links[v].own += labels[graph->neighbours[i]] == labels[v];
        links[labels[v]].of_group += links[v].own;
        links[labels[v]].group_size++;
    }
    for (int32_t v = 0; v < graph->vertices; v++)
        if (links[v].own < least_links ||
            (double)(links[v].own * links[labels[v]].group_size) <
                KC_MODULE_LEAST_SHARE * (double)links[labels[v]].of_group)
            labels[v] = KC_NO_GROUP;
    free(links);
    return KC_OK;
}

/* Leiden cuts a large module into pieces, which their profiles put back together. Loose genes blur
 * a small piece's profile, so there is a second turn without them. */
kc_status kc_nearest_modules_find(kc_labelling *labelling, kc_modules *modules,
                                  kc_pass_input *input, kc_leiden_options leiden, int32_t least,
                                  kc_error *error)
{
    kc_status status;
    kc_matrix balanced = {0};
    KC_CHECK(divide(labelling, modules, input, leiden, error));
    KC_CHECK(kc_pass_load_matrix(input, error));
    KC_CHECK(kc_merge_alike(labelling, modules, &input->matrix, least, KC_MERGE_PLAIN, error));
    KC_CHECK(kc_allowance_require(kc_balance_bytes(&input->matrix), error));
    KC_TRY(kc_balance(&balanced, &input->matrix, &input->info->params, input->threads, error));
    KC_TRY(kc_merge_alike(labelling, modules, &balanced, least, KC_MERGE_BALANCED, error));
    KC_TRY(drop_loose_genes(labelling, &modules->graph, KC_MIN(KC_MODULE_LEAST_LINKS, least - 1),
                            error));
    KC_TRY(kc_merge_alike(labelling, modules, &input->matrix, least, KC_MERGE_PLAIN, error));
cleanup:
    free(balanced.values);
    return status;
}
