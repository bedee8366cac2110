/* Annotation tables in users' files, which have a row for each sample. */
#ifndef KC_IO_ANNOTATIONS_JOIN_H
#define KC_IO_ANNOTATIONS_JOIN_H

#include "io/annotations/annotations.h"

/* A zeroed one means: no table. */
typedef struct {
    const char *path;          /* "-" means stdin */
    const char *sample_column; /* NULL: the column that names the most samples */
    const char *delimiter, *sheet;
    const char *missing; /* one more spelling of a missing cell */
} kc_join_options;

/* Adds the table's columns to `annotations`, which may hold those of the matrix's file already,
 * joined to `samples` by name. Logs what it found, and names the rows that match no sample, the
 * samples that have no row, and the rows that contradict each other; such cells are missing. */
kc_status kc_annotations_join(kc_annotations *annotations, const kc_names *samples,
                              const kc_join_options *options, kc_error *error) KC_MUST_USE;

#endif
