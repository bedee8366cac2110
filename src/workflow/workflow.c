#include "workflow/workflow.h"

#include "core/log.h"
#include "core/machine.h"

#include <stdarg.h>
#include <string.h>

kc_workflow_path kc_workflow_path_of(const kc_workflow *workflow, const char *name)
{
    kc_workflow_path path;
    const char *folder = workflow->settings->output;
    snprintf(path.text, sizeof path.text, "%s%s%s", folder,
             folder[strlen(folder) - 1] == '/' ? "" : "/", name);
    return path;
}

kc_status kc_workflow_read(kc_workflow *workflow, kc_error *error)
{
    kc_workflow_settings *settings = workflow->settings;
    settings->read.threads = settings->resources.threads;
    settings->read.max_memory = kc_machine_memory_limit(settings->resources.max_memory).bytes;
    return kc_dataset_read(&workflow->dataset, settings->input, &settings->read, &settings->join,
                           error);
}

const char *kc_workflow_file_name(const char *path)
{
    const char *name = path + strlen(path);
    while (name > path && name[-1] == '/')
        name--;
    while (name > path && name[-1] != '/')
        name--;
    return strcmp(path, "-") == 0 ? "standard input" : name;
}

kc_status kc_workflow_read_gene_info(kc_workflow *workflow, kc_error *error)
{
    const kc_workflow_settings *settings = workflow->settings;
    kc_dataset *dataset = &workflow->dataset;
    const kc_names *genes =
        dataset->matrix.genes.count ? &dataset->matrix.genes : &workflow->network.info->genes;
    return settings->gene_info
               ? kc_gene_info_read(&dataset->gene_info, settings->gene_info, genes, error)
               : kc_gene_info_read_beside(&dataset->gene_info,
                                          workflow->network.path ? workflow->network.path
                                                                 : settings->input,
                                          genes, error);
}

static kc_status open_network(kc_workflow *workflow, kc_pass_input *network, kc_workflow_path *kept,
                              const char *path, kc_error *error)
{
    kc_pass_close(network);
    snprintf(kept->text, sizeof kept->text, "%s", path);
    KC_CHECK(kc_pass_open(network, kept->text, workflow->settings->resources.threads, error));
    kc_pass_lend_matrix(network, &workflow->dataset.matrix);
    return KC_OK;
}

kc_status kc_workflow_take_network(kc_workflow *workflow, const char *path, kc_error *error)
{
    return open_network(workflow, &workflow->network, &workflow->network_path, path, error);
}

kc_status kc_workflow_set_aside(kc_workflow *workflow, kc_error *error)
{
    return open_network(workflow, &workflow->whole, &workflow->whole_path, workflow->network.path,
                        error);
}

json_t *kc_workflow_node_columns(const kc_workflow *workflow)
{
    const char *step;
    json_t *facts, *columns = json_array();
    json_object_foreach (workflow->facts, step, facts)
        if (json_object_get(facts, "nodes") &&
            json_array_extend(columns, json_object_get(facts, "nodes")) != 0) {
            json_decref(columns);
            return NULL;
        }
    return columns;
}

kc_status kc_workflow_choose_features(kc_workflow *workflow, const kc_names *samples,
                                      kc_error *error)
{
    const kc_features *features = &workflow->features;
    KC_CHECK(kc_features_choose(&workflow->features, &workflow->dataset.annotations, samples,
                                &workflow->settings->features, error));
    if (features->count && features->donors.are_unknown)
        return kc_workflow_explain(workflow, error, KC_DONORS_UNKNOWN);
    if (!features->count || !features->donor)
        return KC_OK;
    return kc_workflow_describe(
        workflow, error, "Tests against annotations counted each of the %d donors (%s) once.",
        features->donors.count, features->donor);
}

void kc_workflow_free(kc_workflow *workflow)
{
    kc_pass_close(&workflow->whole);
    kc_pass_close(&workflow->network);
    kc_features_free(&workflow->features);
    kc_dataset_free(&workflow->dataset);
    json_decref(workflow->facts);
    json_decref(workflow->stages);
    json_decref(workflow->files);
    kc_names_free(&workflow->choices);
    kc_names_free(&workflow->methods);
}

static kc_status add_sentence(kc_names *list, const char *format, va_list arguments,
                              kc_error *error)
{
    char *text;
    if (vasprintf(&text, format, arguments) < 0)
        return kc_fail(error, "out of memory");
    kc_status status = kc_names_add(list, text, strlen(text), error);
    free(text);
    return status;
}

kc_status kc_workflow_explain(kc_workflow *workflow, kc_error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    kc_status status = add_sentence(&workflow->choices, format, arguments, error);
    va_end(arguments);
    if (status == KC_OK)
        kc_log_info("%s", kc_names_get(&workflow->choices, workflow->choices.count - 1));
    return status;
}

kc_status kc_workflow_describe(kc_workflow *workflow, kc_error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    kc_status status = add_sentence(&workflow->methods, format, arguments, error);
    va_end(arguments);
    return status;
}

kc_status kc_workflow_name_stage(kc_workflow *workflow, kc_error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    json_t *title = json_vsprintf(format, arguments);
    va_end(arguments);
    return kc_workflow_append(workflow->stages,
                              json_pack("[oI]", title, (json_int_t)workflow->network.info->edges),
                              error);
}

kc_status kc_workflow_set_fact(json_t *facts, const char *name, json_t *value, kc_error *error)
{
    return json_object_set_new(facts, name, value) ? kc_fail(error, "cannot record %s", name)
                                                   : KC_OK;
}

kc_status kc_workflow_append(json_t *list, json_t *value, kc_error *error)
{
    return json_array_append_new(list, value) ? kc_fail(error, "cannot record a result") : KC_OK;
}
