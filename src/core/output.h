/* Output files that appear whole or not at all. */
#ifndef KC_CORE_OUTPUT_H
#define KC_CORE_OUTPUT_H

#include "core/error.h"

#include <stdbool.h>
#include <stdio.h>

/* Written under a temporary name beside the target, then renamed over it. The path "-" means
 * stdout; that, a pipe and a device are written in place. A zeroed one may be discarded. */
typedef struct {
    char *path;      /* as the user gave it */
    char *target;    /* with links followed; NULL when written in place */
    char *temporary; /* for libraries that open files by name; NULL when written in place */
    FILE *stream;
    bool has_leftovers;     /* temporary files from other machines */
    _Atomic size_t counted; /* by kc_output_count_bytes */
} kc_output;

/* Also removes the temporary files that killed runs left for the same target. Those from other
 * machines, whose writers may live, stay until the commit. */
kc_status kc_output_open(kc_output *output, const char *path, kc_error *error) KC_MUST_USE;

/* Removes those too, for a caller that holds a kc_lock on the target. */
void kc_output_remove_abandoned(const char *target);

kc_status kc_output_write(kc_output *output, const void *data, size_t length,
                          kc_error *error) KC_MUST_USE;

/* For a large output, on any thread. Every few MB it starts what is written on its way to the disk,
 * so that the commit has little left to wait for. */
void kc_output_count_bytes(kc_output *output, size_t length);

/* Fails if any write to the stream failed. */
kc_status kc_output_flush(kc_output *output, kc_error *error) KC_MUST_USE;

/* Flushes, syncs and renames. Releases `output` either way. */
kc_status kc_output_commit(kc_output *output, kc_error *error) KC_MUST_USE;

/* Leaves the target as it was. Harmless after a commit. */
void kc_output_discard(kc_output *output);

/* The error for a failed write to `path`, with the remedy that fits `error_number`. */
kc_status kc_output_fail(const char *path, int error_number, kc_error *error) KC_MUST_USE;

/* A usage error if both paths name one file, also through links. */
kc_status kc_output_check_not_input(const char *output, const char *input,
                                    kc_error *error) KC_MUST_USE;

/* Whether two open outputs would end as the same file. */
bool kc_outputs_are_one(const kc_output *first, const kc_output *second);

#endif
