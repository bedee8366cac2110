/* kincc jobs: lists a server's jobs, and acts on one. */
#include "core/command.h"

#include "core/json.h"
#include "core/log.h"
#include "server/client/remote.h"
#include "server/files.h"

typedef struct {
    kc_remote_options remote;
    const char *follow, *cancel, *erase, *fetch, *file, *output;
    bool json;
} jobs_settings;

#define FIELD(field) .offset = offsetof(jobs_settings, field)

/* clang-format off */
static const kc_option options[] = {
    {.name = "follow", .kind = KC_OPTION_TEXT, FIELD(follow), .placeholder = "ID",
     .help = "show its progress until it ends; exit with 0 only if it is done"},
    {.name = "cancel", .kind = KC_OPTION_TEXT, FIELD(cancel), .placeholder = "ID",
     .help = "stop it, or take it out of the queue"},
    {.name = "delete", .kind = KC_OPTION_TEXT, FIELD(erase), .placeholder = "ID",
     .help = "delete it from the server, with its inputs and results"},
    {.name = "fetch", .kind = KC_OPTION_TEXT, FIELD(fetch), .placeholder = "ID",
     .help = "download its network to --output"},
    {.name = "output", .kind = KC_OPTION_TEXT, FIELD(output), .placeholder = "FILE",
     .help = "where to; a folder, or a name that ends in /, gets all of the job's files"},
    {.name = "file", .kind = KC_OPTION_TEXT, FIELD(file), .placeholder = "NAME",
     .help = "fetch this file instead, such as edges.tsv or job.log"},
    {.name = "json", .kind = KC_OPTION_SWITCH, FIELD(json), .help = "list the jobs as JSON"},
    {0},
};
/* clang-format on */

static const kc_option_group groups[] = {
    {"The server", kc_remote_option_table, .offset = 0}, {"Options", options, .offset = 0}, {0}};

static const char *text_of(const json_t *job, const char *key)
{
    return kc_json_get_text(job, key) ? kc_json_get_text(job, key) : "";
}

static void print_job(const json_t *job)
{
    const json_t *progress = json_object_get(job, "progress");
    char share[16] = "-";
    if (json_is_number(progress))
        snprintf(share, sizeof share, "%.0f%%", floor(100 * json_number_value(progress)));
    printf("%-12s  %-9s  %8s  %-10s  %-20s  ", text_of(job, "id"), text_of(job, "state"), share,
           text_of(job, "kind"), text_of(job, "created"));
    /* Other people's names must not drive the terminal. */
    for (const char *c = text_of(job, "name"); *c; c++)
        putchar((unsigned char)*c < ' ' ? '?' : *c);
    putchar('\n');
}

static kc_status list(kc_remote *remote, bool as_json, kc_error *error)
{
    enum { PAGE = 1000 };
    kc_status status = KC_OK;
    json_t *jobs = json_array();
    for (size_t added = PAGE; added == PAGE;) {
        kc_path path = kc_path_of("jobs?offset=%zu&limit=%d", json_array_size(jobs), PAGE);
        kc_exchange page = {.path = path.text};
        KC_TRY(kc_remote_ask(remote, &page, error));
        added = json_array_size(json_object_get(page.answer, "items"));
        json_array_extend(jobs, json_object_get(page.answer, "items"));
        json_decref(page.answer);
    }
    if (as_json)
        return kc_json_print(jobs, stdout, error);
    puts("id            state      progress  kind        created               name");
    for (size_t i = json_array_size(jobs); i > 0; i--)
        print_job(json_array_get(jobs, i - 1));
cleanup:
    json_decref(jobs);
    return status;
}

static kc_status end_job(kc_remote *remote, const char *id, bool erases, kc_error *error)
{
    kc_path path = kc_path_of("jobs/%s%s", id, erases ? "" : "/cancel");
    kc_exchange exchange = {.method = erases ? "DELETE" : "POST", .path = path.text};
    KC_CHECK(kc_remote_ask(remote, &exchange, error));
    json_decref(exchange.answer);
    kc_log_info("job %s is %s", id, erases ? "deleted" : "cancelled");
    return KC_OK;
}

static kc_status check(const jobs_settings *s, kc_error *error)
{
    const char *names[] = {s->follow, s->cancel, s->erase, s->fetch, s->file};
    if (!!s->follow + !!s->cancel + !!s->erase + !!s->fetch + s->json > 1)
        return kc_fail_usage(error, "give one of --follow, --cancel, --delete, --fetch and --json");
    if (s->fetch && !s->output)
        return kc_fail_usage(error, "--fetch needs --output");
    if (!s->fetch && (s->output || s->file))
        return kc_fail_usage(error, "--%s needs --fetch", s->output ? "output" : "file");
    for (size_t i = 0; i < KC_COUNT_OF(names); i++)
        if (names[i] && !kc_files_is_plain_name(names[i]))
            return kc_fail_usage(error, "'%s' is not a job's id or file; kincc jobs lists the ids",
                                 names[i]);
    return KC_OK;
}

static kc_status run(void *untyped, const kc_arguments *arguments, kc_error *error)
{
    const jobs_settings *s = untyped;
    kc_status status;
    kc_remote remote;
    (void)arguments;
    KC_CHECK(check(s, error));
    KC_TRY(kc_remote_open(&remote, &s->remote, error));
    if (s->follow)
        status = kc_remote_follow(&remote, s->follow, error);
    else if (s->fetch)
        status = kc_remote_fetch(&remote, s->fetch, s->file, s->output, error);
    else if (s->cancel || s->erase)
        status = end_job(&remote, s->erase ? s->erase : s->cancel, s->erase != NULL, error);
    else
        status = list(&remote, s->json, error);
cleanup:
    kc_remote_close(&remote);
    return status;
}

const kc_command kc_jobs_command = {
    .name = "jobs",
    .summary = "list a server's jobs, or follow, cancel, fetch or delete one",
    .synopsis = "--server URL --token-file FILE [OPTIONS]",
    .description = "With no other option, lists the jobs of a kincc serve, oldest first.",
    .groups = groups,
    .settings_size = sizeof(jobs_settings),
    .run = run,
};
