/* A gene's values or ranks over some samples, with a mean of 0 and a mean square of 1. */
#ifndef KC_CONTRAST_SCORES_H
#define KC_CONTRAST_SCORES_H

#include "kernels/portable.h"
#include "model/table.h"

/* A zeroed one may be freed. */
typedef struct {
    double *values;  /* by sample name, padded as in conditions/vectors.h */
    uint16_t *order; /* of the values, rising; only for ranks */
    double scale;    /* of ranks: by which the doubled ones were multiplied */
    double skew;     /* of values: Jarque and Bera's statistic, without a penalty for light tails */
} kc_scores;

/* Makes room for any gene of the table. Free it also after a failure. */
kc_status kc_scores_create(kc_scores *scores, const kc_table *table, kc_error *error) KC_MUST_USE;

/* Over the samples of the mask, in which the gene is present and varies. Returns `scores`. */
const kc_scores *kc_scores_fill(kc_scores *scores, const kc_table *table, int32_t gene,
                                const kc_word *mask);

/* A sample also pulls on Spearman's r by moving the ranks of those above it. Adds that part for the
 * gene `own`, centred. `work` is a vector. */
void kc_scores_add_rank_pulls(double *pulls, const kc_scores *own, const kc_scores *other, double r,
                              int32_t count, double *work);

void kc_scores_free(kc_scores *scores);

#endif
