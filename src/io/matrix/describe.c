#include "io/matrix/describe.h"

kc_status kc_matrix_describe(const char *path, const kc_read_options *options, bool json,
                             FILE *stream, kc_error *error)
{
    kc_matrix matrix;
    KC_CHECK(kc_matrix_read(&matrix, path, options, error));
    fprintf(stream, json ? "{\"genes\": %d, \"samples\": %d}\n" : "genes    %d\nsamples  %d\n",
            matrix.genes.count, matrix.samples.count);
    kc_matrix_free(&matrix);
    return KC_OK;
}
