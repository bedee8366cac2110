/* Short commands that a request waits for. They run as children, so that a file which takes all
 * memory or crashes a library cannot harm the server. */
#include "core/clock.h"
#include "core/folder.h"
#include "server/child.h"
#include "server/job_request.h"

#include <poll.h>

enum { MOST_TRIALS = 4, MOST_NOTES = 100, LONGEST_SECONDS = 1800 };

typedef struct {
    kc_call *call;
    kc_names words;
    const char *variable;
    double deadline;
    json_t *notes, *output;
} trial;

static void hear(void *context, const char *line, bool is_status)
{
    trial *t = context;
    if (!is_status && json_array_size(t->notes) < MOST_NOTES)
        kc_json_append(&t->notes, kc_json_text(line));
}

static bool should_stop(void *context)
{
    const trial *t = context;
    struct pollfd client = {
        MHD_get_connection_info(t->call->connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd,
        POLLRDHUP, 0};
    return t->call->server->is_stopping || kc_clock_now() > t->deadline || poll(&client, 1, 0) > 0;
}

/* Starts the command line with the program, and a list that NULL ends. */
static kc_status begin(trial *t, kc_call *call, const char *const *words)
{
    *t = (trial){.call = call, .deadline = kc_clock_now() + LONGEST_SECONDS, .notes = json_array()};
    KC_CHECK(kc_job_argv_add(&t->words, (const char *[]){call->server->program.text, NULL},
                             &call->error));
    return kc_job_argv_add(&t->words, words, &call->error);
}

/* Sets `output` if the command printed JSON. */
static kc_status run(trial *t, const char *folder)
{
    kc_call *call = t->call;
    kc_status status;
    kc_path output = kc_path_of("%s/output", folder);
    kc_child child = {.words = &t->words,
                      .folder = folder,
                      .output = "output",
                      .variable = t->variable,
                      .context = t,
                      .hear = hear,
                      .should_stop = should_stop};
    if (++call->server->trials > MOST_TRIALS)
        status = kc_refuse(call, 503, "the server is busy reading other files; try again soon");
    else if ((status = kc_child_run(&child, &call->error)) != KC_OK)
        call->code = 422;
    else
        t->output = json_load_file(output.text, 0, NULL);
    call->server->trials--;
    kc_folder_remove(output.text);
    return status;
}

static void end(trial *t)
{
    kc_names_free(&t->words);
    json_decref(t->notes);
    json_decref(t->output);
}

kc_status kc_api_reading(kc_call *call)
{
    kc_status status;
    kc_job_request order;
    trial t;
    KC_CHECK(kc_job_request_take(call, &order));
    KC_TRY(begin(&t, call, (const char *[]){NULL}));
    KC_TRY(kc_job_argv_add_reading(&t.words, order.command, order.options, order.folder.text,
                                   &call->error));
    KC_TRY(kc_job_argv_add(&t.words, (const char *[]){"--json", NULL}, &call->error));
    KC_TRY(run(&t, order.folder.text));
    if (!json_object_get(t.output, "preview"))
        KC_TRY(kc_refuse(call, 422, "this file is a network, not a matrix; add it as a network"));
    json_object_set(t.output, "notes", t.notes);
    status = kc_reply_json(call, 200, json_incref(t.output));
cleanup:
    end(&t);
    kc_folder_remove(order.folder.text);
    return status;
}

static json_t *summarise_plan(const trial *t, const kc_job_slot *slot, int64_t jobs_ahead)
{
    json_int_t pairs, memory, edges, file, journal;
    double seconds;
    /* clang-format off */
    if (json_unpack(t->output, "{sI s{sI} s{sI sF sI sI}}", "pairs", &pairs,
                    "memory", "total_bytes", &memory,
                    "estimate", "edges", &edges, "total_seconds", &seconds, "file_bytes", &file,
                    "journal_bytes", &journal) != 0)
        return NULL;
    return json_pack("{sI sI sf sI sI so sI sO}", "pairs", pairs, "edges", edges, "seconds", seconds,
                     "memory_bytes", memory, "disk_bytes", file + journal,
                     "device", kc_json_text(slot->name), "jobs_ahead", (json_int_t)jobs_ahead,
                     "notes", t->notes);
    /* clang-format on */
}

kc_status kc_api_estimate(kc_call *call)
{
    kc_status status;
    kc_job_request order;
    trial t;
    int64_t jobs_ahead;
    KC_CHECK(kc_job_request_take(call, &order));
    KC_TRY(begin(&t, call, (const char *[]){NULL}));
    KC_TRY(kc_job_argv_add_job(&t.words, order.command, order.options, order.folder.text,
                               order.slot, false, &call->error));
    KC_TRY(kc_job_argv_add(&t.words, (const char *[]){"--dry-run", "--json", NULL}, &call->error));
    t.variable = *order.slot->variable ? order.slot->variable : NULL;
    KC_TRY(run(&t, order.folder.text));
    KC_TRY(
        kc_database_count(call->server->database,
                          "SELECT count(*) AS count FROM jobs WHERE state IN ('queued', 'running')",
                          NULL, &jobs_ahead, &call->error));
    json_t *estimate = summarise_plan(&t, order.slot, jobs_ahead);
    status = estimate ? kc_reply_json(call, 200, estimate)
                      : kc_fail(&call->error, "the dry run gave no plan");
cleanup:
    end(&t);
    kc_folder_remove(order.folder.text);
    return status;
}

kc_status kc_api_vet_network(kc_call *call, const char *folder, const char *path)
{
    kc_status status;
    trial t;
    KC_TRY(begin(&t, call, (const char *[]){"info", path, "--json", NULL}));
    KC_TRY(run(&t, folder));
    if (!json_object_get(t.output, "digest"))
        status = kc_refuse(call, 422, "this file is a matrix, not a network; submit it as a job");
cleanup:
    end(&t);
    return status;
}

/* For a command in a network's folder. A NULL path adds nothing. */
static kc_status add_stored_path(trial *t, const char *option, const char *path)
{
    return path ? kc_names_printf(&t->words, &t->call->error, "--%s=%s%s", option,
                                  *path == '/' ? "" : "../../", path)
                : KC_OK;
}

kc_status kc_api_find_modules(kc_call *call)
{
    kc_status status;
    kc_server *server = call->server;
    json_t *row = NULL;
    trial t;
    if (call->browser->module_of)
        return kc_api_network(call);
    kc_path folder = kc_path_of("networks/%s", call->id);
    kc_path table = kc_path_of("%s/" KC_WORKFLOW_MODULES, folder.text);
    KC_TRY(begin(&t, call, (const char *[]){"modules", "--output=modules", NULL}));
    KC_TRY(kc_database_row(server->database, "SELECT * FROM networks WHERE id = ?", call->id, &row,
                           &call->error));
    if (!row)
        KC_TRY(kc_refuse(call, 404, "network %s has been deleted", call->id));
    KC_TRY(add_stored_path(&t, "input", kc_json_get_text(row, "path")));
    KC_TRY(add_stored_path(&t, "amx", kc_json_get_text(row, "annotations")));
    KC_TRY(run(&t, folder.text));
    KC_TRY(kc_database_run(server->database, NULL, &call->error,
                           "UPDATE networks SET modules = ? WHERE id = ?", "ss", table.text,
                           call->id));
    kc_network_cache_forget(&server->cache, call->id);
    KC_TRY(kc_api_open_network(call));
    status = kc_api_network(call);
cleanup:
    json_decref(row);
    end(&t);
    return status;
}
