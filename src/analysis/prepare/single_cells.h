/* Whether a matrix's samples are single cells, and whether their counts can be had. */
#ifndef KC_ANALYSIS_PREPARE_SINGLE_CELLS_H
#define KC_ANALYSIS_PREPARE_SINGLE_CELLS_H

#include "io/matrix/read.h"

enum { KC_LEAST_FOR_BANDS = 80 }; /* the samples that equal depth needs without counts */

typedef enum {
    KC_COUNTS_LOST,
    KC_COUNTS_PLAIN,  /* also estimated ones */
    KC_COUNTS_SCALED, /* by a factor for each sample, and perhaps then logged as log(x + 1) */
} kc_counts_form;

typedef struct {
    bool are_cells; /* or pools of them */
    bool has_zeros; /* enough to tell depth by, and nothing below them */
    kc_counts_form counts;
    double log_unit; /* of scaled counts: the natural log of the base; 0 if they are not logged */
} kc_single_cells;

/* From some hundreds of samples, evenly spaced by name. */
kc_status kc_single_cells_examine(kc_single_cells *found, const kc_dataset *dataset,
                                  kc_error *error) KC_MUST_USE;

/* Gives the samples the annotation KC_POOLED_CELLS, unless they have it. */
kc_status kc_single_cells_mark(kc_dataset *dataset, kc_error *error) KC_MUST_USE;

/* The least cells in a pool, by default; 1 if they are too few to pool. */
int32_t kc_single_cells_pool_size(int32_t cells);

#endif
