#include "workflow/workflow.h"

#include "core/log.h"

#include <stdarg.h>
#include <string.h>
#include <xxhash.h>

kc_workflow_path kc_workflow_path_of(const kc_workflow *workflow, const char *name)
{
    kc_workflow_path path;
    const char *folder = workflow->settings.folder;
    snprintf(path.text, sizeof path.text, "%s%s%s", folder,
             folder[strlen(folder) - 1] == '/' ? "" : "/", name);
    return path;
}

kc_status kc_workflow_open_output(const kc_workflow *workflow, const char *name, kc_output *output,
                                  kc_error *error)
{
    return kc_output_open(output, kc_workflow_path_of(workflow, name).text, error);
}

static uint64_t add_names(uint64_t digest, const kc_names *names)
{
    return XXH3_64bits_withSeed(names->text.data, names->text.length, digest);
}

uint64_t kc_workflow_digest_annotations(const kc_workflow *workflow)
{
    const kc_annotations *annotations = &workflow->dataset.annotations;
    const kc_names *samples = &workflow->dataset.matrix.samples;
    uint64_t digest = add_names(add_names(0, samples), &annotations->names);
    for (int32_t i = 0; i < annotations->names.count; i++)
        digest = XXH3_64bits_withSeed(annotations->columns[i].codes,
                                      (size_t)samples->count * sizeof(int32_t),
                                      add_names(digest, &annotations->columns[i].levels));
    return digest;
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

kc_status kc_workflow_set_fact(json_t *facts, const char *name, json_t *value, kc_error *error)
{
    return json_object_set_new(facts, name, value) ? kc_fail(error, "cannot record %s", name)
                                                   : KC_OK;
}

kc_status kc_workflow_append(json_t *list, json_t *value, kc_error *error)
{
    return json_array_append_new(list, value) ? kc_fail(error, "cannot record a result") : KC_OK;
}
