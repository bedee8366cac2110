/* Finds genes by name and by module. */
#include "io/text/escape.h"
#include "io/text/record.h"
#include "server/browse/browser.h"

enum { HUBS = 5 };

static int compare_modules(const void *first, const void *second, void *untyped)
{
    const kc_browser *browser = untyped;
    int32_t a = *(const int32_t *)first, b = *(const int32_t *)second; /* ranks by degree */
    int32_t lead =
        browser->module_of[browser->by_degree[a]] - browser->module_of[browser->by_degree[b]];
    return lead ? lead : a - b;
}

static kc_status group_modules(kc_browser *browser, kc_error *error)
{
    int32_t genes = browser->info->genes.count;
    KC_CHECK(KC_ALLOCATE(browser->by_module, genes, error));
    KC_CHECK(KC_ALLOCATE(browser->modules, genes, error));
    for (int32_t rank = 0; rank < genes; rank++)
        browser->by_module[rank] = rank;
    qsort_r(browser->by_module, (size_t)genes, sizeof(int32_t), compare_modules, browser);
    for (int32_t i = 0, last = 0; i < genes; i++) {
        browser->by_module[i] = browser->by_degree[browser->by_module[i]];
        int32_t number = browser->module_of[browser->by_module[i]];
        if (number != last)
            browser->modules[browser->module_count++] =
                (kc_browser_module){.number = last = number, .members = &browser->by_module[i]};
        if (number > 0)
            browser->modules[browser->module_count - 1].genes++;
    }
    return KC_OK;
}

/* A gene that is in several modules is listed first with its best. False for an unknown one. */
static bool take_member(kc_browser *browser, const char *name, const char *module)
{
    int32_t gene = kc_network_reader_find_gene(browser->reader, name);
    if (gene < 0 && *name == '\'' && kc_escape_is_formula(name + 1))
        gene = kc_network_reader_find_gene(browser->reader, name + 1);
    long number = strtol(module, NULL, 10);
    if (gene >= 0 && browser->module_of[gene] == 0 && number > 0 && number <= INT32_MAX)
        browser->module_of[gene] = (int32_t)number;
    return gene >= 0;
}

kc_status kc_browser_load_modules(kc_browser *browser, const char *path, kc_error *error)
{
    kc_status status;
    kc_records records = {.delimiter = '\t'};
    kc_record record;
    kc_names cells = {0};
    bool names_a_gene = false;
    KC_TRY(KC_ALLOCATE(browser->module_of, browser->info->genes.count, error));
    KC_TRY(kc_stream_open(&records.stream, path, error));
    KC_TRY(kc_stream_as_text(&records.stream, (kc_encoding){0}, error));
    KC_TRY(kc_records_next(&records, &record, error));
    if (!record.text.data || !kc_span_equals(kc_cells_pick(record.text, '\t', 1).text, "module"))
        KC_TRY(kc_fail(error, "its second column is not headed module; give the membership.tsv "
                              "that kincc modules writes"));
    for (;;) {
        KC_TRY(kc_records_next(&records, &record, error));
        if (!record.text.data)
            break;
        kc_names_free(&cells);
        for (int column = 0; column < 2; column++)
            KC_TRY(kc_cell_append(kc_cells_pick(record.text, '\t', column), &cells, error));
        names_a_gene |= take_member(browser, kc_names_get(&cells, 0), kc_names_get(&cells, 1));
    }
    if (!names_a_gene)
        KC_TRY(kc_fail(error, "it names no gene of this network; is it another network's?"));
    KC_TRY(group_modules(browser, error));
cleanup:
    if (status != KC_OK)
        kc_error_prefix(error, "%s", path);
    kc_names_free(&cells);
    kc_stream_close(records.stream);
    return status;
}

const kc_browser_module *kc_browser_find_module(const kc_browser *browser, int64_t number)
{
    for (int32_t i = 0; i < browser->module_count; i++)
        if (browser->modules[i].number == number)
            return &browser->modules[i];
    return NULL;
}

static json_t *describe_gene(const kc_browser *browser, int32_t gene)
{
    int32_t module = browser->module_of ? browser->module_of[gene] : 0;
    return json_pack("{so sI so}", "name", kc_json_text(kc_names_get(&browser->info->genes, gene)),
                     "degree", (json_int_t)kc_network_reader_degree(browser->reader, gene),
                     "module", kc_json_positive(module));
}

enum { WHOLE, START, WITHIN, NO_MATCH };

static int match(const char *name, const char *text, size_t length)
{
    if (strncasecmp(name, text, length) == 0)
        return name[length] ? START : WHOLE;
    return strcasestr(name, text) ? WITHIN : NO_MATCH;
}

json_t *kc_browser_search(const kc_browser *browser, const char *text,
                          const kc_browser_module *module, kc_paging page)
{
    const int32_t *genes = module ? module->members : browser->by_degree;
    int32_t count = module ? module->genes : browser->info->genes.count;
    size_t length = strlen(text);
    json_t *items = json_array();
    int64_t total = 0;
    for (int kind = WHOLE; kind < NO_MATCH; kind++)
        for (int32_t i = 0; i < count; i++)
            if (match(kc_names_get(&browser->info->genes, genes[i]), text, length) == kind &&
                kc_page_holds(page, total++))
                kc_json_append(&items, describe_gene(browser, genes[i]));
    return kc_json_page(items, total, page);
}

json_t *kc_browser_list_modules(const kc_browser *browser, kc_paging page)
{
    json_t *items = json_array();
    for (int64_t i = page.offset; i < browser->module_count && kc_page_holds(page, i); i++) {
        const kc_browser_module *module = &browser->modules[i];
        json_t *hubs = json_array();
        for (int32_t h = 0; h < KC_MIN(HUBS, module->genes); h++)
            kc_json_append(&hubs,
                           kc_json_text(kc_names_get(&browser->info->genes, module->members[h])));
        kc_json_append(&items, json_pack("{si si so}", "module", module->number, "genes",
                                         module->genes, "hubs", hubs));
    }
    return kc_json_page(items, browser->module_count, page);
}
