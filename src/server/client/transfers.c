/* The client's long requests: uploads, progress and downloads. */
#include "core/clock.h"
#include "core/json.h"
#include "core/log.h"
#include "core/output.h"
#include "server/client/remote.h"
#include "server/files.h"

#include <curl/curl.h>
#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PATIENCE_SECONDS = 300, RETRY_MICROSECONDS = 500000, LINE_SECONDS = 10 };

static bool is_folder(const char *path)
{
    struct stat facts;
    return stat(path, &facts) == 0 && S_ISDIR(facts.st_mode);
}

kc_status kc_remote_upload(kc_remote *remote, const char *path, json_t *order, const char *key,
                           kc_error *error)
{
    bool is_stdin = strcmp(path, "-") == 0;
    if (!is_stdin && is_folder(path))
        return kc_fail(error, "%s: is a folder; make one file of it with kincc convert", path);
    FILE *file = is_stdin ? stdin : fopen(path, "re");
    if (!file)
        return kc_fail(error, "%s: cannot read: %s; check the path and its permissions", path,
                       strerror(errno));
    char *name = curl_easy_escape(remote->curl, is_stdin ? "standard input" : basename(path), 0);
    kc_path address = kc_path_of("uploads?name=%s", name ? name : "");
    kc_exchange exchange = {.method = "POST", .path = address.text, .upload = file};
    kc_status status = kc_remote_ask(remote, &exchange, error);
    if (status == KC_OK &&
        (ferror(file) || json_object_set(order, key, json_object_get(exchange.answer, "id"))))
        status = kc_fail(error, "it was not sent whole; try again");
    if (status != KC_OK)
        kc_error_prefix(error, "%s", path);
    json_decref(exchange.answer);
    curl_free(name);
    if (!is_stdin)
        fclose(file);
    return status == KC_OK ? KC_OK : KC_FAILED;
}

/* Whether to ask again. `heard_at` is 0 if the server has never answered. */
static bool is_worth_waiting(double heard_at, double *warned_for)
{
    if (heard_at == 0 || kc_clock_now() - heard_at > PATIENCE_SECONDS)
        return false;
    if (*warned_for != heard_at)
        kc_log_warning("lost the server; trying again for up to %d minutes", PATIENCE_SECONDS / 60);
    *warned_for = heard_at;
    usleep(RETRY_MICROSECONDS);
    return true;
}

typedef struct {
    kc_bytes line;
    json_t *job;
    double heard_at, shown_at;
} watcher;

static void show(watcher *w, json_t *job)
{
    const char *state = kc_json_get_text(job, "state"), *message = kc_json_get_text(job, "message");
    bool is_new = !json_equal(json_object_get(job, "state"), json_object_get(w->job, "state"));
    json_decref(w->job);
    w->job = job;
    if (!state || kc_json_get_text(job, "finished"))
        return;
    if (isatty(STDERR_FILENO)) {
        kc_log_status("%.78s", message ? message : state);
    } else if (is_new || w->heard_at - w->shown_at > LINE_SECONDS) {
        kc_log_info("%s", message && !is_new ? message : state);
        w->shown_at = w->heard_at;
    }
}

static bool take_events(void *context, const char *data, size_t length)
{
    watcher *w = context;
    kc_error error;
    w->heard_at = kc_clock_now();
    for (const char *c = data; c < data + length; c++) {
        if (*c != '\n') {
            if (kc_bytes_append(&w->line, c, 1, &error) != KC_OK)
                return false;
            continue;
        }
        if (w->line.length > 5 && memcmp(w->line.data, "data:", 5) == 0)
            show(w, json_loadb((const char *)w->line.data + 5, w->line.length - 5, 0, NULL));
        w->line.length = 0;
    }
    return true;
}

static bool take_log(void *context, const char *data, size_t length)
{
    kc_error error;
    return kc_bytes_append(context, data, length, &error) == KC_OK;
}

/* As the command would have shown them here. A job that never ran has no log. */
static void repeat_warnings(kc_remote *remote, const char *job)
{
    static const char mark[] = "warning: ";
    kc_error error;
    kc_bytes log = {0};
    kc_path path = kc_path_of("jobs/%s/files/job.log", job);
    kc_exchange exchange = {.path = path.text, .receive = take_log, .context = &log};
    if (kc_remote_ask(remote, &exchange, &error) == KC_OK && take_log(&log, "", 1)) {
        /* A step that ran twice warned twice. */
        const char *start = (const char *)log.data;
        for (const char *line = start, *end; (end = strchr(line, '\n')); line = end + 1)
            if (strncmp(line, mark, strlen(mark)) == 0 &&
                !memmem(start, (size_t)(line - start), line, (size_t)(end + 1 - line)))
                kc_log_warning("%.*s", (int)(end - line - strlen(mark)), line + strlen(mark));
    }
    kc_bytes_free(&log);
}

kc_status kc_remote_follow(kc_remote *remote, const char *job, kc_error *error)
{
    kc_status status;
    watcher w = {0};
    double warned_for = 0;
    kc_path path = kc_path_of("jobs/%s/events", job);
    kc_exchange exchange = {.path = path.text, .receive = take_events, .context = &w};
    do {
        w.line.length = 0;
        status = kc_remote_ask(remote, &exchange, error);
    } while (!kc_json_get_text(w.job, "finished") && (status == KC_OK || exchange.is_interrupted) &&
             is_worth_waiting(w.heard_at, &warned_for));
    const char *state = kc_json_get_text(w.job, "state"), *cause = kc_json_get_text(w.job, "error");
    if (kc_json_get_text(w.job, "finished"))
        repeat_warnings(remote, job);
    if (state && strcmp(state, "done") == 0) {
        kc_log_info("job %s is done", job);
        status = KC_OK;
    } else if (kc_json_get_text(w.job, "finished")) {
        status = kc_fail(error, "job %s %s%s", job, cause ? "failed: " : "was cancelled",
                         cause ? cause : "");
    } else if (status == KC_OK) {
        status = kc_fail(error, "the server sent no progress for job %s", job);
    }
    json_decref(w.job);
    kc_bytes_free(&w.line);
    return status;
}

typedef struct {
    kc_output output;
    int64_t length;
    double heard_at;
    int refusal;
} download;

static bool take_file(void *context, const char *data, size_t length)
{
    download *d = context;
    d->heard_at = kc_clock_now();
    d->length += (int64_t)length;
    if (fwrite(data, 1, length, d->output.stream) != length)
        d->refusal = errno;
    return !d->refusal;
}

static kc_status fetch_file(kc_remote *remote, const char *job, const char *name,
                            const char *output, kc_error *error)
{
    kc_status status;
    download d = {0};
    double warned_for = 0;
    kc_path path = kc_path_of("jobs/%s/files/%s", job, name);
    kc_exchange exchange = {.path = path.text, .receive = take_file, .context = &d};
    exchange.if_range = exchange.tag;
    KC_CHECK(kc_output_open(&d.output, output, error));
    do {
        exchange.from = d.length;
        status = kc_remote_ask(remote, &exchange, error);
    } while (exchange.is_interrupted && is_worth_waiting(d.heard_at, &warned_for));
    if (d.refusal)
        status = kc_output_fail(output, d.refusal, error);
    if (status == KC_OK)
        status = kc_output_commit(&d.output, error);
    kc_output_discard(&d.output);
    return status;
}

/* The server lists FOLDER/NAME as FOLDER--NAME. */
static kc_status fetch_into(kc_remote *remote, const char *job, const char *name,
                            const char *folder, kc_error *error)
{
    const char *mark = name ? strstr(name, "--") : NULL, *last = mark ? mark + 2 : name;
    if (!name || !kc_files_is_plain_name(name) || !kc_files_is_plain_name(last))
        return kc_fail(error, "'%s' is not the name of a job's file", name ? name : "");
    kc_path inner = kc_path_of("%s/%.*s", folder, mark ? (int)(mark - name) : 0, name);
    kc_path output = kc_path_of("%s/%s", inner.text, last);
    for (const char *const *each = (const char *[]){folder, inner.text, NULL}; *each; each++)
        if (mkdir(*each, 0777) != 0 && errno != EEXIST)
            return kc_output_fail(*each, errno, error);
    return fetch_file(remote, job, name, output.text, error);
}

kc_status kc_remote_fetch(kc_remote *remote, const char *job, const char *name, const char *output,
                          kc_error *error)
{
    if (output[strlen(output) - 1] != '/' && !is_folder(output))
        return fetch_file(remote, job, name ? name : "network.h5", output, error);
    if (name)
        return fetch_into(remote, job, name, output, error);
    kc_status status;
    kc_path own = kc_path_of("jobs/%s", job), path = kc_path_of("jobs/%s/files?limit=10000", job);
    kc_exchange facts = {.path = own.text}, listing = {.path = path.text};
    KC_TRY(kc_remote_ask(remote, &facts, error));
    if (!kc_json_get_text(facts.answer, "finished"))
        KC_TRY(kc_fail(error, "job %s is not done; wait for it with --follow", job));
    KC_TRY(kc_remote_ask(remote, &listing, error));
    const json_t *files = json_object_get(listing.answer, "items");
    for (size_t i = 0; i < json_array_size(files); i++)
        KC_TRY(fetch_into(remote, job, kc_json_get_text(json_array_get(files, i), "name"), output,
                          error));
    if (!kc_json_get_text(facts.answer, "network"))
        status =
            kc_fail(error, "job %s %s, so %s has only the files that it had finished", job,
                    kc_json_get_text(facts.answer, "error") ? "failed" : "was cancelled", output);
cleanup:
    json_decref(facts.answer);
    json_decref(listing.answer);
    return status;
}
