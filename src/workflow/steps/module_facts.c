#include "workflow/steps/module_facts.h"

#include "core/json.h"
#include "core/stats/elementary.h"

#include <math.h>

enum { SHOWN_MODULES = 12, SHOWN_TRAITS = 16, SHOWN_HUBS = 3 };

/* [name, genes shared, log10 q], or empty if no set is significant. */
static json_t *best_set(const kc_module_results *results, int32_t module)
{
    for (size_t i = 0; i < results->enrichment.count; i++) {
        const kc_set_test *test = &results->enrichment.items[i];
        if (test->module == module && test->log_q <= kc_stats_log(KC_MODULE_LEVEL))
            return json_pack("[sif]", kc_names_get(&results->sets.names, test->set), test->overlap,
                             test->log_q / KC_STATS_LN_10);
    }
    return json_array();
}

/* [genes, variance explained, [hub...], best set] */
static kc_status record_module(const kc_module_results *results, int32_t number, json_t *list,
                               kc_error *error)
{
    const kc_module *module = &results->modules.items[number];
    json_t *row =
        json_pack("[io[]o]", module->size, kc_json_real(module->eigengene.variance_explained),
                  best_set(results, number));
    KC_CHECK(kc_workflow_append(list, row, error));
    for (int32_t i = 0; i < KC_MIN(module->size, SHOWN_HUBS); i++) {
        const char *hub = kc_modules_gene(&results->modules, module->members[i].vertex);
        KC_CHECK(kc_workflow_append(json_array_get(row, 2), json_string(hub), error));
    }
    return KC_OK;
}

/* [title, [r, whether it is significant] for each module shown] */
static kc_status record_trait(const kc_associations *all, int32_t number, int32_t modules,
                              json_t *list, kc_error *error)
{
    kc_trait trait = all->traits[number];
    bool has_label = trait.label != KC_WHOLE_FEATURE;
    json_t *row = json_pack("[s++]", trait.feature->name, has_label ? " = " : "",
                            has_label ? kc_names_get(&trait.feature->labels, trait.label) : "");
    KC_CHECK(kc_workflow_append(list, row, error));
    for (int32_t m = 0; m < modules; m++) {
        const kc_association *found = kc_associations_at(all, m, number);
        KC_CHECK(kc_workflow_append(row,
                                    json_pack("[ob]", kc_json_real(found->r),
                                              found->log_q <= kc_stats_log(KC_MODULE_LEVEL)),
                                    error));
    }
    return KC_OK;
}

/* Those with the least p among the modules shown, in the table's order. */
static kc_status record_traits(const kc_associations *all, int32_t modules, json_t *list,
                               kc_error *error)
{
    kc_status status;
    double *least = NULL;
    KC_TRY(KC_ALLOCATE(least, all->trait_count + 1, error));
    for (int32_t t = 0; t < all->trait_count; t++) {
        least[t] = INFINITY;
        for (int32_t m = 0; m < modules; m++) {
            const kc_association *found = kc_associations_at(all, m, t);
            if (!isnan(found->r)) /* those with no p follow, by their r */
                least[t] =
                    fmin(least[t], isnan(found->log_p) ? 1 - found->r_squared : found->log_p);
        }
    }
    for (int32_t t = 0; t < all->trait_count; t++) {
        int32_t better = 0;
        for (int32_t other = 0; other < all->trait_count && better < SHOWN_TRAITS; other++)
            better += least[other] < least[t] || (least[other] == least[t] && other < t);
        if (better < SHOWN_TRAITS && least[t] < INFINITY)
            KC_TRY(record_trait(all, t, modules, list, error));
    }
cleanup:
    free(least);
    return status;
}

/* Each gene's module, membership and hub rank, for the tables of nodes. */
static kc_status record_nodes(const kc_modules *modules, json_t *facts, kc_error *error)
{
    enum { COLUMNS = 3 };
    json_t *columns[COLUMNS] = {json_array(), json_array(), json_array()};
    KC_CHECK(kc_workflow_set_fact(facts, "nodes",
                                  json_pack("[[sso][sso][sso]]", "Module", "int", columns[0],
                                            "Membership", "double", columns[1], "Hub_Rank", "int",
                                            columns[2]),
                                  error));
    for (int32_t i = 0; i < COLUMNS * modules->graph.vertices; i++)
        KC_CHECK(kc_workflow_append(columns[i % COLUMNS], json_null(), error));
    for (const kc_member *member = modules->members;
         member < modules->members + modules->member_count; member++) {
        json_t *cells[COLUMNS] = {
            json_integer(member->module + 1), kc_json_real(member->membership),
            json_integer(member - modules->items[member->module].members + 1)};
        int failed = 0;
        for (int c = 0; c < COLUMNS; c++)
            failed |= json_array_set_new(columns[c], (size_t)modules->graph.gene_of[member->vertex],
                                         cells[c]);
        if (failed)
            return kc_fail(error, "out of memory");
    }
    return KC_OK;
}

/* "members" has the gene numbers of each module shown. */
kc_status kc_module_facts_record(const kc_module_results *results, json_t *facts, kc_error *error)
{
    const kc_modules *modules = &results->modules;
    int32_t shown = KC_MIN(modules->count, SHOWN_MODULES);
    if (json_object_update_new(
            facts, json_pack("{sb si si si sf s[] s[] s[]}", "has_sets",
                             results->options->sets.file.path != NULL, "count", modules->count,
                             "placed", modules->placed, "linked", modules->linked, "modularity",
                             modules->leiden.modularity, "largest", "members", "traits")) != 0)
        return kc_fail(error, "out of memory");
    KC_CHECK(
        kc_workflow_set_fact(facts, "resolution", json_real(modules->leiden.resolution), error));
    KC_CHECK(record_nodes(modules, facts, error));
    for (int32_t m = 0; m < shown; m++) {
        json_t *genes = json_array();
        KC_CHECK(kc_workflow_append(json_object_get(facts, "members"), genes, error));
        KC_CHECK(record_module(results, m, json_object_get(facts, "largest"), error));
        for (int32_t i = 0; i < modules->items[m].size; i++) {
            int32_t gene = modules->graph.gene_of[modules->items[m].members[i].vertex];
            KC_CHECK(kc_workflow_append(genes, json_integer(gene), error));
        }
    }
    return record_traits(&results->associations, shown, json_object_get(facts, "traits"), error);
}
