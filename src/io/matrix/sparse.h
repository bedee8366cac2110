/* The values of a matrix that are not zero, in a temporary file. They go in in any order, and come
 * out a sample at a time. Samples and genes come in order of name, so that no sum depends on the
 * order of the user's file. */
#ifndef KC_IO_MATRIX_SPARSE_H
#define KC_IO_MATRIX_SPARSE_H

#include "core/model/names.h"

#include <stdbool.h>

typedef struct kc_sparse kc_sparse;

typedef struct {
    int32_t gene;
    float value;
} kc_sparse_entry;

/* It may change the entries. */
typedef kc_status kc_sample_visitor(void *context, int32_t sample, kc_sparse_entry *entries,
                                    int32_t count, kc_error *error);

/* Entries for one place add up, unless that is to be an error of the visits. Free it also after a
 * failure. */
kc_status kc_sparse_create(kc_sparse **sparse, const kc_names *genes, const kc_names *samples,
                           bool refuses_repeats, kc_error *error) KC_MUST_USE;

kc_status kc_sparse_add(kc_sparse *sparse, int32_t gene, int32_t sample, float value,
                        kc_error *error) KC_MUST_USE;

/* Call after the last entry, and before any of those below. */
kc_status kc_sparse_finish(kc_sparse *sparse, kc_error *error) KC_MUST_USE;

/* Renumbers them. `keep` has a flag for each of the `count` that there are. */
kc_status kc_sparse_keep(kc_sparse *sparse, bool of_genes, const bool *keep, int32_t count,
                         kc_error *error) KC_MUST_USE;

/* Visits the samples whose flag is set, or all for NULL; also those with no entry. */
kc_status kc_sparse_visit(const kc_sparse *sparse, const bool *wanted, kc_sample_visitor *visit,
                          void *context, kc_error *error) KC_MUST_USE;

/* Accepts NULL. */
void kc_sparse_free(kc_sparse *sparse);

#endif
