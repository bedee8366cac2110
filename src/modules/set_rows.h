/* The rows of a file of gene sets. Where the known genes stand tells its delimiter and layout. */
#ifndef KC_MODULES_SET_ROWS_H
#define KC_MODULES_SET_ROWS_H

#include "io/text/source.h"

typedef struct {
    kc_names lines; /* without comments */
    int32_t first;  /* the first that is not a heading */
    char delimiter;
    bool is_numbered; /* R's row numbers stand first, and are left out of the cells */
    kc_names cells;   /* of the line that was split last */
    kc_names genes;   /* the known ones, sorted */
} kc_set_rows;

/* Settles `*layout` if it is KC_SETS_AUTO. Close the rows also after a failure. */
kc_status kc_set_rows_open(kc_set_rows *rows, const char *path, const kc_names *genes,
                           int32_t *layout, kc_error *error) KC_MUST_USE;

kc_status kc_set_rows_split(kc_set_rows *rows, int32_t line, kc_error *error) KC_MUST_USE;

/* Takes the next known gene from a cell, which may list several, and gives its place in order of
 * name; -1 at the end. */
int32_t kc_set_rows_next_gene(const kc_set_rows *rows, kc_span *rest);

void kc_set_rows_close(kc_set_rows *rows);

#endif
