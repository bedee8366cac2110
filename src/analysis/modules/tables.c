#include "analysis/modules/tables.h"

#include "analysis/modules/cell_eigengenes.h"
#include "analysis/modules/significance.h"
#include "core/stats/elementary.h"

#include <math.h>
#include <string.h>

/* Genes with commas between them. A zeroed one is empty. */
typedef struct {
    kc_bytes names, symbols;
} gene_list;

static void add_word(kc_table *out, kc_bytes *list, const char *name)
{
    if (kc_bytes_append(list, name, strlen(name) + 1, out->error) != KC_OK)
        out->status = KC_FAILED;
    else if (list->length > strlen(name) + 1)
        list->data[list->length - strlen(name) - 2] = ',';
}

/* NULL if no gene has a symbol. */
static const char *symbol_of(const kc_module_results *results, int32_t vertex)
{
    return kc_gene_info_cell(results->gene_info, KC_GENE_SYMBOL,
                             kc_modules_gene(&results->modules, vertex));
}

static void add_to_list(kc_table *out, gene_list *list, const kc_module_results *results,
                        int32_t vertex)
{
    const char *symbol = symbol_of(results, vertex);
    add_word(out, &list->names, kc_modules_gene(&results->modules, vertex));
    if (symbol)
        add_word(out, &list->symbols, symbol);
}

#define LIST_CELLS(list)                                                                           \
    KC_CELL_TEXT((const char *)(list).names.data), KC_CELL_TEXT((const char *)(list).symbols.data)

static void free_list(gene_list *list)
{
    kc_bytes_free(&list->names);
    kc_bytes_free(&list->symbols);
}

static kc_table_cell probability(double log_p)
{
    return KC_CELL_POWER(log_p / KC_STATS_LN_10);
}

static void print_modules(kc_table *out, const kc_module_results *results)
{
    for (int32_t m = 0; m < results->modules.count; m++) {
        gene_list hubs = {0};
        const kc_module *module = &results->modules.items[m];
        for (int32_t i = 0; i < KC_MIN(module->size, KC_HUBS); i++)
            add_to_list(out, &hubs, results, module->members[i].vertex);
        KC_TABLE_ROW(out, KC_CELL_COUNT(m + 1), KC_CELL_COUNT(module->size),
                     KC_CELL_COUNT(module->links),
                     KC_CELL_REAL(2 * (double)module->links / module->size / (module->size - 1)),
                     KC_CELL_REAL(module->mean_weight),
                     KC_CELL_REAL(module->eigengene.variance_explained), LIST_CELLS(hubs));
        free_list(&hubs);
    }
}

/* By gene, and each gene's modules by its falling strength in them. */
static int compare_places(const void *left, const void *right, void *members)
{
    const kc_member *a = (const kc_member *)members + *(const int64_t *)left;
    const kc_member *b = (const kc_member *)members + *(const int64_t *)right;
    if (a->vertex != b->vertex)
        return a->vertex - b->vertex;
    return a->strength != b->strength ? (a->strength < b->strength) - (a->strength > b->strength)
                                      : a->module - b->module;
}

static void print_member(kc_table *out, const kc_module_results *results, const kc_member *member)
{
    const kc_modules *modules = &results->modules;
    const char *gene = kc_modules_gene(modules, member->vertex);
    bool is_placed = member->module != KC_NO_GROUP;
    KC_TABLE_ROW(
        out, KC_CELL_TEXT(gene), KC_CELL_REAL(is_placed ? (double)member->module + 1 : NAN),
        KC_CELL_REAL(member->membership), KC_CELL_COUNT(modules->graph.degrees[member->vertex]),
        KC_CELL_REAL(is_placed ? (double)member->degree : NAN), KC_CELL_REAL(member->strength),
        KC_CELL_REAL(is_placed ? (double)(member - modules->items[member->module].members + 1)
                               : NAN),
        KC_GENE_INFO_CELLS(results->gene_info, gene));
}

static void print_membership(kc_table *out, const kc_module_results *results)
{
    const kc_modules *modules = &results->modules;
    int64_t *places, count = modules->member_count, next = 0;
    if ((out->status = KC_ALLOCATE(places, count + 1, out->error)) != KC_OK)
        return;
    for (int64_t i = 0; i < count; i++)
        places[i] = i;
    qsort_r(places, (size_t)count, sizeof *places, compare_places, modules->members);
    for (int32_t v = 0; v < modules->graph.vertices; v++) {
        int64_t first = next;
        for (; next < count && modules->members[places[next]].vertex == v; next++)
            print_member(out, results, &modules->members[places[next]]);
        if (next == first)
            print_member(out, results, &(kc_member){v, KC_NO_GROUP, 0, NAN, NAN});
    }
    free(places);
}

static void print_eigengenes(kc_table *out, const kc_module_results *results)
{
    const kc_modules *modules = &results->modules;
    for (int32_t m = 0; m < modules->count; m++)
        for (int32_t s = 0; s < modules->samples; s++) {
            KC_TABLE_ROW(
                out, KC_CELL_COUNT(m + 1),
                KC_CELL_TEXT(kc_names_get(&modules->input->info->samples, modules->by_name[s])),
                KC_CELL_REAL(modules->items[m].eigengene.values[s]));
        }
}

static void print_cell_eigengenes(kc_table *out, const kc_module_results *results)
{
    out->status = kc_cell_eigengenes_print(&results->modules, results->cells, out, out->error);
}

static void print_associations(kc_table *out, const kc_module_results *results)
{
    kc_associations_print(&results->associations, out);
}

static void print_significance(kc_table *out, const kc_module_results *results)
{
    out->status = kc_significance_print(results, out, out->error);
}

static void print_set_test(kc_table *out, const kc_module_results *results, const kc_set_test *test,
                           const int32_t *latest)
{
    const kc_gene_sets *sets = &results->sets;
    gene_list shared = {0};
    for (int64_t i = sets->starts[test->set]; i < sets->starts[test->set + 1]; i++)
        if (latest[sets->genes[i]] == test->module + 1)
            add_to_list(out, &shared, results, sets->genes[i]);
    KC_TABLE_ROW(
        out, KC_CELL_COUNT(test->module + 1), KC_CELL_TEXT(kc_names_get(&sets->names, test->set)),
        KC_CELL_TEXT(kc_names_get(&sets->descriptions, test->set)), KC_CELL_COUNT(test->overlap),
        KC_CELL_COUNT(test->module_genes), KC_CELL_COUNT(test->set_genes),
        KC_CELL_COUNT(results->enrichment.background), KC_CELL_REAL(test->fold),
        probability(test->log_p), probability(test->log_q), LIST_CELLS(shared));
    free_list(&shared);
}

static void print_enrichment(kc_table *out, const kc_module_results *results)
{
    const kc_set_test *tests = results->enrichment.items;
    int32_t *latest; /* by vertex: 1 + the last module that it was found in */
    if ((out->status = KC_ALLOCATE(latest, results->modules.graph.vertices, out->error)) != KC_OK)
        return;
    for (size_t i = 0; i < results->enrichment.count; i++) {
        const kc_module *module = &results->modules.items[tests[i].module];
        if (i == 0 || tests[i].module != tests[i - 1].module)
            for (int32_t j = 0; j < module->size; j++)
                latest[module->members[j].vertex] = tests[i].module + 1;
        print_set_test(out, results, &tests[i], latest);
    }
    free(latest);
}

static void print_links(kc_table *out, const kc_module_results *results)
{
    const kc_modules *modules = &results->modules;
    const kc_graph *graph = &modules->graph;
    for (int32_t v = 0; v < graph->vertices; v++)
        for (int64_t i = graph->starts[v]; i < graph->starts[v + 1]; i++) {
            if (graph->neighbours[i] < v)
                continue;
            int32_t module = modules->link_modules[i];
            KC_TABLE_ROW(out, KC_CELL_TEXT(kc_modules_gene(modules, v)),
                         KC_CELL_TEXT(kc_modules_gene(modules, graph->neighbours[i])),
                         KC_CELL_REAL(graph->weights[i]),
                         KC_CELL_REAL(module == KC_NO_GROUP ? NAN : (double)module + 1),
                         KC_CELL_TEXT(symbol_of(results, v)),
                         KC_CELL_TEXT(symbol_of(results, graph->neighbours[i])));
        }
}

static void print_all_memberships(kc_table *out, const kc_module_results *results)
{
    const kc_modules *modules = &results->modules;
    double *profile;
    if ((out->status = KC_ALLOCATE(profile, modules->samples, out->error)) != KC_OK)
        return;
    for (int32_t v = 0; v < modules->graph.vertices && modules->count > 0; v++) {
        kc_modules_profile(modules, v, profile);
        for (int32_t m = 0, both; m < modules->count; m++) {
            KC_TABLE_ROW(out, KC_CELL_TEXT(kc_modules_gene(modules, v)), KC_CELL_COUNT(m + 1),
                         KC_CELL_REAL(kc_eigengene_correlate(
                             profile, modules->items[m].eigengene.values, modules->samples, &both)),
                         KC_CELL_TEXT(symbol_of(results, v)));
        }
    }
    free(profile);
}

static bool has_traits(const kc_module_results *results)
{
    return results->associations.trait_count > 0;
}

static bool has_cells(const kc_module_results *results)
{
    return results->cells && results->modules.count > 0;
}

static bool has_sets(const kc_module_results *results)
{
    return results->options->sets.file.path != NULL;
}

static bool has_links(const kc_module_results *results)
{
    return results->options->modules.method == KC_METHOD_LINKS;
}

static bool has_all_memberships(const kc_module_results *results)
{
    return results->options->all_memberships;
}

const kc_module_table kc_module_tables[KC_MODULE_TABLES] = {
    {"modules.tsv", "module\tgenes\tlinks\tdensity\tmean_weight\tvariance_explained\thubs",
     "\thub_symbols\n", print_modules, NULL},
    {"membership.tsv", "gene\tmodule\tmembership\tdegree\tmodule_degree\tmodule_strength\thub_rank",
     NULL, print_membership, NULL},
    {"eigengenes.tsv", "module\tsample\teigengene", "\n", print_eigengenes, NULL},
    {"cell_eigengenes.tsv", KC_CELL_EIGENGENE_HEADINGS, "", print_cell_eigengenes, has_cells},
    {"associations.tsv", "module\t" KC_ASSOCIATION_HEADINGS, "\n", print_associations, has_traits},
    {"significance.tsv", KC_SIGNIFICANCE_HEADINGS, "\tsymbol\n", print_significance, has_traits},
    {"enrichment.tsv",
     "module\tset\tdescription\toverlap\tmodule_genes\tset_genes\tbackground_genes\t"
     "fold_enrichment\tp_value\tq_value\tgenes",
     "\tsymbols\n", print_enrichment, has_sets},
    {"links.tsv", "source\ttarget\tweight\tmodule", "\tsymbol_1\tsymbol_2\n", print_links,
     has_links},
    {"all-memberships.tsv", "gene\tmodule\tmembership", "\tsymbol\n", print_all_memberships,
     has_all_memberships},
};

kc_status kc_module_table_print(const kc_module_table *table, const kc_module_results *results,
                                FILE *stream, kc_error *error)
{
    kc_table out = {stream, !results->options->guard_formulas, .error = error};
    kc_table_put(&out, table->heading);
    if (!table->symbol_heading)
        kc_table_put(&out, kc_gene_info_headings(results->gene_info));
    else if (*table->symbol_heading) /* or else the table ends the line itself */
        kc_table_put(&out, kc_gene_info_has(results->gene_info, KC_GENE_SYMBOL)
                               ? table->symbol_heading
                               : "\n");
    table->print(&out, results);
    return out.status;
}
