/* kincc submit: sends a matrix to a server, as a job. */
#include "core/command.h"

#include "core/json.h"
#include "core/output.h"
#include "io/network/reader.h"
#include "server/client/remote.h"
#include "server/files.h"
#include "server/job_argv.h"

#include <errno.h>
#include <libgen.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    kc_remote_options remote;
    const char *input, *annotations, *name, *output;
    int32_t kind;
    bool wait;
} submit_settings;

static const char *const kinds[] = {"similarity", "network", NULL};

#define FIELD(field) .offset = offsetof(submit_settings, field)

/* clang-format off */
static const kc_option options[] = {
    {.name = "input", .kind = KC_OPTION_TEXT, FIELD(input), .placeholder = "MATRIX", .required = true,
     .help = "the expression matrix; - is stdin. A network file is added as it is, with no job"},
    {.name = "amx", .kind = KC_OPTION_TEXT, FIELD(annotations), .placeholder = "TABLE",
     .help = "sample annotations, for a network job's tests and the explorer's plots"},
    {.name = "kind", .kind = KC_OPTION_CHOICE, FIELD(kind), .choices = kinds, .initial = "similarity",
     .help = "the command that the job runs"},
    {.name = "name", .kind = KC_OPTION_TEXT, FIELD(name), .placeholder = "TEXT",
     .help = "what lists call it (default: the input's name)"},
    {.name = "wait", .kind = KC_OPTION_SWITCH, FIELD(wait),
     .help = "show its progress until it ends; exit with 0 only if it is done"},
    {.name = "output", .kind = KC_OPTION_TEXT, FIELD(output), .placeholder = "NET.h5",
     .help = "wait, and download the network; a folder gets all of the job's files"},
    {0},
};
/* clang-format on */

static const kc_option_group groups[] = {
    {"The server", kc_remote_option_table, .offset = 0}, {"Options", options, .offset = 0}, {0}};

/* The option of this name in any kind of job, which need not be the kind that was asked for. */
static const kc_option *find_job_option(const char *name)
{
    const kc_command *command;
    const kc_option *option = NULL;
    kc_error unused;
    for (int kind = 0; kinds[kind] && !option; kind++)
        if (kc_job_argv_find(kinds[kind], &command, &unused) == KC_OK)
            option = kc_options_find(command->groups, name);
    return option;
}

static bool set_flag(json_t *flags, const kc_option *option, const char *value)
{
    if (option->kind != KC_OPTION_TEXTS)
        return json_object_set_new(flags, option->name, json_string(value)) == 0;
    if (!json_object_get(flags, option->name))
        json_object_set_new(flags, option->name, json_array());
    return json_array_append_new(json_object_get(flags, option->name), json_string(value)) == 0;
}

/* Moves the job's flags to `flags`, and parses the others. */
static kc_status parse(const kc_arguments *all, submit_settings *settings, json_t *flags,
                       kc_error *error)
{
    char **own = kc_memory_zeroed((size_t)all->argc, sizeof(char *), error);
    kc_status status = KC_OK;
    kc_arguments arguments = {0};
    int count = 0;
    if (!own)
        return KC_FAILED;
    for (int i = 0; i < all->argc; i++) {
        const char *word = all->argv[i], *equals = strchr(word, '='), *value = "true";
        kc_path name = kc_path_of("%.*s", (int)strcspn(word, "="), word);
        bool is_foreign = strncmp(word, "--", 2) == 0 && !kc_options_find(groups, name.text + 2);
        const kc_option *option = is_foreign ? find_job_option(name.text + 2) : NULL;
        if (!option) {
            own[count++] = all->argv[i];
            continue;
        }
        if (equals || option->kind != KC_OPTION_SWITCH)
            value = equals ? equals + 1 : ++i < all->argc ? all->argv[i] : NULL;
        if (!value || (!equals && strncmp(value, "--", 2) == 0) || !set_flag(flags, option, value))
            KC_TRY(kc_fail_usage(error, "--%s needs a value, in UTF-8", option->name));
    }
    KC_TRY(kc_options_parse(groups, count, own, settings, &arguments, error));
    if (arguments.operand_count > 0)
        KC_TRY(kc_fail_usage(error, "unexpected '%s'; see kincc submit --help",
                             arguments.operands[0]));
cleanup:
    free(arguments.operands);
    free(own);
    return status;
}

/* A .mtx has its names in other files, which an upload would leave behind. */
static kc_status check_is_whole(const char *input, kc_error *error)
{
    const char *ending =
        strstr(input + strlen(input) - KC_MIN(strlen(input), strlen(".mtx.zst")), ".mtx");
    if (ending && (!ending[4] || ending[4] == '.'))
        return kc_fail_usage(error,
                             "%s: its genes' names are in other files; make one file of them "
                             "with kincc convert --output matrix.h5ad, and submit that",
                             input);
    return KC_OK;
}

/* Moves the flags that name files to `files`, by the keys of their uploads. */
static kc_status list_files(const submit_settings *s, json_t *flags, bool is_network, json_t *files,
                            kc_error *error)
{
    const kc_command *command;
    KC_CHECK(kc_job_argv_find(kinds[s->kind], &command, error));
    KC_FOR_OPTIONS (group, option, command->groups)
        if (option->kind == KC_OPTION_INPUT && !is_network &&
            json_object_get(flags, option->name)) {
            json_object_set(files, kc_job_argv_upload_name(option).text,
                            json_object_get(flags, option->name));
            json_object_del(flags, option->name);
        }
    if (s->annotations)
        json_object_set_new(files, "annotations", json_string_nocheck(s->annotations));
    json_object_set_new(files, is_network ? "network" : "matrix", json_string_nocheck(s->input));
    return KC_OK;
}

/* Finds what it can before a long upload. */
static kc_status check(const submit_settings *s, json_t *flags, json_t *files, bool is_network,
                       kc_error *error)
{
    const kc_command *command;
    kc_backend_kind backend;
    if (is_network && (json_object_size(flags) > 0 || s->output || s->wait))
        return kc_fail_usage(error,
                             "%s is a network, so it is added as it is, and takes only --amx "
                             "and --name",
                             s->input);
    KC_CHECK(check_is_whole(s->input, error));
    if (s->output && strcmp(s->output, "-") != 0) {
        kc_path folder = kc_path_of("%s", s->output);
        if (access(s->output, W_OK) != 0 && access(dirname(folder.text), W_OK) != 0)
            return kc_output_fail(s->output, errno, error);
        for (void *at = json_object_iter(files); at; at = json_object_iter_next(files, at))
            KC_CHECK(kc_output_check_not_input(
                s->output, json_string_value(json_object_iter_value(at)), error));
    }
    KC_CHECK(kc_job_argv_find(kinds[s->kind], &command, error));
    return is_network ? KC_OK : kc_job_argv_check(command, flags, files, &backend, error);
}

/* The server would do so by itself in a week, so a failure here is no failure of the job. */
static void delete_uploads(kc_remote *remote, const json_t *order, json_t *files)
{
    for (void *at = json_object_iter(files); at; at = json_object_iter_next(files, at)) {
        const char *key = json_object_iter_key(at);
        if (!kc_json_get_text(order, key))
            continue;
        kc_error unused;
        kc_path path = kc_path_of("uploads/%s", kc_json_get_text(order, key));
        kc_exchange exchange = {.method = "DELETE", .path = path.text};
        if (kc_remote_ask(remote, &exchange, &unused) == KC_OK)
            json_decref(exchange.answer);
    }
}

static kc_status send_order(kc_remote *remote, const submit_settings *s, json_t *flags,
                            json_t *files, bool is_network, kc_exchange *exchange, kc_error *error)
{
    kc_status status;
    json_t *order =
        is_network ? json_object() : json_pack("{ss sO}", "kind", kinds[s->kind], "options", flags);
    if (s->name)
        json_object_set_new(order, "name", kc_json_text(s->name));
    for (void *at = json_object_iter(files); at; at = json_object_iter_next(files, at))
        KC_TRY(kc_remote_upload(remote, json_string_value(json_object_iter_value(at)), order,
                                json_object_iter_key(at), error));
    *exchange = (kc_exchange){.path = is_network ? "networks" : "jobs", .body = order};
    KC_TRY(kc_remote_ask(remote, exchange, error));
    if (!kc_json_get_text(exchange->answer, "id"))
        KC_TRY(kc_fail(error, "the server's answer has no id"));
    puts(kc_json_get_text(exchange->answer, "id"));
    fflush(stdout);
cleanup:
    delete_uploads(remote, order, files);
    json_decref(order);
    return status;
}

static kc_status run(void *untyped, const kc_arguments *arguments, kc_error *error)
{
    submit_settings *s = untyped;
    kc_status status;
    kc_remote remote = {0};
    kc_exchange exchange = {0};
    json_t *flags = json_object(), *files = json_object();
    KC_TRY(parse(arguments, s, flags, error));
    bool is_network = kc_network_recognise(s->input);
    KC_TRY(list_files(s, flags, is_network, files, error));
    KC_TRY(check(s, flags, files, is_network, error));
    KC_TRY(kc_remote_open(&remote, &s->remote, error));
    KC_TRY(send_order(&remote, s, flags, files, is_network, &exchange, error));
    const char *id = kc_json_get_text(exchange.answer, "id");
    if (s->wait || s->output)
        KC_TRY(kc_remote_follow(&remote, id, error));
    if (s->output)
        KC_TRY(kc_remote_fetch(&remote, id, NULL, s->output, error));
cleanup:
    json_decref(exchange.answer);
    json_decref(flags);
    json_decref(files);
    kc_remote_close(&remote);
    return status;
}

const kc_command kc_submit_command = {
    .name = "submit",
    .summary = "send a matrix to a server, as a job",
    .synopsis = "--server URL --token-file FILE --input MATRIX [OPTIONS] [THE JOB'S OPTIONS]",
    .description =
        "Uploads the matrix to a kincc serve, queues a job, and prints its id. The result has the "
        "bytes that the command would give here.\n"
        "The job's options are those of kincc similarity, or with --kind network those of kincc "
        "network, but for any that name an output or only plan a run. The files that they name, "
        "such "
        "as --gene-sets and --seeds, are uploaded too.",
    .groups = groups,
    .settings_size = sizeof(submit_settings),
    .parses_itself = true,
    .run = run,
};
