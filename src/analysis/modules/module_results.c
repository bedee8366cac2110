#include "analysis/modules/module_results.h"

#include "analysis/modules/tables.h"
#include "core/log.h"
#include "core/output.h"

#include <errno.h>
#include <string.h>

kc_status kc_module_results_prepare(kc_module_results *results,
                                    const kc_module_results_options *options, const kc_names *genes,
                                    const kc_gene_info *info, kc_error *error)
{
    *results = (kc_module_results){.options = options, .gene_info = info};
    if (options->modules.method != KC_METHOD_LINKS)
        KC_CHECK(kc_leiden_load(error));
    if (!options->sets.file.path)
        return KC_OK;
    return kc_gene_sets_read(&results->sets, &options->sets.file, genes, info, error);
}

static kc_status test_eigengenes(kc_module_results *results, kc_error *error)
{
    const kc_modules *modules = &results->modules;
    kc_profiles eigengenes = {modules->count, modules->samples, NULL};
    KC_CHECK(
        KC_ALLOCATE(eigengenes.values, (size_t)modules->count * (size_t)modules->samples, error));
    for (int32_t m = 0; m < modules->count; m++)
        memcpy(kc_profiles_row(&eigengenes, m), modules->items[m].eigengene.values,
               (size_t)modules->samples * sizeof(double));
    kc_status status =
        kc_associations_test(&results->associations, &eigengenes, results->features, error);
    free(eigengenes.values);
    return status;
}

kc_status kc_module_results_run(kc_module_results *results, kc_pass_input *input,
                                const kc_features *features, kc_error *error)
{
    const kc_module_results_options *options = results->options;
    KC_CHECK(kc_modules_find(&results->modules, input, &options->modules, error));
    results->features = features;
    KC_CHECK(test_eigengenes(results, error));
    if (features->count > 0)
        KC_CHECK(kc_pass_load_matrix(input, error));
    if (!options->sets.file.path)
        return KC_OK;
    return kc_set_tests_run(&results->enrichment, &results->modules, &results->sets, &options->sets,
                            error);
}

static char *path_of(const char *folder, int table, kc_error *error)
{
    return kc_memory_printf(error, "%s/%s", folder, kc_module_tables[table].name);
}

kc_status kc_module_results_check_not_input(const char *folder, const char *input, kc_error *error)
{
    kc_status status = KC_OK;
    for (int table = 0; input && table < KC_MODULE_TABLES && status == KC_OK; table++) {
        char *path = path_of(folder, table, error);
        status = path ? kc_output_check_not_input(path, input, error) : KC_FAILED;
        free(path);
    }
    return status;
}

static kc_status write_table(const kc_module_results *results, int table, const char *path,
                             kc_output *output, kc_error *error)
{
    KC_CHECK(kc_output_open(output, path, error));
    KC_CHECK(kc_module_table_print(&kc_module_tables[table], results, output->stream, error));
    return kc_output_flush(output, error);
}

/* Only a file with our heading is ours to remove. */
static kc_status remove_outdated(const char *path, const char *heading, kc_error *error)
{
    char start[256];
    FILE *file = fopen(path, "r");
    if (!file)
        return KC_OK;
    bool is_ours =
        fgets(start, sizeof start, file) && strncmp(start, heading, strlen(heading)) == 0 &&
        (start[strlen(heading)] == '\n' || strncmp(start + strlen(heading), "\tsymbol", 7) == 0 ||
         strncmp(start + strlen(heading), "\tmodule_1", 9) == 0);
    fclose(file);
    if (!is_ours)
        return KC_OK;
    kc_log_info("removing %s, which describes an earlier run's modules", path);
    return remove(path) == 0 ? KC_OK : kc_output_fail(path, errno, error);
}

kc_status kc_module_results_write(const kc_module_results *results, const char *folder,
                                  kc_error *error)
{
    kc_status status = KC_OK;
    kc_output outputs[KC_MODULE_TABLES] = {0};
    char *paths[KC_MODULE_TABLES] = {0};
    for (int table = 0; table < KC_MODULE_TABLES; table++) {
        paths[table] = path_of(folder, table, error);
        KC_TRY(paths[table] ? KC_OK : KC_FAILED);
        if (!kc_module_tables[table].is_wanted || kc_module_tables[table].is_wanted(results))
            KC_TRY(write_table(results, table, paths[table], &outputs[table], error));
    }
    for (int table = 0; table < KC_MODULE_TABLES; table++)
        KC_TRY(outputs[table].stream
                   ? kc_output_commit(&outputs[table], error)
                   : remove_outdated(paths[table], kc_module_tables[table].heading, error));
cleanup:
    for (int table = 0; table < KC_MODULE_TABLES; table++) {
        kc_output_discard(&outputs[table]);
        free(paths[table]);
    }
    return status;
}

void kc_module_results_free(kc_module_results *results)
{
    kc_modules_free(&results->modules);
    kc_associations_free(&results->associations);
    kc_gene_sets_free(&results->sets);
    kc_set_tests_free(&results->enrichment);
}
