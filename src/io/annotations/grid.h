/* A small table of any text, held whole. */
#ifndef KC_IO_ANNOTATIONS_GRID_H
#define KC_IO_ANNOTATIONS_GRID_H

#include "io/text/clean.h"
#include "io/text/record.h"

/* A zeroed one is empty. */
typedef struct {
    kc_names headings;
    kc_names cells; /* row after row */
    int32_t rows;
    int64_t header_line;
} kc_grid;

static inline kc_span kc_grid_cell(const kc_grid *grid, int32_t row, int32_t column)
{
    return kc_clean_span(&grid->cells, row * grid->headings.count + column);
}

/* Passes over titles, comments and blank rows. Free the grid also after a failure. */
kc_status kc_grid_read(kc_grid *grid, kc_records *records, kc_error *error) KC_MUST_USE;

/* Swaps rows and columns, so that the first column gives the headings. */
kc_status kc_grid_turn(kc_grid *grid, kc_error *error) KC_MUST_USE;

/* If the first row completes a header of two, where the upper one groups the columns, makes it the
 * header. `key` is the column of names, which names no sample there. */
kc_status kc_grid_lower_header(kc_grid *grid, int32_t key, kc_error *error) KC_MUST_USE;

void kc_grid_free(kc_grid *grid);

#endif
