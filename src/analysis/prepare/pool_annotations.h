/* What pools of cells keep of their cells' annotations. */
#ifndef KC_ANALYSIS_PREPARE_POOL_ANNOTATIONS_H
#define KC_ANALYSIS_PREPARE_POOL_ANNOTATIONS_H

#include "analysis/prepare/pool_division.h"

/* Whether it holds labels, or so few numbers that they may stand for labels. */
bool kc_pool_annotations_are_labels(const kc_annotation *column);

/* Fills empty `pooled`, also with the column KC_POOLED_CELLS. */
kc_status kc_pool_annotations(kc_annotations *pooled, const kc_annotations *of_cells,
                              const kc_pools *pools, kc_error *error) KC_MUST_USE;

#endif
