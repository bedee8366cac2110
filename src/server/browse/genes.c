/* Finds genes by name, by symbol and by module. */
#include "server/browse/browser.h"
#include "server/browse/table.h"

static kc_status take_gene(void *context, const char *const *cells, kc_error *error)
{
    kc_browser *browser = context;
    int32_t gene = kc_network_reader_find_gene(browser->reader, cells[0]);
    if (gene < 0)
        return KC_OK;
    KC_CHECK(kc_names_add(&browser->symbols, cells[1], strlen(cells[1]), error));
    KC_CHECK(kc_browser_add_quoted(&browser->quoted_symbols, *cells[1] ? cells[1] : NULL, error));
    KC_CHECK(kc_names_add(&browser->descriptions, cells[2], strlen(cells[2]), error));
    browser->info_row_of[gene] = browser->symbols.count;
    return KC_OK;
}

kc_status kc_browser_load_gene_info(kc_browser *browser, const char *path, kc_error *error)
{
    static const kc_result_table table = {{"gene", "symbol", "description"}, 1, true, take_gene};
    return kc_result_table_read(&table, path, browser, error);
}

static const char *text_of(const kc_browser *browser, const kc_names *column, int32_t gene)
{
    int32_t row = browser->info_row_of[gene];
    return row && *kc_names_get(column, row - 1) ? kc_names_get(column, row - 1) : NULL;
}

const char *kc_browser_symbol(const kc_browser *browser, int32_t gene)
{
    return text_of(browser, &browser->symbols, gene);
}

json_t *kc_browser_describe_gene(const kc_browser *browser, int32_t gene)
{
    /* clang-format off */
    return json_pack("{so so so sI so}",
        "name", kc_json_text(kc_names_get(&browser->info->genes, gene)),
        "symbol", kc_json_text(kc_browser_symbol(browser, gene)),
        "description", kc_json_text(text_of(browser, &browser->descriptions, gene)),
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
    const char *description = text_of(browser, &browser->descriptions, gene);
    return description && strcasestr(description, text) ? DESCRIBED : NO_MATCH;
}

json_t *kc_browser_search(const kc_browser *browser, const char *text,
                          const kc_browser_module *module, kc_paging page)
{
    int32_t count = module ? module->genes : browser->info->genes.count;
    json_t *items = json_array();
    int64_t total = 0;
    for (int kind = WHOLE; kind < NO_MATCH; kind++)
        for (int32_t i = 0; i < count; i++) {
            int32_t gene = module ? module->members[i].gene : browser->by_degree[i];
            if (match(browser, gene, text) == kind && kc_page_holds(page, total++))
                kc_json_append(&items, kc_browser_describe_gene(browser, gene));
        }
    return kc_json_page(items, total, page);
}
