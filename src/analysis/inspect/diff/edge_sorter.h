/* Puts edges in a network's order, in bounded memory and a nameless file in TMPDIR. */
#ifndef KC_ANALYSIS_INSPECT_DIFF_EDGE_SORTER_H
#define KC_ANALYSIS_INSPECT_DIFF_EDGE_SORTER_H

#include "core/sorter.h"
#include "kernels/spec.h"

/* Take the edges from `records`: each has its payload right behind it. */
typedef struct {
    kc_sorter records;
    size_t payload_bytes;
    kc_output place; /* only names the file */
} kc_edge_sorter;

/* Free it also after a failure. */
kc_status kc_edge_sorter_create(kc_edge_sorter **sorter, size_t payload_bytes, size_t memory,
                                kc_error *error) KC_MUST_USE;

/* A NULL payload stands for zeros. */
kc_status kc_edge_sorter_add(kc_edge_sorter *sorter, const kc_edge *edge, const uint8_t *payload,
                             kc_error *error) KC_MUST_USE;

/* Accepts NULL. */
void kc_edge_sorter_free(kc_edge_sorter *sorter);

#endif
