/* A dataset's values a sample at a time, whether they are dense or sparse. */
#ifndef KC_IO_MATRIX_SAMPLES_H
#define KC_IO_MATRIX_SAMPLES_H

#include "io/matrix/read.h"

/* As kc_sparse_visit does. */
kc_status kc_dataset_visit(const kc_dataset *dataset, const bool *wanted, kc_sample_visitor *visit,
                           void *context, kc_error *error) KC_MUST_USE;

/* Visits at most so many samples, evenly spaced by name. */
kc_status kc_dataset_visit_some(const kc_dataset *dataset, int32_t most, kc_sample_visitor *visit,
                                void *context, kc_error *error) KC_MUST_USE;

/* Replaces the values by sparse ones, as `change` leaves them. It may be NULL. */
kc_status kc_dataset_make_sparse(kc_dataset *dataset, kc_sample_visitor *change, void *context,
                                 kc_error *error) KC_MUST_USE;

/* Refuses a dense matrix of this shape if it is past the limit on values, or past the memory that
 * the reader was given. */
kc_status kc_dataset_check_room(const kc_dataset *dataset, int64_t samples, size_t value_bytes,
                                kc_error *error) KC_MUST_USE;

/* Leaves dense values as they are. */
kc_status kc_dataset_make_dense(kc_dataset *dataset, kc_error *error) KC_MUST_USE;

/* Sets `*values` to a new dense matrix with a column for each group: its samples' sums or means. */
kc_status kc_dataset_sum_groups(const kc_dataset *dataset, const int32_t *group_of, int32_t groups,
                                bool averages, float **values, kc_error *error) KC_MUST_USE;

#endif
