/* A step as a command of its own. */
#include "workflow/steps.h"

#include "engine/paths.h"

#include <string.h>
#include <unistd.h>

static kc_status check_stdin_is_read_once(const kc_workflow *workflow,
                                          const kc_option_group *groups, kc_error *error)
{
    const char *reader = NULL;
    KC_FOR_OPTIONS (group, option, groups) {
        const char *const *path = kc_options_field(workflow->settings, group, option);
        if (option->kind != KC_OPTION_INPUT || !*path || strcmp(*path, "-") != 0)
            continue;
        if (reader)
            return kc_fail_usage(error, "--%s and --%s cannot both be standard input", reader,
                                 option->name);
        reader = option->name;
    }
    return KC_OK;
}

static kc_status open_files(kc_step_call *call, const kc_option_group *groups, kc_error *error)
{
    kc_status status = KC_OK;
    const kc_workflow *workflow = call->workflow;
    const kc_step_file *files = call->step->files;
    kc_output network = {0}; /* only to compare */
    if (call->network) {
        KC_TRY(kc_steps_protect_inputs(workflow, groups, call->network, error));
        KC_TRY(kc_paths_check_output(call->network, workflow->settings->input, error));
        KC_TRY(kc_output_open(&network, call->network, error));
    }
    for (int i = 0; i < KC_STEP_MOST_FILES; i++) {
        const char *path =
            files[i].option
                ? *(const char **)kc_options_value(groups, workflow->settings, files[i].option)
                : NULL;
        if (!path)
            continue;
        KC_TRY(kc_steps_protect_inputs(workflow, groups, path, error));
        KC_TRY(kc_output_open(&call->files[i], path, error));
        for (int k = -1; k < i; k++) {
            const kc_output *other = k < 0 ? &network : &call->files[k];
            if (other->stream && kc_outputs_are_one(other, &call->files[i]))
                KC_TRY(kc_fail_usage(error, "--%s and --%s are the same file; name two files",
                                     k < 0 ? "output" : files[k].option, files[i].option));
        }
    }
cleanup:
    kc_output_discard(&network);
    return status;
}

static kc_status open_folder(kc_workflow *workflow, kc_error *error)
{
    const kc_workflow_settings *settings = workflow->settings;
    char *path = workflow->network_path.text;
    snprintf(path, PATH_MAX, "%s/network.h5", settings->input);
    if (access(path, F_OK) != 0)
        return kc_fail(
            error, "%s: this is no folder with a network.h5; give the --output of kincc network",
            settings->input);
    return kc_pass_open(&workflow->network, path, settings->resources.threads, error);
}

static kc_status read_inputs(kc_workflow *workflow, unsigned traits, kc_error *error)
{
    const kc_workflow_settings *settings = workflow->settings;
    if (traits & KC_READS_FOLDER)
        return open_folder(workflow, error);
    if (traits & KC_READS_MATRIX) {
        if (workflow->engine)
            kc_engine_start_devices(workflow->engine);
        /* Without annotations the engine reads it, and can then tell what memory it would take. */
        return traits & KC_READS_ANNOTATIONS ? kc_workflow_read(workflow, error) : KC_OK;
    }
    KC_CHECK(kc_pass_open(&workflow->network, settings->input, settings->resources.threads, error));
    if (!settings->join.path)
        return KC_OK;
    const kc_names *samples = &workflow->network.info->samples;
    KC_CHECK(kc_annotations_join(&workflow->dataset.annotations, samples, &settings->join, error));
    return traits & KC_READS_FEATURES ? kc_workflow_choose_features(workflow, samples, error)
                                      : KC_OK;
}

kc_status kc_step_run_alone(kc_step_call *call, const kc_option_group *groups, kc_error *error)
{
    kc_workflow *workflow = call->workflow;
    call->network = workflow->settings->output;
    call->facts = workflow->facts;
    KC_CHECK(check_stdin_is_read_once(workflow, groups, error));
    KC_CHECK(open_files(call, groups, error));
    KC_CHECK(read_inputs(workflow, call->step->traits, error));
    if (call->step->traits & KC_READS_GENE_INFO)
        KC_CHECK(kc_workflow_read_gene_info(workflow, error));
    if (call->step->check)
        KC_CHECK(call->step->check(call, error));
    return kc_step_run(call, error);
}
