/* Tells KINC's command lines from ours, and sends each to its command. */
#include "cli/kinc/kinc.h"

#include "cli/kinc/analytic.h"
#include "cli/kinc/convert.h"
#include "core/log.h"
#include "io/text/span.h"

#include <stdio.h>

static const kc_option_group running_groups[] = {
    {"With similarity, corrpower and cond-test", kc_kinc_running_options, .offset = 0}, {0}};

const kc_command kc_kinc_run_command = {
    .name = "run",
    .summary = "run one of KINC's analytics, with its flags, files and science",
    .synopsis = "ANALYTIC FLAGS",
    .description = "Runs a command line that was written for KINC 3.4, also under mpirun. The "
                   "science is KINC's, so that published numbers come out again.",
    .groups = running_groups,
};

const kc_command kc_kinc_chunkrun_command = {
    .name = "chunkrun",
    .summary = "run one share of one of KINC's analytics",
    .synopsis = "I N ANALYTIC FLAGS",
    .description = "Computes share I of N, counting from 0, into chunkI.abd. When all are done, "
                   "kincc merge N ANALYTIC with the same flags writes the outputs.",
    .groups = running_groups,
};

static bool is(const char *word, const char *const *words)
{
    return kc_span_among(kc_span_of(word), words);
}

static bool is_help_flag(const char *word)
{
    return is(word, (const char *[]){"--help", "-h", NULL});
}

/* Ours takes flags and paths; KINC's starts with a number and an analytic. */
static bool is_kinc_merge(int argc, char **argv)
{
    return argc > 3 && argv[2][0] != '-' &&
           (kc_kinc_analytic_find(argv[3]) || kc_kinc_analytic_find(argv[2]));
}

bool kc_kinc_claims(int argc, char **argv)
{
    static const char *const own[] = {"run", "chunkrun", "dump", "settings", "inject", NULL};
    bool asks_help = argc > 2 && strcmp(argv[1], "help") == 0;
    const char *name = argc > 1 ? argv[1 + asks_help] : "";
    if (strcmp(name, "merge") == 0)
        return asks_help ? argc > 3 : is_kinc_merge(argc, argv);
    if (strcmp(name, "convert") == 0)
        return asks_help || (argc == 3 && is_help_flag(argv[2])) ||
               kc_kinc_convert_claims(argc, argv);
    for (const char *const *known = own; *known; known++)
        if (strcmp(name, *known) == 0)
            return true;
    return false;
}

static kc_status inject(void)
{
    kc_log_warning("inject changes nothing, as in KINC 3.4, which never saves what it injects");
    return KC_OK;
}

static kc_status run_named(int argc, char **argv, const kc_command *native_convert, kc_error *error)
{
    const char *name = argv[1];
    bool asks_help = argc == 3 && is_help_flag(argv[2]), is_chunk = strcmp(name, "chunkrun") == 0;
    if (strcmp(name, "convert") == 0) {
        if (asks_help) {
            KC_CHECK(kc_command_run(native_convert, argc, argv, error));
            putchar('\n');
        }
        return kc_command_run(asks_help ? &kc_kinc_convert_help : &kc_kinc_convert_command, argc,
                              argv, error);
    }
    if (strcmp(name, "dump") == 0)
        return kc_command_run(&kc_kinc_dump_command, argc, argv, error);
    if (strcmp(name, "settings") == 0)
        return kc_command_run(&kc_kinc_settings_command, argc, argv, error);
    if (strcmp(name, "inject") == 0)
        return inject();
    if (!asks_help)
        return kc_kinc_analytic_run(argc, argv, error);
    KC_CHECK(kc_command_run(is_chunk ? &kc_kinc_chunkrun_command : &kc_kinc_run_command, argc, argv,
                            error));
    kc_kinc_analytic_print_list(is_chunk);
    return KC_OK;
}

kc_status kc_kinc_dispatch(int argc, char **argv, const kc_command *native_convert, kc_error *error)
{
    if (strcmp(argv[1], "help") != 0)
        return run_named(argc, argv, native_convert, error);
    if (argc > 3 && is(argv[2], (const char *[]){"run", "chunkrun", "merge", NULL}))
        return run_named(4, (char *[]){argv[0], "run", argv[3], "--help", NULL}, NULL, error);
    return run_named(3, (char *[]){argv[0], argv[2], "--help", NULL}, native_convert, error);
}
