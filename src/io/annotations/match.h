/* Finds the samples in a column of a table, also where R has changed their names on one side. */
#ifndef KC_IO_ANNOTATIONS_MATCH_H
#define KC_IO_ANNOTATIONS_MATCH_H

#include "io/annotations/grid.h"

typedef struct {
    const kc_names *samples;
    int32_t *sorted;
    kc_names respelt; /* as R's make.names would */
    int32_t *respelt_sorted;
    bool has_letters;   /* outside ASCII, which R therefore kept if it changed these names */
    int32_t *first_row; /* of each sample in the column that was matched last, or -1 */
    int32_t found;      /* samples that have one */
    int32_t changed;    /* of those, under another spelling */
} kc_sample_match;

/* Close it also after a failure. */
kc_status kc_sample_match_open(kc_sample_match *match, const kc_names *samples,
                               kc_error *error) KC_MUST_USE;

/* Gives each row its sample, or -1. A changed name counts only where it fits one to one. */
void kc_sample_match_column(kc_sample_match *match, const kc_grid *grid, int32_t column,
                            int32_t *sample_of_row);

void kc_sample_match_close(kc_sample_match *match);

#endif
