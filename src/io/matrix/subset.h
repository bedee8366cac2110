/* Leaves genes or samples out of a dataset, in place. */
#ifndef KC_IO_MATRIX_SUBSET_H
#define KC_IO_MATRIX_SUBSET_H

#include "io/matrix/read.h"

void kc_dataset_keep_genes(kc_dataset *dataset, const bool *keep);
void kc_dataset_keep_samples(kc_dataset *dataset, const bool *keep);

#endif
