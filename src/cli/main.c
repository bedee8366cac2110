/* The table of subcommands, and the exit status. */
#include "config.h"

#include "cli/kinc/kinc.h"
#include "core/command.h"
#include "core/log.h"
#include "core/memory.h"
#include "core/output.h"
#include "kernels/spec.h"
#include "workflow/steps.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

extern const kc_command kc_extract_command;
extern const kc_command kc_info_command;
extern const kc_command kc_merge_command;
extern const kc_command kc_view_command;
extern const kc_command kc_serve_command;
extern const kc_command kc_submit_command;
extern const kc_command kc_jobs_command;
extern const kc_command kc_simulate_command;
extern const kc_command kc_doctor_command;
extern const kc_command kc_verify_command;
extern const kc_command kc_diff_command;
extern const kc_command kc_explain_command;

static const struct {
    const char *heading; /* starts a group in --help */
    const char *step;    /* or else: */
    const kc_command *command;
} commands[] = {
    {"START HERE (most people need only these three)", "network", NULL},
    {NULL, NULL, &kc_view_command},
    {NULL, NULL, &kc_extract_command},
    {"Build a network step by step", "similarity", NULL},
    {NULL, NULL, &kc_info_command},
    {NULL, NULL, &kc_merge_command},
    {"Choose which edges to keep", "fdr", NULL},
    {NULL, "rmt", NULL},
    {NULL, "powerlaw", NULL},
    {NULL, "corrpower", NULL},
    {"Tie edges to conditions", "cond-test", NULL},
    {NULL, "filter-bias", NULL},
    {NULL, "rank", NULL},
    {NULL, "contrast", NULL},
    {"Get answers from a network", "modules", NULL},
    {NULL, "preserve", NULL},
    {NULL, "propagate", NULL},
    {"Share a machine with a lab", NULL, &kc_serve_command},
    {NULL, NULL, &kc_submit_command},
    {NULL, NULL, &kc_jobs_command},
    {"Get a matrix ready", "convert", NULL},
    {NULL, "prepare", NULL},
    {NULL, NULL, &kc_simulate_command},
    {"Check a result or a machine", NULL, &kc_verify_command},
    {NULL, NULL, &kc_diff_command},
    {NULL, NULL, &kc_explain_command},
    {NULL, NULL, &kc_doctor_command},
    {"Run KINC's scripts and read its files", NULL, &kc_kinc_run_command},
    {NULL, NULL, &kc_kinc_chunkrun_command},
    {NULL, NULL, &kc_kinc_dump_command},
    {NULL, NULL, &kc_kinc_settings_command},
};

static const kc_command *command_at(size_t i)
{
    return commands[i].step ? kc_steps_command(commands[i].step) : commands[i].command;
}

static void print_overview(FILE *stream)
{
    fputs("Usage: kincc COMMAND [OPTIONS]\n\n"
          "Builds gene co-expression networks: the same bytes on any hardware.\n",
          stream);
    for (size_t i = 0; i < KC_COUNT_OF(commands); i++) {
        if (commands[i].heading)
            fprintf(stream, "\n%s:\n", commands[i].heading);
        fprintf(stream, "  %-12s%s\n", command_at(i)->name, command_at(i)->summary);
    }
    fputs("\nA first run:\n"
          "    kincc network --input matrix.tsv --amx samples.tsv --output results\n"
          "    kincc view results\n"
          "\nSee kincc COMMAND --help, kincc --version and man kincc.\n",
          stream);
}

static kc_status run_named(int argc, char **argv, kc_error *error)
{
    const char *name = argv[1], *near = NULL;
    for (size_t i = 0; i < KC_COUNT_OF(commands); i++) {
        const kc_command *command = command_at(i);
        if (strcmp(name, command->name) == 0)
            return kc_command_run(command, argc, argv, error);
        if (kc_options_resemble(name, strlen(name), command->name))
            near = command->name;
    }
    if (near)
        return kc_fail_usage(error, "unknown command '%s'; did you mean %s?", name, near);
    return kc_fail_usage(error, "unknown command '%s'; kincc --help lists the commands", name);
}

static kc_status dispatch(int argc, char **argv, kc_error *error)
{
    if (argc < 2) {
        print_overview(stderr);
        return KC_USAGE;
    }
    if (kc_kinc_claims(argc, argv))
        return kc_kinc_dispatch(argc, argv, kc_steps_command("convert"), error);
    if (strcmp(argv[1], "help") == 0 && argc > 2)
        return run_named(3, (char *[]){argv[0], argv[2], "--help", NULL}, error);
    if (strcmp(argv[1], "help") == 0 || strcmp(argv[1], "--help") == 0 ||
        strcmp(argv[1], "-h") == 0)
        print_overview(stdout);
    else if (strcmp(argv[1], "--version") == 0)
        printf("kincc %s (numeric spec %d; back ends: %s)\n", PACKAGE_VERSION, KC_SPEC_VERSION,
               KC_BUILT_BACKENDS);
    else
        return run_named(argc, argv, error);
    return KC_OK;
}

/* The next file to be opened would take a closed stream's number, and get what is meant for it.
 * The stand-in is opened the wrong way round, so that using it still fails. */
static void fill_closed_streams(void)
{
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        if (fcntl(stream, F_GETFD) < 0 && open("/dev/null", stream ? O_RDONLY : O_WRONLY) < 0)
            _exit(KC_FAILED);
}

int main(int argc, char **argv)
{
    fill_closed_streams();
    /* A file-size limit should be a write error with a message, like a full disk. */
    signal(SIGXFSZ, SIG_IGN);

    kc_error error = {""};
    kc_status status = dispatch(argc, argv, &error);
    if (status == KC_OK && (fflush(stdout) != 0 || ferror(stdout)))
        status = kc_output_fail("stdout", errno, &error);
    /* Every rank sees the same command line. The first reports it: if another failed before that,
     * the launcher would end the first in mid-sentence. */
    if (status == KC_USAGE && kc_command_is_worker_rank())
        return KC_OK;
    if (status != KC_OK && error.message[0])
        kc_log_error("%s", error.message);
    return (int)status;
}
