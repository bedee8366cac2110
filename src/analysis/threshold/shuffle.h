/* The edges that chance gives: those of matrices in which no gene depends on another. They depend
 * on the seed and on names, not on the order of rows or columns, nor on the devices. */
#ifndef KC_ANALYSIS_THRESHOLD_SHUFFLE_H
#define KC_ANALYSIS_THRESHOLD_SHUFFLE_H

#include "engine/engine.h"

/* Each gene's values move among the samples in which it is present and within the bounds on
 * expression, so that pairs keep their numbers of samples. It has `copies` of so many `genes`,
 * drawn at random and shuffled apart. Release it with kc_matrix_free. */
kc_status kc_shuffle_matrix(kc_matrix *shuffled, const kc_matrix *matrix, const kc_params *params,
                            int32_t genes, int32_t copies, uint64_t seed,
                            kc_error *error) KC_MUST_USE;

/* Adds shuffles of the task's matrix to its histogram, until that has seen `pairs` or more. The
 * counts also depend on the numbers that were asked for before. With a `least_r` the screen makes
 * pairs cheap beside shuffling, so it takes all pairs of some genes, not some pairs of all. */
kc_status kc_shuffle_count(kc_engine *engine, kc_task task, uint64_t seed, int64_t pairs,
                           kc_error *error) KC_MUST_USE;

#endif
