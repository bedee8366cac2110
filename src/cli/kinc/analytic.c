#include "cli/kinc/analytic.h"

#include "core/log.h"
#include "core/output.h"
#include "io/journal/job.h"
#include "io/kinc/origin.h"
#include "io/text/number.h"

#include <libgen.h>
#include <limits.h>

static const kc_kinc_analytic *const analytics[] = {
    &kc_kinc_import_emx, &kc_kinc_export_emx, &kc_kinc_similarity, &kc_kinc_corrpower,
    &kc_kinc_cond_test,  &kc_kinc_rmt,        &kc_kinc_powerlaw,   &kc_kinc_extract,
    &kc_kinc_export_cmx, &kc_kinc_import_cmx, &kc_kinc_export_cpm,
};

static const struct {
    const char *name, *numbers;
    int number_count;
} verbs[] = {{"run", "", 0}, {"chunkrun", "I N ", 2}, {"merge", "N ", 1}};

#define SETTINGS kc_kinc_call
const kc_option kc_kinc_running_options[] = {
    KC_KINC_COUNT("threads", threads, 0, 4096, NULL, "threads to use (default: every core)"),
    KC_KINC_TEXT("chunkdir", chunkdir, "FOLDER", ".", "where chunkrun and merge keep the shares"),
    KC_KINC_TEXT("chunkpre", chunkpre, "TEXT", "chunk", "what a share's name starts with"),
    KC_KINC_TEXT("chunkext", chunkext, "TEXT", "abd", "its extension"),
    {0},
};

typedef struct {
    kc_kinc_call call;
    max_align_t own[];
} all_settings;

/* Stands for an empty value while the options are parsed, as KINC takes those and we do not. */
static char blank[] = "(empty)";

const kc_kinc_analytic *kc_kinc_analytic_find(const char *name)
{
    for (size_t i = 0; i < KC_COUNT_OF(analytics); i++)
        if (strcmp(name, analytics[i]->name) == 0)
            return analytics[i];
    return NULL;
}

void kc_kinc_analytic_print_list(bool only_chunked)
{
    puts("\nAnalytics (kincc run ANALYTIC --help lists the flags of one):");
    for (size_t i = 0; i < KC_COUNT_OF(analytics); i++)
        if (analytics[i]->runs_in_chunks || !only_chunked)
            printf("  %-12s%s\n", analytics[i]->name, analytics[i]->summary);
}

char *kc_kinc_chunk_path(const kc_kinc_call *call, int32_t part, kc_error *error)
{
    return kc_memory_printf(error, "%s/%s%d.%s", *call->chunkdir ? call->chunkdir : ".",
                            call->chunkpre, part, call->chunkext);
}

static const char *path_of(const kc_option *option, const void *settings, const char *role)
{
    bool has_role = option->placeholder && kc_span_starts(kc_span_of(option->placeholder), role);
    return has_role ? *(const char *const *)((const char *)settings + option->offset) : NULL;
}

/* Where a file is, or will be. */
static void resolve(const char *path, char resolved[2 * PATH_MAX])
{
    char folder[PATH_MAX];
    const char *slash = strrchr(path, '/');
    snprintf(folder, sizeof folder, "%s", path);
    if (realpath(path, resolved))
        return;
    size_t length = realpath(dirname(folder), resolved) ? strlen(resolved) : 0;
    snprintf(resolved + length, PATH_MAX, "/%s", slash && length ? slash + 1 : path);
}

kc_status kc_kinc_check_paths(const kc_option *options, const void *settings, kc_error *error)
{
    for (const kc_option *one = options; one->name; one++) {
        const char *output = path_of(one, settings, "OUT");
        for (const kc_option *other = options; output && other->name; other++) {
            const char *input = path_of(other, settings, "IN");
            const char *second = other > one ? path_of(other, settings, "OUT") : NULL;
            char places[2][2 * PATH_MAX];
            if (input)
                KC_CHECK(kc_output_check_not_input(output, input, error));
            if (!second)
                continue;
            resolve(output, places[0]);
            resolve(second, places[1]);
            if (strcmp(places[0], places[1]) == 0)
                return kc_fail_usage(error, "--%s and --%s are the same file; name two", one->name,
                                     other->name);
        }
    }
    return KC_OK;
}

static void stand_in_for_blanks(const kc_option *options, int argc, char **argv)
{
    for (int i = 3; i < argc; i++)
        for (const kc_option *option = options; !*argv[i] && option->name; option++)
            if (strncmp(argv[i - 1], "--", 2) == 0 && strcmp(argv[i - 1] + 2, option->name) == 0 &&
                !option->required)
                argv[i] = option->kind == KC_OPTION_BOOL   ? "false"
                          : option->kind == KC_OPTION_TEXT ? blank
                                                           : argv[i];
}

static void restore_blanks(const kc_option *options, void *settings)
{
    for (const kc_option *option = options; option->name; option++) {
        void *field = (char *)settings + option->offset;
        if (option->kind == KC_OPTION_TEXT && *(const char **)field == blank)
            *(const char **)field = option->initial ? "" : NULL;
    }
}

static const char *typed_value(const kc_option *option, const kc_arguments *arguments)
{
    const char *value = option->initial ? option->initial : "";
    size_t length = strlen(option->name);
    for (int i = 2; i < arguments->argc; i++) {
        const char *word = arguments->argv[i];
        if (strncmp(word, "--", 2) != 0 || strncmp(word + 2, option->name, length) != 0)
            continue;
        if (word[2 + length] == '=')
            value = word + 3 + length;
        else if (!word[2 + length] && i + 1 < arguments->argc)
            value = arguments->argv[i + 1];
    }
    /* KINC would read "no" and "off" back as true. */
    if (option->kind == KC_OPTION_BOOL &&
        kc_span_among(kc_span_of(value), (const char *[]){"no", "off", NULL}))
        return "false";
    return value == blank ? "" : value;
}

static json_t *describe(const kc_kinc_analytic *analytic, const kc_arguments *arguments)
{
    json_t *options = json_object();
    for (const kc_option *option = analytic->options; option->name; option++)
        kc_json_set(&options, option->name, kc_json_text(typed_value(option, arguments)));
    return kc_kinc_origin_make(analytic->title, options);
}

/* Reads "VERB [I] [N] ANALYTIC". */
static kc_status parse_head(int argc, char **argv, kc_kinc_call *call,
                            const kc_kinc_analytic **analytic, kc_error *error)
{
    int64_t numbers[2] = {0};
    call->verb = KC_KINC_RUN;
    while (call->verb < KC_KINC_MERGE && strcmp(argv[1], verbs[call->verb].name) != 0)
        call->verb++;
    int count = verbs[call->verb].number_count;
    bool is_whole = argc > 2 + count;
    for (int i = 0; is_whole && i < count; i++)
        is_whole = kc_number_parse_count(kc_span_of(argv[2 + i]), &numbers[2 - count + i]);
    if (!is_whole)
        return kc_fail_usage(error, "write it as: kincc %s %sANALYTIC FLAGS; see kincc run --help",
                             argv[1], verbs[call->verb].numbers);
    const char *name = argv[2 + count];
    if (!(*analytic = kc_kinc_analytic_find(name))) {
        for (size_t i = 0; i < KC_COUNT_OF(analytics); i++)
            if (kc_options_resemble(name, strlen(name), analytics[i]->name))
                return kc_fail_usage(error, "unknown analytic '%s'; did you mean %s?", name,
                                     analytics[i]->name);
        return kc_fail_usage(error, "unknown analytic '%s'; kincc run --help lists them", name);
    }
    if (count > 0 && !(*analytic)->runs_in_chunks)
        return kc_fail_usage(error, "%s does not run in chunks; use kincc run %s", name, name);
    if (count > 0 && (numbers[1] > KC_MAX_PARTS || numbers[0] >= numbers[1]))
        return kc_fail_usage(error, "N must be from 1 to %d, and I from 0 to N - 1", KC_MAX_PARTS);
    call->part = (int32_t)numbers[0];
    call->parts = (int32_t)numbers[1];
    return KC_OK;
}

static kc_status run(void *untyped, const kc_arguments *arguments, kc_error *error)
{
    all_settings *settings = untyped;
    kc_kinc_call *call = &settings->call;
    const kc_kinc_analytic *analytic;
    KC_CHECK(parse_head(arguments->argc, arguments->argv, call, &analytic, error));
    restore_blanks(analytic->options, settings->own);
    restore_blanks(kc_kinc_running_options, call);
    KC_CHECK(kc_kinc_check_paths(analytic->options, settings->own, error));
    if (!kc_command_is_worker_rank())
        kc_log_info("this is KINC's %s; %s", analytic->name, analytic->advice);
    else if (!analytic->runs_on_every_rank || call->verb == KC_KINC_MERGE)
        return KC_OK;
    if (!(call->origin = describe(analytic, arguments)))
        return kc_fail(error, "out of memory");
    kc_status status = analytic->run(settings->own, call, error);
    json_decref(call->origin);
    return status;
}

kc_status kc_kinc_analytic_run(int argc, char **argv, kc_error *error)
{
    kc_kinc_call call;
    const kc_kinc_analytic *analytic;
    KC_CHECK(parse_head(argc, argv, &call, &analytic, error));
    stand_in_for_blanks(analytic->options, argc, argv);
    stand_in_for_blanks(kc_kinc_running_options, argc, argv);

    kc_option_group groups[4] = {
        {"KINC's flags", analytic->options, .offset = offsetof(all_settings, own)}};
    if (analytic->runs_in_chunks) {
        groups[1] =
            (kc_option_group){"In place of KINC's settings", kc_kinc_running_options, .offset = 0};
        groups[2] = (kc_option_group){"Devices and memory", analytic->own_options,
                                      .offset = groups[0].offset};
    }
    char synopsis[64], description[512];
    snprintf(synopsis, sizeof synopsis, "%s%s FLAGS", verbs[call.verb].numbers, analytic->name);
    snprintf(description, sizeof description, "KINC's %s: %s.\nFor new work, %s.", analytic->name,
             analytic->summary, analytic->advice);
    int operands = 1 + verbs[call.verb].number_count;
    kc_command command = {.name = argv[1],
                          .synopsis = synopsis,
                          .description = description,
                          .groups = groups,
                          .settings_size = sizeof(all_settings) + analytic->settings_size,
                          .min_operands = operands,
                          .max_operands = operands,
                          .on_every_rank = true,
                          .run = run};
    return kc_command_run(&command, argc, argv, error);
}
