#include "server/job_argv.h"

#include "core/json.h"
#include "io/text/number.h"
#include "server/inputs.h"
#include "workflow/read_options.h"
#include "workflow/steps.h"

extern const kc_command kc_info_command;

kc_status kc_job_argv_find(const char *kind, const kc_command **command, kc_error *error)
{
    *command = kc_steps_command(kind);
    if (strcmp(kind, "similarity") == 0 || strcmp(kind, "network") == 0)
        return KC_OK;
    return kc_fail_usage(error, "'%s' is not a kind of job; give similarity or network", kind);
}

const kc_option_group *kc_job_argv_further_groups(const kc_command *command)
{
    static const kc_option_group groups[] = {
        {"Sample annotations", kc_join_option_table, .offset = 0}, {0}};
    return kc_options_find(command->groups, "amx") ? NULL : groups;
}

bool kc_job_argv_is_for_reading(const kc_option *option)
{
    return kc_options_find(kc_info_command.groups, option->name) &&
           strcmp(option->name, "threads") != 0;
}

bool kc_job_argv_allows(const kc_option *option)
{
    for (const char *const *name = (const char *[]){"dry-run", "json", "progress", "chunk", NULL};
         *name; name++)
        if (strcmp(option->name, *name) == 0)
            return false;
    return option->kind != KC_OPTION_INPUT && option->kind != KC_OPTION_OUTPUT;
}

kc_upload_name kc_job_argv_upload_name(const kc_option *option)
{
    kc_upload_name name;
    snprintf(name.text, sizeof name.text, "%s",
             strcmp(option->name, "input") == 0 ? "matrix"
             : strcmp(option->name, "amx") == 0 ? "annotations"
                                                : option->name);
    for (char *dash = name.text; (dash = strchr(dash, '-'));)
        *dash = '_';
    return name;
}

kc_status kc_job_argv_add(kc_names *words, const char *const *more, kc_error *error)
{
    for (; *more; more++)
        KC_CHECK(kc_names_add(words, *more, strlen(*more), error));
    return KC_OK;
}

static kc_status add_option(kc_names *words, const char *name, const json_t *value, kc_error *error)
{
    enum { LONGEST = 65536 };
    char number[32] = "";
    double real = json_number_value(value);
    if (json_is_number(value))
        snprintf(number, sizeof number, "%.*g", kc_number_precision(real), real);
    const char *text = json_is_string(value)    ? json_string_value(value)
                       : json_is_boolean(value) ? (json_is_true(value) ? "true" : "false")
                                                : number;
    if (!*text || strlen(text) > LONGEST)
        return kc_fail_usage(error, "--%s takes a number, true, false or a short string", name);
    return kc_names_printf(words, error, "--%s=%s", name, text);
}

/* Those that the command has. */
static kc_status add_options(kc_names *words, const kc_command *command, json_t *options,
                             kc_error *error)
{
    for (void *at = json_object_iter(options); at; at = json_object_iter_next(options, at)) {
        const kc_option *option = kc_options_find(command->groups, json_object_iter_key(at));
        if (!option || !kc_job_argv_allows(option))
            continue;
        const json_t *value = json_object_iter_value(at);
        bool is_list = option->kind == KC_OPTION_TEXTS && json_is_array(value);
        for (size_t i = 0; i < (is_list ? json_array_size(value) : 1); i++)
            KC_CHECK(
                add_option(words, option->name, is_list ? json_array_get(value, i) : value, error));
    }
    return KC_OK;
}

/* `uploads` has each input's path by its key. */
static kc_status add_inputs(kc_names *words, const kc_command *command, const json_t *uploads,
                            kc_error *error)
{
    KC_FOR_OPTIONS (group, option, command->groups) {
        const char *path = kc_json_get_text(uploads, kc_job_argv_upload_name(option).text);
        if (option->kind == KC_OPTION_INPUT && path && group->title)
            KC_CHECK(kc_names_printf(words, error, "--%s=%s", option->name, path));
    }
    return KC_OK;
}

/* A job runs in the folder that holds its inputs. */
static json_t *find_inputs(const kc_command *command, const char *folder)
{
    json_t *uploads = json_object();
    KC_FOR_OPTIONS (group, option, command->groups) {
        kc_upload_name key = kc_job_argv_upload_name(option);
        kc_path path =
            option->kind == KC_OPTION_INPUT ? kc_inputs_find(folder, key.text) : (kc_path){""};
        if (*path.text)
            json_object_set_new(uploads, key.text, json_string_nocheck(path.text));
    }
    return uploads;
}

static bool prepares_by_itself(const kc_command *command, const json_t *options)
{
    const kc_option *option = kc_options_find(command->groups, "prepare");
    const char *given = kc_json_get_text(options, "prepare");
    return option && strcmp(given ? given : option->initial, "auto") == 0;
}

kc_status kc_job_argv_add_reading(kc_names *words, const kc_command *command, json_t *options,
                                  const char *folder, kc_error *error)
{
    kc_path matrix = kc_inputs_find(folder, "matrix");
    KC_CHECK(kc_job_argv_add(words, (const char *[]){"info", matrix.text, NULL}, error));
    if (prepares_by_itself(command, options))
        KC_CHECK(kc_job_argv_add(words, (const char *[]){"--seek-counts", NULL}, error));
    json_t *uploads = find_inputs(&kc_info_command, folder);
    kc_status status = add_inputs(words, &kc_info_command, uploads, error);
    json_decref(uploads);
    KC_CHECK(status);
    return add_options(words, &kc_info_command, options, error);
}

/* Parses the words as the command will. A new `*settings` is left for the caller to free. */
static kc_status parse(const kc_command *command, const kc_names *words, void **settings,
                       kc_error *error)
{
    char *argv[2 * KC_MAX_OPTIONS];
    kc_arguments arguments;
    int argc = KC_MIN(words->count, (int)KC_COUNT_OF(argv));
    for (int i = 0; i < argc; i++)
        argv[i] = (char *)kc_names_get(words, i);
    if (!(*settings = kc_memory_zeroed(1, command->settings_size, error)))
        return KC_FAILED;
    kc_status status = kc_options_parse(command->groups, argc, argv, *settings, &arguments, error);
    free(arguments.operands);
    return status;
}

typedef struct {
    int32_t backend, threads;
    size_t memory;
} wishes;

static kc_status read_wishes(const kc_command *command, json_t *options, const json_t *uploads,
                             wishes *wished, kc_error *error)
{
    kc_status status;
    kc_names words = {0};
    void *settings = NULL;
    KC_TRY(kc_job_argv_add(&words, (const char *[]){"", "", NULL}, error));
    KC_TRY(add_inputs(&words, command, uploads, error));
    KC_TRY(add_options(&words, command, options, error));
    KC_TRY(parse(command, &words, &settings, error));
    wished->threads = *(const int32_t *)kc_options_value(command->groups, settings, "threads");
    wished->memory = *(const size_t *)kc_options_value(command->groups, settings, "max-memory");
    if (kc_options_find(command->groups, "maxcorr") &&
        *(const double *)kc_options_value(command->groups, settings, "mincorr") >
            *(const double *)kc_options_value(command->groups, settings, "maxcorr"))
        KC_TRY(kc_fail_usage(error, "--mincorr is above --maxcorr, so there could be no edge"));
    status = kc_options_choose(
        "backend", kc_backend_names,
        *(const char *const *)kc_options_value(command->groups, settings, "backend"),
        &wished->backend, error);
cleanup:
    free(settings);
    kc_names_free(&words);
    return status;
}

kc_status kc_job_argv_check(const kc_command *command, json_t *options, const json_t *uploads,
                            kc_backend_kind *backend, kc_error *error)
{
    for (void *at = json_object_iter(options); at; at = json_object_iter_next(options, at)) {
        const char *name = json_object_iter_key(at);
        const kc_option *option = kc_options_find(command->groups, name);
        if (!option && kc_job_argv_further_groups(command))
            option = kc_options_find(kc_job_argv_further_groups(command), name);
        if (!option)
            return kc_fail_usage(error, "a %s job has no option '%s'", command->name, name);
        if (option->kind == KC_OPTION_INPUT)
            return kc_fail_usage(error,
                                 "a job cannot set --%s; upload the file, and give it as \"%s\"",
                                 name, kc_job_argv_upload_name(option).text);
        if (!kc_job_argv_allows(option))
            return kc_fail_usage(
                error,
                "a job cannot set --%s; fetch its network, and do that step on your own machine",
                name);
    }
    wishes wished;
    KC_CHECK(read_wishes(command, options, uploads, &wished, error));
    *backend = wished.backend;
    return KC_OK;
}

static kc_status add_job(kc_names *words, const kc_command *command, json_t *options,
                         const json_t *uploads, const kc_job_slot *slot, bool has_launcher,
                         kc_error *error)
{
    char backend[32], threads[32], memory[48];
    wishes wished;
    KC_CHECK(read_wishes(command, options, uploads, &wished, error));
    KC_CHECK(kc_job_argv_add(words, (const char *[]){command->name, NULL}, error));
    KC_CHECK(add_inputs(words, command, uploads, error));
    KC_CHECK(add_options(words, command, options, error));

    /* The last value counts, so these hold the job to its slot. A launcher deals out the cores. */
    snprintf(backend, sizeof backend, "--backend=%s", kc_backend_names[slot->backend]);
    snprintf(threads, sizeof threads, "--threads=%d", slot->threads);
    snprintf(memory, sizeof memory, "--max-memory=%zu", slot->memory);
    if (wished.backend == KC_BACKEND_AUTO)
        KC_CHECK(kc_job_argv_add(words, (const char *[]){backend, NULL}, error));
    if (wished.threads ? wished.threads > slot->threads : slot->memory && !has_launcher)
        KC_CHECK(kc_job_argv_add(words, (const char *[]){threads, NULL}, error));
    if (slot->memory && (!wished.memory || wished.memory > slot->memory))
        KC_CHECK(kc_job_argv_add(words, (const char *[]){memory, NULL}, error));
    return KC_OK;
}

kc_status kc_job_argv_add_job(kc_names *words, const kc_command *command, json_t *options,
                              const char *folder, const kc_job_slot *slot, bool has_launcher,
                              kc_error *error)
{
    json_t *uploads = find_inputs(command, folder);
    kc_status status = add_job(words, command, options, uploads, slot, has_launcher, error);
    json_decref(uploads);
    return status;
}
