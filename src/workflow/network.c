/* kincc network: every step in turn, from the matrix to the report. */
#include "core/allowance.h"
#include "core/clock.h"
#include "core/lock.h"
#include "core/log.h"
#include "core/stop.h"
#include "core/wording.h"
#include "workflow/record.h"
#include "workflow/steps/similarity_options.h"
#include "workflow/trial.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LONGEST_NAME = 200 };

static kc_status make_folders(const kc_workflow *workflow, kc_lock **lock, kc_error *error)
{
    const char *folder = workflow->settings->output;
    if (strcmp(folder, "-") == 0 || strlen(folder) > PATH_MAX - LONGEST_NAME)
        return kc_fail_usage(error, "--output must name a folder");
    kc_workflow_path path = kc_workflow_path_of(workflow, "steps/");
    for (char *slash = strchr(path.text + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        struct stat facts;
        *slash = '\0';
        if (stat(path.text, &facts) == 0 && !S_ISDIR(facts.st_mode))
            return kc_fail_usage(error, "%.1500s is a file, and --output must name a folder",
                                 path.text);
        if (access(path.text, F_OK) != 0 && mkdir(path.text, 0777) != 0 && errno != EEXIST)
            return kc_output_fail(path.text, errno, error);
        *slash = '/';
    }
    path = kc_workflow_path_of(workflow, "steps/lock");
    int refusal = kc_lock_take(lock, path.text, true);
    if (refusal == EWOULDBLOCK)
        return kc_fail(
            error,
            "%s: another kincc network is writing there; wait for it, or choose another folder",
            folder);
    return refusal ? kc_output_fail(path.text, refusal, error) : KC_OK;
}

/* Refuses, before the scoring, what would otherwise fail after it. */
static kc_status check_step(kc_step_call *call, const kc_option_group *groups, kc_error *error)
{
    const kc_step *step = call->step;
    if (step->check && !call->is_left_out)
        KC_CHECK(step->check(call, error));
    for (int i = 0; i < KC_STEP_MOST_FILES && step->files[i].name && !call->is_left_out &&
                    !call->workflow->is_dry_run;
         i++)
        KC_CHECK(kc_steps_protect_inputs(
            call->workflow, groups, kc_workflow_path_of(call->workflow, step->files[i].name).text,
            error));
    return KC_OK;
}

kc_status kc_steps_take(kc_step_call *call, const kc_option_group *groups, kc_error *error)
{
    KC_CHECK(kc_stop_check(error));
    if (call->step->choose && !call->is_left_out)
        KC_CHECK(call->step->choose(call, error));
    if (call->is_left_out)
        return KC_OK;
    KC_CHECK(kc_record_do_step(call, groups, error));
    return call->step->describe ? call->step->describe(call, error) : KC_OK;
}

static kc_status leave_out_for_a_network(kc_step_call *call, kc_error *error)
{
    call->is_left_out = true;
    for (const kc_option_group *group = call->step->groups; group->options; group++)
        if (!(group->use & (KC_ONLY_ALONE | KC_NO_EFFECT)))
            KC_CHECK(kc_options_refuse_unless(false, group->options,
                                              "a matrix as --input, and this is a network",
                                              call->workflow->arguments, error));
    return KC_OK;
}

/* In place of the steps that start from the matrix. */
static kc_status start_from_network(kc_step_call *calls, kc_error *error)
{
    kc_workflow *workflow = calls->workflow;
    const kc_workflow_settings *settings = workflow->settings;
    kc_dataset *dataset = &workflow->dataset;
    if (workflow->is_dry_run)
        return kc_fail_usage(error, "--dry-run needs a matrix as --input, and this is a network");
    for (int i = 0; i < KC_NETWORK_STEP_COUNT; i++)
        if (calls[i].step->traits & KC_STARTS_FROM_MATRIX)
            KC_CHECK(leave_out_for_a_network(&calls[i], error));
    KC_CHECK(kc_workflow_take_network(workflow, settings->input, error));
    KC_CHECK(kc_network_reader_matrix(workflow->network.reader, workflow->network.threads,
                                      &dataset->matrix, error));
    kc_pass_lend_matrix(&workflow->network, &dataset->matrix);
    const kc_network_info *info = workflow->network.info;
    workflow->params = kc_params_of_whole(&info->params);
    workflow->selection = info->selection;
    if (settings->join.path)
        KC_CHECK(
            kc_annotations_join(&dataset->annotations, &info->samples, &settings->join, error));
    KC_CHECK(kc_workflow_choose_features(workflow, &info->samples, error));
    KC_CHECK(kc_workflow_name_stage(workflow, error, "The network that was given"));
    KC_CHECK(kc_workflow_describe(
        workflow, error,
        "The analysis began from a network of %s among %s, by %s r over %s (digest %s).",
        kc_wording_count(info->edges, "edge").text,
        kc_wording_count(info->genes.count, "gene").text, kc_wording_method(&info->params),
        kc_wording_count(info->samples.count, "sample").text, info->digest));
    return kc_similarity_describe_selection(workflow, error);
}

static kc_status print_plan(kc_step_call *calls, const kc_option_group *groups, double started_at,
                            kc_error *error)
{
    kc_step_call *scoring = calls;
    while (scoring->step != &kc_similarity_step)
        scoring++;
    calls->workflow->later.seconds = kc_clock_now() - started_at;
    KC_CHECK(kc_trial_run(calls, groups, error));
    scoring->network = NULL;
    return scoring->step->run(scoring, error);
}

kc_status kc_steps_run_network(kc_step_call calls[KC_NETWORK_STEP_COUNT],
                               const kc_option_group *groups, kc_error *error)
{
    kc_status status;
    kc_workflow *workflow = calls->workflow;
    kc_lock *lock = NULL;
    double started_at = kc_clock_now();
    kc_allowance_set(kc_machine_memory_limit(workflow->settings->resources.max_memory));
    bool is_network = kc_network_recognise(workflow->settings->input);
    kc_engine_start_devices(workflow->engine);
    if (is_network)
        KC_CHECK(start_from_network(calls, error));
    for (int i = 0; i < KC_NETWORK_STEP_COUNT; i++)
        KC_CHECK(check_step(&calls[i], groups, error));
    if (workflow->is_dry_run)
        return print_plan(calls, groups, started_at, error);
    KC_TRY(make_folders(workflow, &lock, error));
    for (int i = 0; i < KC_NETWORK_STEP_COUNT; i++) {
        KC_TRY(kc_lock_check(lock, error));
        KC_TRY(kc_steps_take(&calls[i], groups, error));
    }
    kc_record_clear_stale(workflow, groups);
    kc_log_info("the network has %s; open %s",
                kc_wording_count(workflow->network.info->edges, "edge").text,
                kc_workflow_path_of(workflow, "report.html").text);
cleanup:
    kc_lock_release(lock);
    return status;
}
