#include "server/job.h"

#include "core/clock.h"
#include "core/json.h"
#include "core/log.h"
#include "core/output.h"
#include "server/child.h"
#include "server/job_argv.h"

#include <errno.h>

enum { MOST_LOG_BYTES = 16 << 20, COUNT_EVERY_SECONDS = 5 };

/* A status is a bar, as in "[###---] scored 12.5%, 3 s left". */
static void hear(void *context, const char *line, bool is_status)
{
    kc_server_job *job = context;
    const char *after_bar = is_status && *line == '[' ? strstr(line, "] ") : NULL;
    const char *text = after_bar ? after_bar + 2 : line;
    char *end;
    double percent = strtod(text + strcspn(text, "0123456789"), &end);
    pthread_mutex_lock(&job->lock);
    job->progress = is_status && *end == '%' && percent <= 100 ? percent / 100 : NAN;
    snprintf(job->message, sizeof job->message, "%s", text);
    pthread_mutex_unlock(&job->lock);
    if (!is_status && ftello(job->log) < MOST_LOG_BYTES) {
        fprintf(job->log, "%s\n", line);
        fflush(job->log);
    }
}

/* As it goes, so that a crash loses little of it, and the time until the next start is not in it.
 */
static void count_time(kc_server_job *job)
{
    kc_error error;
    double since = job->counted_until;
    job->counted_until = kc_clock_now();
    if (kc_database_run(job->server->database, NULL, &error,
                        "UPDATE jobs SET milliseconds = coalesce(milliseconds, 0) + ? WHERE id = ?",
                        "is", (int64_t)(1000 * (job->counted_until - since)),
                        job->id.text) != KC_OK)
        kc_log_warning("%s", error.message);
}

static bool should_stop(void *context)
{
    kc_server_job *job = context;
    if (kc_clock_now() - job->counted_until > COUNT_EVERY_SECONDS)
        count_time(job);
    return job->is_cancelled || job->server->is_stopping;
}

/* The matrix's own annotations and the uploaded ones, as one plain table for the explorer. */
static kc_status write_annotations(const kc_server_job *job, kc_child child,
                                   const kc_command *command, json_t *options, kc_error *error)
{
    kc_status status;
    kc_names words = {0};
    const char *output = "--output-amx=results/" KC_WORKFLOW_ANNOTATIONS;
    KC_TRY(kc_job_argv_add(&words, (const char *[]){job->server->program.text, NULL}, error));
    KC_TRY(kc_job_argv_add_reading(&words, command, options, child.folder, error));
    KC_TRY(kc_job_argv_add(&words, (const char *[]){output, NULL}, error));
    child.words = &words;
    child.output = "/dev/null";
    child.is_launcher = false;
    status = kc_child_run(&child, error);
cleanup:
    kc_names_free(&words);
    return status;
}

kc_status kc_job_run(kc_server_job *job, const json_t *row, kc_error *error)
{
    kc_status status;
    const kc_command *command;
    kc_names words = {0};
    kc_path folder = kc_path_of("jobs/%s", job->id.text);
    kc_path log = kc_path_of("%s/job.log", folder.text);
    kc_path results = kc_path_of("%s/results", folder.text);
    kc_child child = {.words = &words,
                      .folder = folder.text,
                      .variable = *job->slot->variable ? job->slot->variable : NULL,
                      .is_launcher = job->launcher->count > 0,
                      .context = job,
                      .hear = hear,
                      .should_stop = should_stop};
    KC_CHECK(kc_job_argv_find(kc_json_get_text(row, "kind"), &command, error));
    KC_CHECK(kc_files_make_folder(results.text, error));
    if (!(job->log = fopen(log.text, "ae")))
        return kc_output_fail(log.text, errno, error);
    job->counted_until = kc_clock_now();
    json_t *options = json_loads(kc_json_get_text(row, "options"), 0, NULL);
    if (!options)
        KC_TRY(kc_fail(error, "its stored options cannot be read; submit it again"));
    bool writes_folder = strcmp(command->name, "network") == 0;
    if (!writes_folder)
        KC_TRY(write_annotations(job, child, command, options, error));
    KC_TRY(kc_names_copy(&words, job->launcher, error));
    KC_TRY(kc_job_argv_add(&words, (const char *[]){job->server->program.text, NULL}, error));
    KC_TRY(kc_job_argv_add_job(&words, command, options, folder.text, job->slot, child.is_launcher,
                               error));
    const char *output = writes_folder ? "--output=results" : "--output=results/network.h5";
    KC_TRY(kc_job_argv_add(&words, (const char *[]){output, "--progress=bar", NULL}, error));
    KC_TRY(kc_child_run(&child, error));
    KC_TRY(kc_files_sync_folder(results.text, error));
cleanup:
    count_time(job);
    fclose(job->log);
    json_decref(options);
    kc_names_free(&words);
    return status;
}

kc_status kc_job_publish(kc_network_cache *cache, const json_t *row, kc_error *error)
{
    const char *id = kc_json_get_text(row, "id");
    kc_path network = kc_path_of("jobs/%s/results/network.h5", id);
    kc_path annotations = kc_path_of("jobs/%s/results/" KC_WORKFLOW_ANNOTATIONS, id);
    kc_path modules = kc_path_of("jobs/%s/results/" KC_WORKFLOW_MODULES, id);
    kc_browser_files files = {.network = network.text,
                              .annotations = kc_path_if_present(&annotations),
                              .modules = kc_path_if_present(&modules)};
    return kc_network_cache_add(cache, id, kc_json_get_text(row, "name"), id, &files, error);
}
