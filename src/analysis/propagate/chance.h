/* How often random seeds, of like degree, score a gene as highly as the real seeds do. */
#ifndef KC_ANALYSIS_PROPAGATE_CHANCE_H
#define KC_ANALYSIS_PROPAGATE_CHANCE_H

#include "analysis/propagate/propagate.h"

/* Fills `log_p`, which like `scores` is by vertex; it is NaN for a seed and for a gene with no
 * link. `seeds` is by gene. */
kc_status kc_propagation_test(kc_propagator *propagator, const kc_graph *graph, const bool *seeds,
                              const double *scores, int32_t draws, double *log_p,
                              kc_error *error) KC_MUST_USE;

#endif
