/* A subcommand: its help, its options, and the function that runs it. */
#ifndef KC_CORE_COMMAND_H
#define KC_CORE_COMMAND_H

#include "core/options.h"

typedef struct {
    const char *name;
    const char *summary;     /* one line, for the list of commands */
    const char *synopsis;    /* what follows "kincc NAME" */
    const char *description; /* wrapped when printed; a newline starts a paragraph */
    const kc_option_group *groups;
    size_t settings_size;
    int min_operands, max_operands;
    bool on_every_rank;  /* under mpirun; otherwise the first runs it alone */
    bool parses_itself;  /* `run` gets zeroed settings, and only argc and argv */
    const void *context; /* for `run`, in its arguments */
    /* To fail with no message, as when it was already printed, leave the error empty. */
    kc_status (*run)(void *settings, const kc_arguments *arguments, kc_error *error);
} kc_command;

/* Parses argv[2] on and runs the command, or prints its help. */
kc_status kc_command_run(const kc_command *command, int argc, char **argv,
                         kc_error *error) KC_MUST_USE;

/* True for every process of a launch but the first, so that a usage error is printed once. */
bool kc_command_is_worker_rank(void);

#endif
