/* What `kincc info` says of a matrix. */
#ifndef KC_IO_MATRIX_DESCRIBE_H
#define KC_IO_MATRIX_DESCRIBE_H

#include "io/matrix/read.h"

#include <stdbool.h>
#include <stdio.h>

/* Reads the matrix at `path` and prints its summary, as lines of text or as one JSON object. */
kc_status kc_matrix_describe(const char *path, const kc_read_options *options, bool json,
                             FILE *stream, kc_error *error) KC_MUST_USE;

#endif
