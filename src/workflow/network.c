/* kincc network: every step in turn, from the matrix to the report. */
#include "core/lock.h"
#include "core/log.h"
#include "core/stop.h"
#include "core/wording.h"
#include "workflow/record.h"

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

static kc_status take_step(kc_step_call *call, const kc_option_group *groups, kc_error *error)
{
    KC_CHECK(kc_stop_check(error));
    if (call->step->choose && !call->is_left_out)
        KC_CHECK(call->step->choose(call, error));
    if (call->is_left_out)
        return KC_OK;
    KC_CHECK(kc_record_do_step(call, groups, error));
    return call->step->describe ? call->step->describe(call, error) : KC_OK;
}

kc_status kc_steps_run_network(kc_step_call calls[KC_NETWORK_STEP_COUNT],
                               const kc_option_group *groups, kc_error *error)
{
    kc_status status;
    kc_workflow *workflow = calls->workflow;
    kc_lock *lock = NULL;
    kc_engine_start_devices(workflow->engine);
    for (int i = 0; i < KC_NETWORK_STEP_COUNT; i++)
        KC_CHECK(check_step(&calls[i], groups, error));
    for (int i = 0; workflow->is_dry_run; i++)
        if (!calls[i].is_left_out)
            return calls[i].step->run(&calls[i], error);
    KC_TRY(make_folders(workflow, &lock, error));
    for (int i = 0; i < KC_NETWORK_STEP_COUNT; i++) {
        KC_TRY(kc_lock_check(lock, error));
        KC_TRY(take_step(&calls[i], groups, error));
    }
    kc_record_clear_stale(workflow, groups);
    kc_log_info("the network has %s; open %s",
                kc_wording_count(workflow->network.info->edges, "edge").text,
                kc_workflow_path_of(workflow, "report.html").text);
cleanup:
    kc_lock_release(lock);
    return status;
}
