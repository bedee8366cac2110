#include "study/run.h"

#include "base/log.h"
#include "inspect/wording.h"
#include "report/report.h"
#include "study/parts.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

enum { LONGEST_NAME = 200 };

static kc_status make_folders(kc_study *study, kc_error *error)
{
    const char *folder = study->settings.folder;
    if (strcmp(folder, "-") == 0 || strlen(folder) > PATH_MAX - LONGEST_NAME)
        return kc_fail_usage(error, "--output must name a folder");
    kc_study_path path = kc_study_path_of(study, "steps/");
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
    study->lock = open(path.text, O_RDONLY | O_CLOEXEC);
    if (study->lock >= 0 && flock(study->lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        return kc_fail(
            error,
            "%s: another kincc network is writing there; wait for it, or choose another folder",
            folder);
    return KC_OK;
}

static kc_status write_report(kc_study *study, const char *network, json_t *facts, kc_error *error)
{
    kc_status status;
    kc_output page = {0};
    (void)network, (void)facts;
    KC_TRY(kc_study_open_output(study, "report.html", &page, error));
    KC_TRY(kc_report_write(study, page.stream, error));
    KC_TRY(kc_output_commit(&page, error));
cleanup:
    kc_output_discard(&page);
    return status;
}

static kc_status report(kc_study *study, kc_error *error)
{
    char options[32], *facts = json_dumps(study->facts, JSON_COMPACT | JSON_SORT_KEYS);
    if (!facts)
        return kc_fail(error, "out of memory");
    uint64_t key = XXH3_64bits_withSeed(facts, strlen(facts), study->all_keys);
    free(facts);
    key = XXH3_64bits_withSeed(study->settings.command, strlen(study->settings.command), key);
    snprintf(options, sizeof options, "%" PRIx64, key);
    KC_CHECK(kc_study_do(
        study,
        &(kc_study_step){"report", options, NULL, {{"report.html", "the report"}}, write_report},
        error));
    kc_study_clear_stale(study);
    kc_log_info("the network has %s; open %s",
                kc_wording_count(study->network.info->edges, "edge").text,
                kc_study_path_of(study, "report.html").text);
    return KC_OK;
}

static kc_status lead(kc_study *study, kc_error *error)
{
    static kc_study_part *const parts[] = {
        kc_study_prepare,
        kc_study_check_groups,
        kc_study_check_base,
        kc_study_check_samples_table,
        kc_study_check_modules,
        kc_study_check_seeds,
        make_folders,
        kc_study_score,
        kc_study_control_errors,
        kc_study_dismiss,
        kc_study_scan_thresholds,
        kc_study_filter_bias,
        kc_study_test_conditions,
        kc_study_contrast,
        kc_study_export,
        kc_study_modules,
        kc_study_propagate,
        report,
    };
    study->facts = json_object();
    study->stages = json_array();
    study->files = json_array();
    if (study->settings.dry_run) {
        KC_CHECK(kc_study_prepare(study, error));
        return kc_study_score(study, error);
    }
    for (size_t i = 0; i < KC_COUNT_OF(parts); i++)
        KC_CHECK(parts[i](study, error));
    return KC_OK;
}

kc_status kc_study_run(const kc_study_settings *settings, kc_link *link, kc_error *error)
{
    kc_error late;
    kc_study study = {.settings = *settings,
                      .others_wait_to_score = true,
                      .others_wait_to_shuffle = true,
                      .lock = -1};
    study.chance = (kc_chance){.resources = &study.settings.resources, .link = link};
    if (link->rank > 0)
        return kc_study_follow(&study, error);
    kc_status status = lead(&study, error);
    kc_status dismissed = kc_study_dismiss(&study, status == KC_OK ? error : &late);
    if (study.lock >= 0)
        close(study.lock);
    kc_atlas_free(&study.atlas);
    kc_step_close(&study.network);
    kc_features_free(&study.features);
    kc_dataset_free(&study.dataset);
    json_decref(study.facts);
    json_decref(study.stages);
    json_decref(study.files);
    kc_names_free(&study.choices);
    kc_names_free(&study.methods);
    return status == KC_OK ? dismissed : status;
}
