/* Numbers names as they are met, so that two networks can be joined by name. */
#ifndef KC_ANALYSIS_INSPECT_DIFF_NAME_INDEX_H
#define KC_ANALYSIS_INSPECT_DIFF_NAME_INDEX_H

#include "core/model/names.h"
#include "io/text/span.h"

/* A zeroed one is empty. */
typedef struct {
    kc_names names;
    int32_t *slots; /* a hash table of numbers plus 1 */
    size_t slot_count;
} kc_name_index;

/* The name's number, or -1. */
int32_t kc_name_index_find(const kc_name_index *index, kc_span name);

/* The name's number, which is the next free one if the name is new. */
kc_status kc_name_index_add(kc_name_index *index, kc_span name, int32_t *number,
                            kc_error *error) KC_MUST_USE;

/* Adds them all, and points `*numbers` at a new array of their numbers. Free it in any case. */
kc_status kc_name_index_add_all(kc_name_index *index, const kc_names *names, int32_t **numbers,
                                kc_error *error) KC_MUST_USE;

void kc_name_index_free(kc_name_index *index);

#endif
