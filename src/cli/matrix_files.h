/* What convert and prepare share: a matrix with its annotations in, and the same out. */
#ifndef KC_CLI_MATRIX_FILES_H
#define KC_CLI_MATRIX_FILES_H

#include "cli/read_options.h"

typedef struct {
    const char *input, *output, *output_annotations, *log;
    int32_t format, threads;
    kc_read_options read;
    kc_join_options join;
} kc_matrix_files;

extern const kc_option kc_matrix_file_options[];

/* The groups of options, for settings that start with a kc_matrix_files. */
/* clang-format off */
#define KC_MATRIX_FILE_GROUPS \
    {"Files", kc_matrix_file_options, 0}, \
    {"Reading the matrix", kc_read_option_table, offsetof(kc_matrix_files, read)}, \
    {"Sample annotations", kc_join_option_table, offsetof(kc_matrix_files, join)}
/* clang-format on */

typedef kc_status (*kc_dataset_step)(kc_dataset *dataset, const void *context, kc_error *error);

/* Reads the input, applies `step` unless it is NULL, and writes the outputs. */
kc_status kc_matrix_files_run(kc_matrix_files *files, kc_dataset_step step, const void *context,
                              kc_error *error) KC_MUST_USE;

#endif
