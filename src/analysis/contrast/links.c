#include "analysis/contrast/links.h"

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

void kc_links_free(kc_links *links)
{
    const kc_output *place = links->edges.output;
    kc_scratch_free(&links->edges);
    free(links->starts);
    *links = (kc_links){.edges.output = place};
}
