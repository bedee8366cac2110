#include "analysis/contrast/links.h"

#include <string.h>

static kc_status start_over(void *context, const kc_network_header *header,
                            kc_network_resources resources, kc_error *error)
{
    kc_links *links = context;
    (void)resources;
    kc_links_free(links);
    links->genes = header->matrix->genes.count;
    return KC_ALLOCATE(links->starts, links->genes + 1, error);
}

static kc_status append(void *context, const kc_edges *edges, kc_error *error)
{
    kc_links *links = context;
    for (size_t i = 0; i < edges->count; i++)
        links->starts[edges->items[i].source + 1]++;
    return kc_scratch_append(&links->edges, edges->items, edges->count * sizeof(kc_edge), error);
}

static kc_status commit(void *context, kc_network_summary *summary, kc_error *error)
{
    kc_links *links = context;
    (void)error;
    for (int32_t gene = 0; gene < links->genes; gene++)
        links->starts[gene + 1] += links->starts[gene];
    *summary = (kc_network_summary){.edges = links->starts[links->genes]};
    return KC_OK;
}

kc_edge_sink kc_links_sink(kc_links *links)
{
    return (kc_edge_sink){.open = start_over, .append = append, .commit = commit, .context = links};
}

kc_status kc_links_read(const kc_links *links, int32_t begin, int32_t end, kc_edges *edges,
                        kc_error *error)
{
    size_t count = (size_t)(links->starts[end] - links->starts[begin]);
    kc_edges_clear(edges);
    KC_CHECK(kc_edges_reserve(edges, count + 1, 0, error));
    edges->count = count;
    return kc_scratch_read(&links->edges, links->starts[begin] * (int64_t)sizeof(kc_edge),
                           edges->items, count * sizeof(kc_edge), error);
}

kc_status kc_links_subtract(const kc_links *links, const kc_links *except, kc_scratch *pairs,
                            kc_error *error)
{
    kc_status status = KC_OK;
    kc_edges own = {0}, others = {0};
    for (int32_t source = 0; source < links->genes; source++) {
        KC_TRY(kc_links_read(links, source, source + 1, &own, error));
        KC_TRY(kc_links_read(except, source, source + 1, &others, error));
        kc_pair *lacking = (kc_pair *)own.items; /* smaller than the edges that it replaces */
        size_t count = 0;
        for (size_t i = 0, next = 0; i < own.count; i++) {
            kc_pair pair = {source, own.items[i].target};
            while (next < others.count && others.items[next].target < pair.target)
                next++;
            if (next == others.count || others.items[next].target > pair.target)
                memcpy(&lacking[count++], &pair, sizeof pair);
        }
        KC_TRY(kc_scratch_append(pairs, lacking, count * sizeof *lacking, error));
    }
cleanup:
    kc_edges_free(&own);
    kc_edges_free(&others);
    return status;
}

void kc_links_free(kc_links *links)
{
    const kc_output *place = links->edges.output;
    kc_scratch_free(&links->edges);
    free(links->starts);
    *links = (kc_links){.edges.output = place};
}
