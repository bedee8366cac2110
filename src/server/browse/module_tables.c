/* Loads the tables of kincc modules. */
#include "analysis/modules/module_results.h"
#include "server/browse/browser.h"
#include "server/browse/table.h"
#include "server/files.h"

#include <libgen.h>

typedef struct {
    kc_browser *browser;
    size_t capacity, member_count;
    bool names_a_gene;
    int32_t *samples_by_name;
} loader;

/* A gene that is in several modules is listed first with its best. */
static kc_status take_member(void *context, const char *const *cells, kc_error *error)
{
    loader *l = context;
    kc_browser *browser = l->browser;
    int32_t gene = kc_network_reader_find_gene(browser->reader, cells[0]);
    long number = strtol(cells[1], NULL, 10);
    l->names_a_gene |= gene >= 0;
    if (gene < 0 || number <= 0 || number > INT32_MAX)
        return KC_OK;
    if (browser->module_of[gene] == 0)
        browser->module_of[gene] = (int32_t)number;
    KC_CHECK(kc_memory_reserve(&browser->members, &l->capacity, l->member_count + 1,
                               sizeof *browser->members, error));
    browser->members[l->member_count++] = (kc_browser_member){
        gene, (int32_t)number, kc_result_table_number(cells[2]), kc_result_table_number(cells[3])};
    return KC_OK;
}

/* By module, and then hubs first. A table without hub ranks leaves only the degree. */
static int compare_members(const void *first, const void *second, void *reader)
{
    const kc_browser_member *a = first, *b = second;
    double rank_a = fmin(a->hub_rank, INFINITY), rank_b = fmin(b->hub_rank, INFINITY);
    if (a->module != b->module)
        return a->module - b->module;
    if (rank_a != rank_b)
        return rank_a < rank_b ? -1 : 1;
    return kc_browser_compare_degrees(&a->gene, &b->gene, reader);
}

static kc_status group_members(const loader *l, kc_error *error)
{
    kc_browser *browser = l->browser;
    kc_browser_member *members = browser->members;
    if (members)
        qsort_r(members, l->member_count, sizeof *members, compare_members, browser->reader);
    KC_CHECK(KC_ALLOCATE(browser->modules, l->member_count + 1, error));
    for (size_t i = 0; members && i < l->member_count; i++) {
        if (i == 0 || members[i].module != members[i - 1].module)
            browser->modules[browser->module_count++] =
                (kc_browser_module){.number = members[i].module,
                                    .members = &members[i],
                                    .traits = json_array(),
                                    .sets = json_array()};
        browser->modules[browser->module_count - 1].genes++;
    }
    return KC_OK;
}

static kc_browser_module *module_of_cell(const loader *l, const char *cell)
{
    return kc_browser_find_module(l->browser, strtoll(cell, NULL, 10));
}

static json_t *number_of(const char *cell)
{
    return kc_json_real(kc_result_table_number(cell));
}

static json_t *text_of(const char *cell)
{
    return kc_json_text(*cell ? cell : NULL);
}

static kc_status append(json_t *list, json_t *item, kc_error *error)
{
    return json_array_append_new(list, item) ? kc_fail(error, "out of memory") : KC_OK;
}

static kc_status take_eigengene(void *context, const char *const *cells, kc_error *error)
{
    const loader *l = context;
    const kc_names *samples = &l->browser->info->samples;
    kc_browser_module *module = module_of_cell(l, cells[0]);
    int32_t sample = kc_names_find(samples, l->samples_by_name, cells[1]);
    if (!module || sample < 0)
        return KC_OK;
    if (!module->eigengene) {
        KC_CHECK(KC_ALLOCATE(module->eigengene, samples->count, error));
        for (int32_t s = 0; s < samples->count; s++)
            module->eigengene[s] = NAN;
    }
    module->eigengene[sample] = kc_result_table_number(cells[2]);
    return KC_OK;
}

static kc_status take_trait(void *context, const char *const *cells, kc_error *error)
{
    kc_browser_module *module = module_of_cell(context, cells[0]);
    if (!module)
        return KC_OK;
    return append(module->traits,
                  json_pack("{so so so so so}", "annotation", kc_json_text(cells[1]), "label",
                            text_of(cells[2]), "r", number_of(cells[3]), "r_squared",
                            number_of(cells[4]), "q", number_of(cells[5])),
                  error);
}

/* Commas part the names, but a name may hold one too. So each gene is the longest run of parts that
 * names one. */
static json_t *split_genes(const kc_browser *browser, const char *list)
{
    enum { MOST_PARTS = 8 };
    json_t *genes = json_array();
    while (*list) {
        const char *end = list, *next = strchrnul(list, ',');
        int32_t found = -1;
        for (int part = 0; part < MOST_PARTS && *end; part++) {
            end = strchrnul(end + (part > 0), ',');
            kc_path name = kc_path_of("%.*s", (int)(end - list), list);
            int32_t gene = kc_network_reader_find_gene(browser->reader, name.text);
            if (gene >= 0)
                found = gene, next = end;
        }
        if (found >= 0)
            kc_json_append(&genes, kc_json_text(kc_names_get(&browser->info->genes, found)));
        list = next + (*next == ',');
    }
    return genes;
}

static kc_status take_set(void *context, const char *const *cells, kc_error *error)
{
    const loader *l = context;
    kc_browser_module *module = module_of_cell(l, cells[0]);
    if (!module)
        return KC_OK;
    l->browser->has_sets = true;
    if (!(kc_result_table_number(cells[5]) <= KC_MODULE_LEVEL))
        return KC_OK;
    return append(module->sets,
                  json_pack("{so so so so so so}", "set", kc_json_text(cells[1]), "description",
                            text_of(cells[2]), "set_genes", number_of(cells[3]), "fold",
                            number_of(cells[4]), "q", number_of(cells[5]), "genes",
                            split_genes(l->browser, cells[6])),
                  error);
}

static kc_status read_other_tables(loader *l, const char *path, kc_error *error)
{
    static const struct {
        const char *name;
        kc_result_table table;
    } others[] = {
        {"eigengenes.tsv", {{"module", "sample", "eigengene"}, 3, false, take_eigengene}},
        {"associations.tsv",
         {{"module", "annotation", "label", "r", "r_squared", "q_value"}, 6, false, take_trait}},
        {"enrichment.tsv",
         {{"module", "set", "description", "set_genes", "fold_enrichment", "q_value", "genes"},
          7,
          false,
          take_set}},
    };
    kc_path copy = kc_path_of("%s", path);
    /* Under another name, it may not belong with the tables beside it. */
    if (strcmp(basename(copy.text), "membership.tsv") != 0)
        return KC_OK;
    const char *folder = dirname(copy.text);
    for (size_t i = 0; i < KC_COUNT_OF(others); i++) {
        kc_path other = kc_path_of("%s/%s", folder, others[i].name);
        if (kc_path_if_present(&other))
            KC_CHECK(kc_result_table_read(&others[i].table, other.text, l, error));
    }
    return KC_OK;
}

kc_status kc_browser_load_modules(kc_browser *browser, const char *path, kc_error *error)
{
    static const kc_result_table membership = {
        {"gene", "module", "membership", "hub_rank"}, 2, true, take_member};
    kc_status status;
    loader l = {.browser = browser};
    KC_TRY(KC_ALLOCATE(browser->module_of, browser->info->genes.count, error));
    KC_TRY(kc_names_sort(&browser->info->samples, &l.samples_by_name, error));
    KC_TRY(kc_result_table_read(&membership, path, &l, error));
    if (!l.names_a_gene && browser->info->edges > 0)
        KC_TRY(
            kc_fail(error, "%s: it names no gene of this network; is it another network's?", path));
    KC_TRY(group_members(&l, error));
    KC_TRY(read_other_tables(&l, path, error));
cleanup:
    free(l.samples_by_name);
    return status;
}
