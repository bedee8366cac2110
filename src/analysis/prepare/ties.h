/* How much of a matrix lies on single values, such as zeros. */
#ifndef KC_ANALYSIS_PREPARE_TIES_H
#define KC_ANALYSIS_PREPARE_TIES_H

#include "core/model/matrix.h"
#include "core/model/params.h"

/* The share of the values within the bounds on expression that repeat their gene's commonest; or,
 * if that is more, their sample's, as zeros do once each sample has been shifted. */
kc_status kc_ties_measure(double *share, const kc_matrix *matrix, const kc_params *params,
                          kc_error *error) KC_MUST_USE;

#endif
