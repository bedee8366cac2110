/* KINC's commands, as the program's main file sees them. Nothing else includes this layer. */
#ifndef KC_CLI_KINC_KINC_H
#define KC_CLI_KINC_KINC_H

#include "core/command.h"

/* For the list of commands. Run them through kc_kinc_dispatch. */
extern const kc_command kc_kinc_run_command, kc_kinc_chunkrun_command, kc_kinc_dump_command,
    kc_kinc_settings_command;

/* True for KINC's own commands, and for `merge` and `convert` in the forms that concern KINC. */
bool kc_kinc_claims(int argc, char **argv);

/* `native_convert` prints its help before that of the conversions here. */
kc_status kc_kinc_dispatch(int argc, char **argv, const kc_command *native_convert,
                           kc_error *error) KC_MUST_USE;

#endif
