/* Where each cell lies along the axes on which cells truly differ. */
#ifndef KC_ANALYSIS_PREPARE_CELL_STATES_H
#define KC_ANALYSIS_PREPARE_CELL_STATES_H

#include "io/matrix/read.h"

enum { KC_MOST_STATE_AXES = 32 };

typedef struct {
    int axes;      /* 0 if the cells differ by noise alone */
    float *scores; /* so many for one cell after another; free them also after a failure */
} kc_cell_states;

/* No value may be missing; counts must not be negative, nor all of a cell's be zero. */
kc_status kc_cell_states_find(kc_cell_states *states, const kc_dataset *dataset, bool has_counts,
                              int threads, kc_error *error) KC_MUST_USE;

#endif
