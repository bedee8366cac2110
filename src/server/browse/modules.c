/* What is known about modules, and how they are linked. */
#include "analysis/modules/module_results.h"
#include "analysis/modules/tables.h"
#include "server/browse/browser.h"

enum { MOST_LINKS = 5 };

static int compare_numbers(const void *number, const void *module)
{
    int64_t lead = *(const int64_t *)number - ((const kc_browser_module *)module)->number;
    return (lead > 0) - (lead < 0);
}

kc_browser_module *kc_browser_find_module(const kc_browser *browser, int64_t number)
{
    return browser->modules ? bsearch(&number, browser->modules, (size_t)browser->module_count,
                                      sizeof *browser->modules, compare_numbers)
                            : NULL;
}

/* The modules that it has the most edges to, for their size. Leaves `edges` zeroed. */
static json_t *list_links(const kc_browser *browser, int64_t *edges)
{
    json_t *links = json_array();
    const kc_browser_module *modules = browser->modules;
    for (int link = 0; link < MOST_LINKS; link++) {
        int32_t best = 0;
        for (int32_t m = 1; m < browser->module_count; m++)
            if (edges[m] * modules[best].genes > edges[best] * modules[m].genes)
                best = m;
        if (edges[best] > 0)
            kc_json_append(&links, json_pack("{si sI}", "module", modules[best].number, "edges",
                                             (json_int_t)edges[best]));
        edges[best] = 0;
    }
    memset(edges, 0, (size_t)browser->module_count * sizeof *edges);
    return links;
}

kc_status kc_browser_link_modules(kc_browser *browser, kc_error *error)
{
    kc_status status;
    kc_bytes entries = {0};
    int64_t *edges = NULL;
    int32_t *place_of = NULL; /* each gene's module in the list, or -1 */
    KC_TRY(KC_ALLOCATE(edges, browser->module_count + 1, error));
    KC_TRY(KC_ALLOCATE(place_of, browser->info->genes.count, error));
    for (int32_t gene = 0; gene < browser->info->genes.count; gene++) {
        const kc_browser_module *module = kc_browser_find_module(browser, browser->module_of[gene]);
        place_of[gene] = module ? (int32_t)(module - browser->modules) : -1;
    }
    for (int32_t m = 0; m < browser->module_count; m++) {
        kc_browser_module *module = &browser->modules[m];
        for (int32_t i = 0; i < module->genes; i++) {
            KC_TRY(
                kc_adjacency_read(&browser->adjacency, module->members[i].gene, &entries, error));
            for (size_t at = 0; at < entries.length; at += browser->adjacency.stride) {
                int32_t other = place_of[((const kc_link_entry *)(entries.data + at))->other];
                if (other >= 0 && other != m)
                    edges[other]++;
            }
        }
        module->links = list_links(browser, edges);
    }
cleanup:
    kc_bytes_free(&entries);
    free(edges);
    free(place_of);
    return status;
}

static double q_of(const json_t *finding)
{
    const json_t *q = json_object_get(finding, "q");
    return json_is_number(q) ? json_number_value(q) : INFINITY;
}

static json_t *significant_traits(const kc_browser_module *module)
{
    json_t *traits = json_array();
    for (size_t i = 0; i < json_array_size(module->traits); i++)
        if (q_of(json_array_get(module->traits, i)) <= KC_MODULE_LEVEL)
            kc_json_append(&traits, json_deep_copy(json_array_get(module->traits, i)));
    return traits;
}

static json_t *surest_set(const kc_browser_module *module)
{
    const json_t *best = NULL;
    for (size_t i = 0; i < json_array_size(module->sets); i++)
        if (q_of(json_array_get(module->sets, i)) < q_of(best))
            best = json_array_get(module->sets, i);
    return best ? json_deep_copy(best) : json_null();
}

static json_t *summarise(const kc_browser *browser, const kc_browser_module *module)
{
    json_t *hubs = json_array(), *symbols = json_array();
    for (int32_t h = 0; h < KC_MIN(KC_HUBS, module->genes); h++) {
        int32_t gene = module->members[h].gene;
        kc_json_append(&hubs, kc_json_text(kc_names_get(&browser->info->genes, gene)));
        kc_json_append(&symbols, kc_json_text(kc_browser_symbol(browser, gene)));
    }
    /* clang-format off */
    return json_pack("{si si so so so so so}",
        "module", module->number, "genes", module->genes, "hubs", hubs, "hub_symbols", symbols,
        "traits", significant_traits(module), "set", surest_set(module),
        "links", json_deep_copy(module->links));
    /* clang-format on */
}

json_t *kc_browser_list_modules(const kc_browser *browser, kc_paging page)
{
    json_t *items = json_array();
    for (int64_t i = page.offset; i < browser->module_count && kc_page_holds(page, i); i++)
        kc_json_append(&items, summarise(browser, &browser->modules[i]));
    return kc_json_page(items, browser->module_count, page);
}

json_t *kc_browser_describe_module(const kc_browser *browser, const kc_browser_module *module)
{
    json_t *genes = json_array(), *eigengene = json_array();
    for (int32_t i = 0; i < module->genes; i++) {
        json_t *gene = kc_browser_describe_gene(browser, module->members[i].gene);
        kc_json_set(&gene, "membership", kc_json_real(module->members[i].membership));
        kc_json_append(&genes, gene);
    }
    for (int32_t s = 0; module->eigengene && s < browser->info->samples.count; s++)
        kc_json_append(&eigengene, json_pack("{so so}", "sample",
                                             kc_json_text(kc_names_get(&browser->info->samples, s)),
                                             "value", kc_json_real(module->eigengene[s])));
    /* clang-format off */
    return json_pack("{si so so so so so}",
        "module", module->number, "genes", genes, "traits", json_deep_copy(module->traits),
        "sets", browser->has_sets ? json_deep_copy(module->sets) : json_null(),
        "eigengene", eigengene, "annotations", kc_browser_list_annotations(browser));
    /* clang-format on */
}
