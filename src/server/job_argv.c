#include "server/job_argv.h"

#include "server/browse/json.h"
#include "server/files.h"

extern const kc_command kc_similarity_command;
extern const kc_command kc_network_command;

kc_status kc_job_argv_find(const char *kind, const kc_command **command, kc_error *error)
{
    const kc_command *const kinds[] = {&kc_similarity_command, &kc_network_command};
    for (size_t i = 0; i < KC_COUNT_OF(kinds); i++)
        if (strcmp((*command = kinds[i])->name, kind) == 0)
            return KC_OK;
    return kc_fail_usage(error, "'%s' is not a kind of job; give similarity or network", kind);
}

static bool is_among(const char *name, const char *const *names)
{
    while (*names && strcmp(*names, name) != 0)
        names++;
    return *names != NULL;
}

bool kc_job_argv_allows(const kc_option *option)
{
    /* Any other text could be a path, so an option that is new starts out refused. */
    static const char *const harmless[] = {"backend",
                                           "id-column",
                                           "columns",
                                           "encoding",
                                           "amx-encoding",
                                           "merge-by",
                                           "ignore-columns",
                                           "keep-columns",
                                           "delimiter",
                                           "missing-value",
                                           "sheet",
                                           "layer",
                                           "amx-sample-column",
                                           "amx-delimiter",
                                           "amx-sheet",
                                           "amx-missing",
                                           "feat-tests",
                                           "feat-types",
                                           "batch",
                                           "protect",
                                           "base",
                                           "groups",
                                           NULL};
    static const char *const the_servers[] = {"dry-run", "json", "progress", NULL};
    return option->kind == KC_OPTION_TEXT ? is_among(option->name, harmless)
                                          : !is_among(option->name, the_servers);
}

const kc_option *kc_job_argv_option(const kc_command *command, const char *name)
{
    for (const kc_option_group *group = command->groups; group->options; group++)
        for (const kc_option *option = group->options; option->name; option++)
            if (strcmp(option->name, name) == 0)
                return option;
    return NULL;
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
    if (json_is_number(value)) {
        snprintf(number, sizeof number, "%.15g", json_number_value(value));
        if (strtod(number, NULL) != json_number_value(value))
            snprintf(number, sizeof number, "%.17g", json_number_value(value));
    }
    const char *text = json_is_string(value)    ? json_string_value(value)
                       : json_is_boolean(value) ? (json_is_true(value) ? "true" : "false")
                                                : number;
    if (!*text || strlen(text) > LONGEST)
        return kc_fail_usage(error, "--%s takes a number, true, false or a short string", name);
    char *word = kc_memory_printf(error, "--%s=%s", name, text);
    kc_status status = word ? kc_names_add(words, word, strlen(word), error) : KC_FAILED;
    free(word);
    return status;
}

kc_status kc_job_argv_add_options(kc_names *words, const kc_command *command, json_t *options,
                                  kc_error *error)
{
    for (void *at = json_object_iter(options); at; at = json_object_iter_next(options, at)) {
        const kc_option *option = kc_job_argv_option(command, json_object_iter_key(at));
        if (option && kc_job_argv_allows(option))
            KC_CHECK(add_option(words, option->name, json_object_iter_value(at), error));
    }
    return KC_OK;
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

/* Where parsed settings hold this option, which the command must have. */
static const void *field_of(const kc_command *command, const void *settings, const char *name)
{
    for (const kc_option_group *group = command->groups;; group++)
        for (const kc_option *option = group->options; option->name; option++)
            if (strcmp(option->name, name) == 0)
                return (const char *)settings + group->offset + option->offset;
}

typedef struct {
    int32_t backend, threads;
    size_t memory;
} wishes;

static kc_status read_wishes(const kc_command *command, json_t *options, wishes *wished,
                             kc_error *error)
{
    kc_status status;
    kc_names words = {0};
    void *settings = NULL;
    KC_TRY(kc_job_argv_add(&words, (const char *[]){"", "", "--input=matrix", NULL}, error));
    KC_TRY(kc_job_argv_add_options(&words, command, options, error));
    KC_TRY(parse(command, &words, &settings, error));
    wished->threads = *(const int32_t *)field_of(command, settings, "threads");
    wished->memory = *(const size_t *)field_of(command, settings, "max-memory");
    if (kc_job_argv_option(command, "maxcorr") &&
        *(const double *)field_of(command, settings, "mincorr") >
            *(const double *)field_of(command, settings, "maxcorr"))
        KC_TRY(kc_fail_usage(error, "--mincorr is above --maxcorr, so there could be no edge"));
    status = kc_options_choose("backend", kc_backend_names,
                               *(const char *const *)field_of(command, settings, "backend"),
                               &wished->backend, error);
cleanup:
    free(settings);
    kc_names_free(&words);
    return status;
}

kc_status kc_job_argv_check(const kc_command *command, json_t *options, kc_backend_kind *backend,
                            kc_error *error)
{
    wishes wished;
    for (void *at = json_object_iter(options); at; at = json_object_iter_next(options, at)) {
        const char *name = json_object_iter_key(at);
        const kc_option *option = kc_job_argv_option(command, name);
        if (!option)
            return kc_fail_usage(error, "a %s job has no option '%s'", command->name, name);
        if (!kc_job_argv_allows(option))
            return kc_fail_usage(
                error,
                "a job cannot set --%s; fetch its network, and do that step on your own machine",
                name);
    }
    KC_CHECK(read_wishes(command, options, &wished, error));
    *backend = wished.backend;
    return KC_OK;
}

kc_status kc_job_argv_add_job(kc_names *words, const kc_command *command, json_t *options,
                              const char *folder, const kc_job_slot *slot, bool has_launcher,
                              kc_error *error)
{
    kc_path table = kc_path_of("%s/annotations", folder);
    char backend[32], threads[32], memory[48];
    wishes wished;
    KC_CHECK(read_wishes(command, options, &wished, error));
    KC_CHECK(
        kc_job_argv_add(words, (const char *[]){command->name, "--input=matrix", NULL}, error));
    if (kc_path_if_present(&table) && kc_job_argv_option(command, "amx"))
        KC_CHECK(kc_job_argv_add(words, (const char *[]){"--amx=annotations", NULL}, error));
    KC_CHECK(kc_job_argv_add_options(words, command, options, error));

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
