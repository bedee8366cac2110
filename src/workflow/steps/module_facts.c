#include "workflow/steps/module_facts.h"

#include "core/json.h"
#include "core/stats/elementary.h"

#include <string.h>

enum { SHOWN_SETS = 2 };

/* For each module, a list of [name, genes shared, log q, description] of its best significant sets.
 */
static kc_status record_sets(const kc_module_results *results, json_t *lists, kc_error *error)
{
    const kc_set_tests *tests = &results->enrichment;
    for (int32_t m = 0; m < results->modules.count; m++)
        KC_CHECK(kc_workflow_append(lists, json_array(), error));
    for (size_t i = 0; i < tests->count; i++) {
        const kc_set_test *test = &tests->items[i];
        json_t *list = json_array_get(lists, (size_t)test->module);
        const char *name = kc_names_get(&results->sets.names, test->set);
        const char *about = kc_names_get(&results->sets.descriptions, test->set);
        /* A GMT file's description is often a link, or a stand-in such as "na". */
        bool is_telling = strlen(about) > 4 && !strstr(about, "://") && strcmp(about, name) != 0;
        if (test->log_q <= kc_stats_log(KC_MODULE_LEVEL) && json_array_size(list) < SHOWN_SETS)
            KC_CHECK(kc_workflow_append(
                list,
                json_pack("[sifs]", name, test->overlap, test->log_q, is_telling ? about : ""),
                error));
    }
    return KC_OK;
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

kc_status kc_module_facts_record(const kc_module_results *results, json_t *facts, kc_error *error)
{
    const kc_modules *modules = &results->modules;
    if (json_object_update_new(facts,
                               json_pack("{sb si si sf s[]}", "has_sets",
                                         results->options->sets.file.path != NULL, "count",
                                         modules->count, "placed", modules->placed, "resolution",
                                         modules->leiden.resolution, "sets")) != 0)
        return kc_fail(error, "out of memory");
    KC_CHECK(record_nodes(modules, facts, error));
    return record_sets(results, json_object_get(facts, "sets"), error);
}
