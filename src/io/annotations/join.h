/* Users' tables of annotations, with a row or a column for each sample. */
#ifndef KC_IO_ANNOTATIONS_JOIN_H
#define KC_IO_ANNOTATIONS_JOIN_H

#include "io/annotations/annotations.h"
#include "io/annotations/grid.h"

/* A zeroed one means: no table. */
typedef struct {
    const char *path;          /* "-" means stdin */
    const char *sample_column; /* NULL: the column that names the most samples */
    const char *encoding, *delimiter, *sheet;
    const char *missing; /* one more spelling of a missing cell */
} kc_join_options;

/* A zeroed one names no sample, and joins nothing. Close it also after a failure. */
typedef struct {
    kc_join_options options;
    kc_grid grid;
    char delimiter;
} kc_sample_sheet;

kc_status kc_sample_sheet_open(kc_sample_sheet *sheet, const kc_join_options *options,
                               kc_error *error) KC_MUST_USE;

/* Counts the names that a join would give a row, and marks them in `named` unless it is NULL. */
kc_status kc_sample_sheet_find(kc_sample_sheet *sheet, const kc_names *names, bool *named,
                               int32_t *count, kc_error *error) KC_MUST_USE;

/* Adds the table's columns to `annotations`, which may hold those of the matrix's file already,
 * joined to `samples` by name. Logs what it found, and names the rows that match no sample, the
 * samples that have no row, and the rows that contradict each other; such cells are missing. */
kc_status kc_sample_sheet_join(kc_sample_sheet *sheet, kc_annotations *annotations,
                               const kc_names *samples, kc_error *error) KC_MUST_USE;

void kc_sample_sheet_close(kc_sample_sheet *sheet);

/* Opens, joins and closes. */
kc_status kc_annotations_join(kc_annotations *annotations, const kc_names *samples,
                              const kc_join_options *options, kc_error *error) KC_MUST_USE;

#endif
