/* Reads an expression matrix from a user's file, in any format of kincc-formats(7). */
#ifndef KC_IO_MATRIX_READ_H
#define KC_IO_MATRIX_READ_H

#include "model/matrix.h"

/* A zeroed one means: detect everything. */
typedef struct {
    int threads; /* 0: every core */
    int32_t duplicates;
} kc_read_options;

/* The path "-" means stdin. Logs one line on what it found. On failure `matrix` is left empty. */
kc_status kc_matrix_read(kc_matrix *matrix, const char *path, const kc_read_options *options,
                         kc_error *error) KC_MUST_USE;

#endif
