/* Leaves genes or samples out of a dataset, in place, and records why. */
#ifndef KC_IO_MATRIX_SUBSET_H
#define KC_IO_MATRIX_SUBSET_H

#include "io/matrix/read.h"

/* `what` must outlive the dataset. */
kc_status kc_dataset_omit(kc_dataset *dataset, const char *what, kc_span name, const char *reason,
                          kc_error *error) KC_MUST_USE;

/* With no reason, the caller records what goes. */
kc_status kc_dataset_keep_genes(kc_dataset *dataset, const bool *keep, const char *reason,
                                kc_error *error) KC_MUST_USE;
kc_status kc_dataset_keep_samples(kc_dataset *dataset, const bool *keep, const char *reason,
                                  kc_error *error) KC_MUST_USE;

#endif
