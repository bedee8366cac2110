#include "analysis/modules/links/links.h"

#include "analysis/modules/links/component.h"
#include "analysis/modules/links/overlap.h"
#include "core/log.h"
#include "core/units.h"

const char *const kc_linkage_names[] = {"auto",     "ward.D", "single",   "complete", "average",
                                        "mcquitty", "median", "centroid", NULL};

/* Links in a component. All distances between 10,000 take 0.4 GB, and between 30,000 3.6 GB. */
enum { MOST_FOR_WARD = 10000, MOST_FOR_ANY = 30000, LEAST_FOR_A_CYCLE = 3 };

static void rewind_component(kc_link_component *component)
{
    for (int32_t i = 0; i < component->vertex_count; i++)
        component->passed[component->vertices[i]] = 0;
}

static void number_links(kc_link_component *component)
{
    const kc_graph *graph = component->graph;
    component->links = 0;
    for (int32_t v = 0; v < component->vertex_count; v++) {
        int32_t vertex = component->vertices[v];
        for (int64_t i = graph->starts[vertex]; i < graph->starts[vertex + 1]; i++) {
            int32_t other = graph->neighbours[i];
            if (other < vertex)
                continue;
            int32_t link = component->link_of[i] = component->links++;
            component->link_of[graph->starts[other] + component->passed[other]++] = link;
            component->ends[link][0] = vertex;
            component->ends[link][1] = other;
        }
    }
    rewind_component(component);
}

static kc_status choose_linkage(int32_t links, kc_linkage *linkage, kc_error *error)
{
    if (*linkage == KC_LINKAGE_AUTO && links > MOST_FOR_WARD)
        kc_log_info("using single linkage for a component of %s links, as ward.D stops at %s",
                    kc_units_count(links).text, kc_units_count(MOST_FOR_WARD).text);
    if (*linkage == KC_LINKAGE_AUTO)
        *linkage = links > MOST_FOR_WARD ? KC_LINKAGE_SINGLE : KC_LINKAGE_WARD;
    if (*linkage == KC_LINKAGE_SINGLE || links <= MOST_FOR_ANY)
        return KC_OK;
    return kc_fail(error,
                   "a component has %s links, and %s linkage can take %s; use --linkage single, "
                   "or a network of fewer edges",
                   kc_units_count(links).text, kc_linkage_names[*linkage],
                   kc_units_count(MOST_FOR_ANY).text);
}

static kc_status label_component(kc_link_component *component, kc_linkage linkage,
                                 kc_labelling *labelling, kc_error *error)
{
    kc_status status;
    kc_link_join *joins = NULL;
    int64_t count;
    int32_t *group_of = NULL;
    number_links(component);
    KC_TRY(choose_linkage(component->links, &linkage, error));
    KC_TRY(KC_ALLOCATE(group_of, component->links, error));
    KC_TRY(linkage == KC_LINKAGE_SINGLE
               ? kc_component_link_singly(component, &joins, &count, error)
               : kc_component_agglomerate(component, linkage, &joins, &count, error));
    KC_TRY(kc_component_cut(component, joins, count, group_of, &labelling->groups, error));
    for (int32_t v = 0; v < component->vertex_count; v++) {
        const int64_t *start = labelling->starts + component->vertices[v];
        for (int64_t i = start[0]; i < start[1]; i++)
            labelling->labels[i] = group_of[component->link_of[i]];
    }
cleanup:
    free(joins);
    free(group_of);
    return status;
}

static kc_status find_components(const kc_graph *graph, int32_t least, kc_cover *components,
                                 kc_error *error)
{
    kc_status status;
    kc_labelling labelling = {.vertices = graph->vertices};
    KC_TRY(KC_ALLOCATE(labelling.labels, graph->vertices, error));
    KC_TRY(kc_graph_components(graph, labelling.labels, &labelling.groups, error));
    KC_TRY(kc_cover_make(components, &labelling, KC_MAX(least, LEAST_FOR_A_CYCLE), error));
cleanup:
    free(labelling.labels);
    return status;
}

kc_status kc_links_find(const kc_graph *graph, const kc_links_options *options,
                        kc_labelling *labelling, kc_error *error)
{
    kc_status status;
    kc_cover components = {0};
    kc_link_component component = {.graph = graph};
    *labelling = (kc_labelling){.vertices = graph->vertices, .starts = graph->starts};
    if (graph->links >= INT32_MAX)
        return kc_fail(error, "link communities take fewer than 2^31 links; use --method leiden");
    KC_TRY(KC_ALLOCATE(labelling->labels, 2 * graph->links, error));
    KC_TRY(KC_ALLOCATE(component.link_of, 2 * graph->links, error));
    KC_TRY(KC_ALLOCATE(component.ends, graph->links, error));
    KC_TRY(KC_ALLOCATE(component.passed, graph->vertices, error));
    KC_TRY(KC_ALLOCATE(component.shared, graph->vertices, error));
    KC_TRY(KC_ALLOCATE(component.touched, graph->vertices, error));
    KC_TRY(KC_ALLOCATE(component.distances, graph->vertices, error));
    KC_TRY(find_components(graph, options->min_component, &components, error));
    for (int64_t i = 0; i < 2 * graph->links; i++)
        labelling->labels[i] = KC_NO_GROUP;
    for (int32_t c = 0; c < components.count; c++) {
        component.vertices = kc_cover_group(&components, c);
        component.vertex_count = kc_cover_size(&components, c);
        KC_TRY(label_component(&component, (kc_linkage)options->linkage, labelling, error));
    }
    if (!options->no_merge)
        KC_TRY(kc_overlap_merge(labelling, options->merge_overlap, error));
cleanup:
    kc_cover_free(&components);
    free(component.link_of);
    free(component.ends);
    free(component.passed);
    free(component.shared);
    free(component.touched);
    free(component.distances);
    return status;
}
