/* From a client's options to a command line. No word of it that a client gave can name a program,
 * or any file but its own upload: options are checked against the command's own table, and passed
 * as --name=value. */
#ifndef KC_SERVER_JOB_ARGV_H
#define KC_SERVER_JOB_ARGV_H

#include "core/command.h"
#include "server/job_slots.h"

#include <jansson.h>

/* The command for a kind of job, or a usage error. */
kc_status kc_job_argv_find(const char *kind, const kc_command **command,
                           kc_error *error) KC_MUST_USE;

/* The options for annotations, if the command has none of its own; or else NULL. Any job takes
 * annotations, for the explorer. */
const kc_option_group *kc_job_argv_further_groups(const kc_command *command);

/* Whether this option says how the inputs are read. */
bool kc_job_argv_is_for_reading(const kc_option *option);

/* Whether a client may set this option. */
bool kc_job_argv_allows(const kc_option *option);

typedef struct {
    char text[48];
} kc_upload_name;

/* For an option that names an input: the key of its upload in a request, and of its folder. */
kc_upload_name kc_job_argv_upload_name(const kc_option *option);

/* A usage error unless every option is allowed and has a value that the command takes.
 * `uploads` has a string for each input. `*backend` is the one that the options ask for, or auto.
 */
kc_status kc_job_argv_check(const kc_command *command, json_t *options, const json_t *uploads,
                            kc_backend_kind *backend, kc_error *error) KC_MUST_USE;

/* Adds words from a list that NULL ends. */
kc_status kc_job_argv_add(kc_names *words, const char *const *more, kc_error *error) KC_MUST_USE;

/* Adds all that follows the program in a kincc info that reads the inputs in `folder` as a job with
 * these options would. */
kc_status kc_job_argv_add_reading(kc_names *words, const kc_command *command, json_t *options,
                                  const char *folder, kc_error *error) KC_MUST_USE;

/* Adds all that follows the program in a job whose inputs lie in `folder`, but for its output. */
kc_status kc_job_argv_add_job(kc_names *words, const kc_command *command, json_t *options,
                              const char *folder, const kc_job_slot *slot, bool has_launcher,
                              kc_error *error) KC_MUST_USE;

#endif
