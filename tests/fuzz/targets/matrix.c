/* Any file as a matrix. Form feeds part it into the matrix, features.tsv and barcodes.tsv. Its
 * length chooses the options of a second reading. */
#include "../fuzz.h"

#include <stdio.h>

KC_FUZZ_TARGET(matrix)
{
    static const kc_read_options others[] = {
        {.transpose = true},
        {.id_column = "2", .duplicates = KC_DUPLICATES_MEAN},
        {.id_column = "none", .duplicates = KC_DUPLICATES_FIRST},
        {.header = KC_HEADER_NO, .duplicates = KC_DUPLICATES_MAX},
        {.header = KC_HEADER_YES, .decimal = KC_DECIMAL_COMMA},
        {.delimiter = "space", .decimal = KC_DECIMAL_POINT, .missing = "0"},
        {.ignore_columns = "2", .keep_columns = "3"},
    };
    kc_span rest = {(const char *)data, size}, matrix = rest;
    if (kc_span_starts(rest, "%%")) {
        matrix = kc_fuzz_take(&rest, '\f');
        kc_span features = kc_fuzz_take(&rest, '\f');
        kc_fuzz_file("features.tsv", features.data, features.length);
        kc_fuzz_file("barcodes.tsv", rest.data, rest.length);
    }
    kc_fuzz_read_matrix(kc_fuzz_file("matrix.mtx", matrix.data, matrix.length),
                        (kc_read_options){0});
    kc_fuzz_read_matrix(kc_fuzz_file("matrix.mtx", matrix.data, matrix.length),
                        others[size % KC_COUNT_OF(others)]);
}
