#include "analysis/modules/tables.h"

#include "core/stats/elementary.h"
#include "io/text/escape.h"
#include "io/text/print_number.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* After a failure it keeps that status. */
struct kc_gene_table_printer {
    FILE *stream;
    bool guard_formulas, within_row;
    kc_bytes cell, list;
    kc_status status;
    kc_error *error;
};

static void put(kc_gene_table_printer *out, const void *text, size_t length)
{
    if (out->within_row)
        putc('\t', out->stream);
    if (length > 0)
        fwrite(text, 1, length, out->stream);
    out->within_row = true;
}

static void end_row(kc_gene_table_printer *out)
{
    putc('\n', out->stream);
    out->within_row = false;
}

static void put_text(kc_gene_table_printer *out, const char *text)
{
    out->cell.length = 0;
    if (kc_escape_append(&out->cell, text, KC_ESCAPE_TSV, out->guard_formulas, out->error) != KC_OK)
        out->status = KC_FAILED;
    put(out, out->cell.data, out->cell.length);
}

static void put_count(kc_gene_table_printer *out, int64_t count)
{
    char text[KC_NUMBERS_ROOM];
    put(out, text, (size_t)snprintf(text, sizeof text, "%" PRId64, count));
}

static void put_real(kc_gene_table_printer *out, double value)
{
    char text[KC_NUMBERS_ROOM];
    put(out, text, (size_t)(kc_numbers_real(text, value) - text));
}

static void put_probability(kc_gene_table_printer *out, double log_p)
{
    char text[KC_NUMBERS_ROOM];
    put(out, text, (size_t)(kc_numbers_power(text, log_p / KC_STATS_LN_10) - text));
}

/* Each name is followed by a comma, of which put_list drops the last. */
static void add_to_list(kc_gene_table_printer *out, const char *name)
{
    if (kc_bytes_append(&out->list, name, strlen(name), out->error) != KC_OK ||
        kc_bytes_append(&out->list, ",", 1, out->error) != KC_OK)
        out->status = KC_FAILED;
}

static void put_list(kc_gene_table_printer *out)
{
    if (out->list.length > 0)
        out->list.data[out->list.length - 1] = '\0';
    put_text(out, out->list.length ? (const char *)out->list.data : "");
    out->list.length = 0;
}

static void print_modules(kc_gene_table_printer *out, const kc_module_results *results)
{
    for (int32_t m = 0; m < results->modules.count; m++) {
        const kc_module *module = &results->modules.items[m];
        put_count(out, m + 1);
        put_count(out, module->size);
        put_count(out, module->links);
        put_real(out, 2 * (double)module->links / module->size / (module->size - 1));
        put_real(out, module->mean_weight);
        put_real(out, module->eigengene.variance_explained);
        for (int32_t i = 0; i < KC_MIN(module->size, KC_HUBS); i++)
            add_to_list(out, kc_modules_gene(&results->modules, module->members[i].vertex));
        put_list(out);
        end_row(out);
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

static void print_member(kc_gene_table_printer *out, const kc_modules *modules,
                         const kc_member *member)
{
    bool is_placed = member->module != KC_NO_GROUP;
    put_text(out, kc_modules_gene(modules, member->vertex));
    put_real(out, is_placed ? (double)member->module + 1 : NAN);
    put_real(out, member->membership);
    put_count(out, modules->graph.degrees[member->vertex]);
    put_real(out, is_placed ? (double)member->degree : NAN);
    put_real(out, member->strength);
    put_real(out, is_placed ? (double)(member - modules->items[member->module].members + 1) : NAN);
    end_row(out);
}

static void print_membership(kc_gene_table_printer *out, const kc_module_results *results)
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
            print_member(out, modules, &modules->members[places[next]]);
        if (next == first)
            print_member(out, modules, &(kc_member){v, KC_NO_GROUP, 0, NAN, NAN});
    }
    free(places);
}

static void print_eigengenes(kc_gene_table_printer *out, const kc_module_results *results)
{
    const kc_modules *modules = &results->modules;
    for (int32_t m = 0; m < modules->count; m++)
        for (int32_t s = 0; s < modules->samples; s++) {
            put_count(out, m + 1);
            put_text(out, kc_names_get(&modules->input->info->samples, modules->by_name[s]));
            put_real(out, modules->items[m].eigengene.values[s]);
            end_row(out);
        }
}

static void print_associations(kc_gene_table_printer *out, const kc_module_results *results)
{
    for (int32_t m = 0; m < results->modules.count; m++)
        for (int32_t t = 0; t < results->associations.trait_count; t++) {
            const kc_association *found = kc_associations_at(&results->associations, m, t);
            kc_trait trait = results->associations.traits[t];
            bool has_label = trait.label != KC_WHOLE_FEATURE;
            put_count(out, m + 1);
            put_text(out, trait.feature->name);
            put_text(out, has_label ? kc_names_get(&trait.feature->labels, trait.label) : "");
            put_text(out, has_label ? "t" : trait.feature->codes ? "anova" : "pearson");
            put_count(out, found->samples);
            put_real(out, found->r);
            put_real(out, found->r_squared);
            put_probability(out, found->log_p);
            put_probability(out, found->log_q);
            end_row(out);
        }
}

static void print_set_test(kc_gene_table_printer *out, const kc_module_results *results,
                           const kc_set_test *test, const int32_t *latest)
{
    const kc_gene_sets *sets = &results->sets;
    put_count(out, test->module + 1);
    put_text(out, kc_names_get(&sets->names, test->set));
    put_text(out, kc_names_get(&sets->descriptions, test->set));
    put_count(out, test->overlap);
    put_count(out, test->module_genes);
    put_count(out, test->set_genes);
    put_count(out, results->enrichment.background);
    put_real(out, test->fold);
    put_probability(out, test->log_p);
    put_probability(out, test->log_q);
    for (int64_t i = sets->starts[test->set]; i < sets->starts[test->set + 1]; i++)
        if (latest[sets->genes[i]] == test->module + 1)
            add_to_list(out, kc_modules_gene(&results->modules, sets->genes[i]));
    put_list(out);
    end_row(out);
}

static void print_enrichment(kc_gene_table_printer *out, const kc_module_results *results)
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

static void print_links(kc_gene_table_printer *out, const kc_module_results *results)
{
    const kc_modules *modules = &results->modules;
    const kc_graph *graph = &modules->graph;
    for (int32_t v = 0; v < graph->vertices; v++)
        for (int64_t i = graph->starts[v]; i < graph->starts[v + 1]; i++) {
            if (graph->neighbours[i] < v)
                continue;
            int32_t module = modules->link_modules[i];
            put_text(out, kc_modules_gene(modules, v));
            put_text(out, kc_modules_gene(modules, graph->neighbours[i]));
            put_real(out, graph->weights[i]);
            put_real(out, module == KC_NO_GROUP ? NAN : (double)module + 1);
            end_row(out);
        }
}

static void print_all_memberships(kc_gene_table_printer *out, const kc_module_results *results)
{
    const kc_modules *modules = &results->modules;
    double *profile;
    if ((out->status = KC_ALLOCATE(profile, modules->samples, out->error)) != KC_OK)
        return;
    for (int32_t v = 0; v < modules->graph.vertices && modules->count > 0; v++) {
        kc_modules_profile(modules, v, profile);
        for (int32_t m = 0, both; m < modules->count; m++) {
            put_text(out, kc_modules_gene(modules, v));
            put_count(out, m + 1);
            put_real(out, kc_eigengene_correlate(profile, modules->items[m].eigengene.values,
                                                 modules->samples, &both));
            end_row(out);
        }
    }
    free(profile);
}

static bool has_traits(const kc_module_results *results)
{
    return results->associations.trait_count > 0;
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
    {"modules.tsv", "module\tgenes\tlinks\tdensity\tmean_weight\tvariance_explained\thubs\n",
     print_modules, NULL},
    {"membership.tsv",
     "gene\tmodule\tmembership\tdegree\tmodule_degree\tmodule_strength\thub_rank\n",
     print_membership, NULL},
    {"eigengenes.tsv", "module\tsample\teigengene\n", print_eigengenes, NULL},
    {"associations.tsv",
     "module\tannotation\tlabel\ttest\tsamples\tr\tr_squared\tp_value\tq_value\n",
     print_associations, has_traits},
    {"enrichment.tsv",
     "module\tset\tdescription\toverlap\tmodule_genes\tset_genes\tbackground_genes\t"
     "fold_enrichment\tp_value\tq_value\tgenes\n",
     print_enrichment, has_sets},
    {"links.tsv", "source\ttarget\tweight\tmodule\n", print_links, has_links},
    {"all-memberships.tsv", "gene\tmodule\tmembership\n", print_all_memberships,
     has_all_memberships},
};

kc_status kc_module_table_print(const kc_module_table *table, const kc_module_results *results,
                                FILE *stream, kc_error *error)
{
    kc_gene_table_printer out = {stream, results->options->guard_formulas, .error = error};
    fputs(table->heading, stream);
    table->print(&out, results);
    kc_bytes_free(&out.cell);
    kc_bytes_free(&out.list);
    return out.status;
}
