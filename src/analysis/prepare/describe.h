/* What `kincc info` says of a matrix. */
#ifndef KC_ANALYSIS_PREPARE_DESCRIBE_H
#define KC_ANALYSIS_PREPARE_DESCRIBE_H

#include "io/matrix/read.h"

#include <stdbool.h>
#include <stdio.h>

/* Prints a summary, as lines of text or as one JSON object. Sparse values become dense, unless they
 * are of cells. */
kc_status kc_matrix_describe(kc_dataset *dataset, bool json, FILE *stream,
                             kc_error *error) KC_MUST_USE;

#endif
