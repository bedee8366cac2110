/* Matrices in which no gene depends on another, and the pairs to score in them. They depend on the
 * seed and on names, not on the order of rows or columns. */
#ifndef KC_ANALYSIS_THRESHOLD_SHUFFLE_H
#define KC_ANALYSIS_THRESHOLD_SHUFFLE_H

#include "core/model/matrix.h"
#include "core/model/pairs.h"
#include "core/model/params.h"

/* One shuffled matrix. Every gene is in equally many of its pairs. Plain data. */
typedef struct {
    int32_t genes;
    int32_t copies;   /* of each gene, shuffled apart, so that a small matrix gives many pairs */
    int32_t partners; /* each gene is paired with this many that follow it in a ring; 0: with all */
} kc_shuffle;

/* One of about `wanted` pairs, or as many as one matrix gives. */
kc_shuffle kc_shuffle_plan(int32_t genes, int64_t wanted, const kc_params *params);

/* The pairs to score, and those of them that count: two copies of one gene do not. */
int64_t kc_shuffle_scored_pairs(kc_shuffle shuffle);
int64_t kc_shuffle_counted_pairs(kc_shuffle shuffle);

static inline bool kc_shuffle_counts(kc_shuffle shuffle, const kc_edge *edge)
{
    return shuffle.copies == 1 || (edge->source - edge->target) % shuffle.genes != 0;
}

/* With `partners`; otherwise pairs have their usual numbers. */
kc_pair kc_shuffle_ring_pair(kc_shuffle shuffle, int64_t number);

/* Each gene's values move among the samples in which it is present and within the bounds on
 * expression, so that pairs keep their numbers of samples. Release it with kc_matrix_free. */
kc_status kc_shuffle_matrix(kc_matrix *shuffled, const kc_matrix *matrix, const kc_params *params,
                            kc_shuffle shuffle, uint64_t seed, kc_error *error) KC_MUST_USE;

#endif
