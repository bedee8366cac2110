#include "workflow/run.h"

#include "core/log.h"
#include "core/wording.h"
#include "workflow/parts.h"
#include "workflow/report/report.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

enum { LONGEST_NAME = 200 };

static kc_status make_folders(kc_workflow *workflow, kc_error *error)
{
    const char *folder = workflow->settings.folder;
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
    /* The lock dies with the process. Some cluster file systems have none, which is no reason to
     * stop. */
    workflow->lock = open(path.text, O_RDONLY | O_CLOEXEC);
    if (workflow->lock >= 0 && flock(workflow->lock, LOCK_EX | LOCK_NB) != 0 &&
        errno == EWOULDBLOCK)
        return kc_fail(
            error,
            "%s: another kincc network is writing there; wait for it, or choose another folder",
            folder);
    return KC_OK;
}

static kc_status write_report(kc_workflow *workflow, const char *network, json_t *facts,
                              kc_error *error)
{
    kc_status status;
    kc_output page = {0};
    (void)network, (void)facts;
    KC_TRY(kc_workflow_open_output(workflow, "report.html", &page, error));
    KC_TRY(kc_report_write(workflow, page.stream, error));
    KC_TRY(kc_output_commit(&page, error));
cleanup:
    kc_output_discard(&page);
    return status;
}

static kc_status report(kc_workflow *workflow, kc_error *error)
{
    char options[32], *facts = json_dumps(workflow->facts, JSON_COMPACT | JSON_SORT_KEYS);
    if (!facts)
        return kc_fail(error, "out of memory");
    uint64_t key = XXH3_64bits_withSeed(facts, strlen(facts), workflow->all_keys);
    free(facts);
    key = XXH3_64bits_withSeed(workflow->settings.command, strlen(workflow->settings.command), key);
    snprintf(options, sizeof options, "%" PRIx64, key);
    KC_CHECK(kc_workflow_do(
        workflow,
        &(kc_workflow_step){"report", options, NULL, {{"report.html", "the report"}}, write_report},
        error));
    kc_workflow_clear_stale(workflow);
    kc_log_info("the network has %s; open %s",
                kc_wording_count(workflow->network.info->edges, "edge").text,
                kc_workflow_path_of(workflow, "report.html").text);
    return KC_OK;
}

static kc_status lead(kc_workflow *workflow, kc_error *error)
{
    static kc_workflow_part *const parts[] = {
        kc_workflow_prepare,
        kc_workflow_check_groups,
        kc_workflow_check_base,
        kc_workflow_check_samples_table,
        kc_workflow_check_modules,
        kc_workflow_check_seeds,
        make_folders,
        kc_workflow_score,
        kc_workflow_control_errors,
        kc_workflow_dismiss,
        kc_workflow_scan_thresholds,
        kc_workflow_filter_bias,
        kc_workflow_test_conditions,
        kc_workflow_contrast,
        kc_workflow_export,
        kc_workflow_modules,
        kc_workflow_propagate,
        report,
    };
    workflow->facts = json_object();
    workflow->stages = json_array();
    workflow->files = json_array();
    if (workflow->settings.dry_run) {
        KC_CHECK(kc_workflow_prepare(workflow, error));
        return kc_workflow_score(workflow, error);
    }
    for (size_t i = 0; i < KC_COUNT_OF(parts); i++)
        KC_CHECK(parts[i](workflow, error));
    return KC_OK;
}

kc_status kc_workflow_run(const kc_workflow_settings *settings, kc_comm *comm, kc_error *error)
{
    kc_error late;
    kc_workflow workflow = {.settings = *settings,
                            .others_wait_to_score = true,
                            .others_wait_to_shuffle = true,
                            .lock = -1};
    workflow.chance =
        (kc_permutation_null){.resources = &workflow.settings.resources, .comm = comm};
    if (comm->rank > 0)
        return kc_workflow_follow(&workflow, error);
    kc_status status = lead(&workflow, error);
    kc_status dismissed = kc_workflow_dismiss(&workflow, status == KC_OK ? error : &late);
    if (workflow.lock >= 0)
        close(workflow.lock);
    kc_module_results_free(&workflow.results);
    kc_pass_close(&workflow.network);
    kc_features_free(&workflow.features);
    kc_dataset_free(&workflow.dataset);
    json_decref(workflow.facts);
    json_decref(workflow.stages);
    json_decref(workflow.files);
    kc_names_free(&workflow.choices);
    kc_names_free(&workflow.methods);
    return status == KC_OK ? dismissed : status;
}
