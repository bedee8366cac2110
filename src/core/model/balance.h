/* Balanced genes, whose Pearson's r is an edge's score: docs/method.md. A few strong trends lift
 * most pairs of a matrix; damping the leading components lets each gene's own partners stand out.
 */
#ifndef KC_CORE_MODEL_BALANCE_H
#define KC_CORE_MODEL_BALANCE_H

#include "core/model/matrix.h"
#include "core/model/params.h"

/* The most that kc_balance takes, with its result. */
size_t kc_balance_bytes(const kc_matrix *matrix);

/* A matrix of the same shape, with no gaps, whose values do not depend on the order of genes or
 * samples. It borrows the names: release only its `values`, with free(). Of the options, only the
 * bounds on expression count. */
kc_status kc_balance(kc_matrix *balanced, const kc_matrix *matrix, const kc_params *params,
                     int threads, kc_error *error) KC_MUST_USE;

/* The options under which r of balanced genes is the score. */
kc_params kc_balance_params(void);

#endif
