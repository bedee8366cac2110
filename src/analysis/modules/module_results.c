#include "analysis/modules/module_results.h"

#include "analysis/modules/tables.h"
#include "core/log.h"
#include "core/output.h"

#include <errno.h>
#include <string.h>

kc_status kc_module_results_prepare(kc_module_results *results,
                                    const kc_module_results_options *options, const kc_names *genes,
                                    kc_error *error)
{
    *results = (kc_module_results){.options = options};
    if (options->modules.method == KC_METHOD_LEIDEN)
        KC_CHECK(kc_leiden_load(error));
    if (!options->sets.file.path)
        return KC_OK;
    return kc_gene_sets_read(&results->sets, &options->sets.file, genes, error);
}

kc_status kc_module_results_run(kc_module_results *results, kc_pass_input *input,
                                const kc_features *features, kc_error *error)
{
    const kc_module_results_options *options = results->options;
    KC_CHECK(kc_modules_find(&results->modules, input, &options->modules, error));
    KC_CHECK(kc_associations_test(&results->associations, &results->modules, features, error));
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
    bool is_ours = fgets(start, sizeof start, file) && strcmp(start, heading) == 0;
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
