/* One of KINC's files, open for reading. Opening checks all but the records; errors name it. */
#ifndef KC_IO_KINC_FILE_H
#define KC_IO_KINC_FILE_H

#include "core/model/matrix.h"
#include "io/kinc/format.h"
#include "io/kinc/meta.h"

/* A zeroed one is closed. */
typedef struct {
    const char *path; /* the caller's */
    FILE *stream;
    kc_kinc_shape shape;
    bool little_floats;
    int64_t records, records_offset; /* an .emx has one for each gene */
    json_t *system, *user;
    kc_names genes, samples; /* only an .emx and a .ccm name their samples */
} kc_kinc_file;

/* True for a regular file that starts as KINC's do. */
bool kc_kinc_file_recognise(const char *path);

/* Close it also after a failure. */
kc_status kc_kinc_file_open(kc_kinc_file *file, const char *path, kc_kinc_kind kind,
                            kc_error *error) KC_MUST_USE;

/* `count` whole records from this row on. */
kc_status kc_kinc_file_read(const kc_kinc_file *file, int64_t row, size_t count, void *records,
                            kc_error *error) KC_MUST_USE;

/* One gene of an .emx as it is stored, infinities too. */
kc_status kc_kinc_file_gene(const kc_kinc_file *emx, int32_t gene, float *values,
                            kc_error *error) KC_MUST_USE;

/* An .emx as the engine takes it: infinite values become missing, with a warning, and repeated
 * names are made unique. Free `matrix` also after a failure. */
kc_status kc_kinc_file_matrix(const kc_kinc_file *emx, kc_matrix *matrix,
                              kc_error *error) KC_MUST_USE;

void kc_kinc_file_close(kc_kinc_file *file);

#endif
