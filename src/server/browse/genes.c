/* Finds genes by name, by symbol and by module. */
#include "server/browse/browser.h"

static const char *unless_empty(const char *text)
{
    return *text ? text : NULL;
}

const char *kc_browser_symbol(const kc_browser *browser, int32_t gene)
{
    return unless_empty(
        kc_gene_info_symbol(&browser->gene_info, kc_names_get(&browser->info->genes, gene)));
}

static const char *description_of(const kc_browser *browser, int32_t gene)
{
    return unless_empty(
        kc_gene_info_description(&browser->gene_info, kc_names_get(&browser->info->genes, gene)));
}

json_t *kc_browser_describe_gene(const kc_browser *browser, int32_t gene)
{
    /* clang-format off */
    return json_pack("{so so so sI so}",
        "name", kc_json_text(kc_names_get(&browser->info->genes, gene)),
        "symbol", kc_json_text(kc_browser_symbol(browser, gene)),
        "description", kc_json_text(description_of(browser, gene)),
        "degree", (json_int_t)kc_network_reader_degree(browser->reader, gene),
        "module", kc_json_positive(browser->module_of ? browser->module_of[gene] : 0));
    /* clang-format on */
}

enum { WHOLE, START, WITHIN, DESCRIBED, NO_MATCH };

static int match_name(const char *name, const char *text)
{
    size_t length = strlen(text);
    if (name && strncasecmp(name, text, length) == 0)
        return length == 0 || name[length] ? START : WHOLE;
    return name && strcasestr(name, text) ? WITHIN : NO_MATCH;
}

static int match(const kc_browser *browser, int32_t gene, const char *text)
{
    int by_name = match_name(kc_names_get(&browser->info->genes, gene), text);
    int by_symbol = match_name(kc_browser_symbol(browser, gene), text);
    if (by_name != NO_MATCH || by_symbol != NO_MATCH)
        return KC_MIN(by_name, by_symbol);
    const char *description = description_of(browser, gene);
    return description && strcasestr(description, text) ? DESCRIBED : NO_MATCH;
}

json_t *kc_browser_search(const kc_browser *browser, const char *text,
                          const kc_browser_module *module, kc_paging page)
{
    int32_t count = module ? module->genes : browser->info->genes.count;
    uint8_t *matches = malloc((size_t)count + 1);
    json_t *items = matches ? json_array() : NULL;
    int64_t total = 0;
    for (int kind = WHOLE; matches && kind < NO_MATCH; kind++)
        for (int32_t i = 0; i < count; i++) {
            int32_t gene = module ? module->members[i].gene : browser->by_degree[i];
            if (kind == WHOLE)
                matches[i] = (uint8_t)match(browser, gene, text);
            if (matches[i] == kind && kc_page_holds(page, total++))
                kc_json_append(&items, kc_browser_describe_gene(browser, gene));
        }
    free(matches);
    return kc_json_page(items, total, page);
}
