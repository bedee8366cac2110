/* A text matrix by KINC's rules: fields split at any white space, and nothing is left out. The
 * general reader could take a sample or a gene of such a file for a title or an annotation. */
#ifndef KC_ANALYSIS_KINC_PLAIN_MATRIX_H
#define KC_ANALYSIS_KINC_PLAIN_MATRIX_H

#include "core/model/matrix.h"
#include "io/text/stream.h"

typedef struct {
    const char *nan;
    int32_t samples; /* 0: the first line names them */
    bool contains_row_id;
} kc_kinc_plain_options;

/* Leaves `matrix` empty, which is no failure, if the text does not follow those rules. */
kc_status kc_kinc_plain_matrix_read(kc_matrix *matrix, kc_stream *stream,
                                    const kc_kinc_plain_options *options,
                                    kc_error *error) KC_MUST_USE;

#endif
