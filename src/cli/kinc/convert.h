/* kincc convert, between KINC's files and ours. */
#ifndef KC_CLI_KINC_CONVERT_H
#define KC_CLI_KINC_CONVERT_H

#include "core/command.h"
#include "io/kinc/set.h"

/* The second only prints help, and lists the flags that the native command lacks. */
extern const kc_command kc_kinc_convert_command, kc_kinc_convert_help;

/* Whether the command line names one of KINC's files. */
bool kc_kinc_convert_claims(int argc, char **argv);

/* The .csm may be NULL. `threads` is at least 1. */
kc_status kc_kinc_import_network(kc_kinc_paths paths, const char *output, int threads,
                                 kc_error *error) KC_MUST_USE;

/* Writes the files that have a path; a .ccm and a .cmx go together. */
kc_status kc_kinc_export_network(const char *input, kc_kinc_paths paths, int threads,
                                 kc_error *error) KC_MUST_USE;

#endif
