/* Puts edges in a network's order, in bounded memory. What does not fit goes to a file in TMPDIR
 * that has no name, so that nothing is left behind. */
#ifndef KC_ANALYSIS_INSPECT_DIFF_SORTER_H
#define KC_ANALYSIS_INSPECT_DIFF_SORTER_H

#include "core/model/edges.h"

typedef struct kc_sorter kc_sorter;

/* Each edge carries `payload_bytes` more. */
kc_status kc_sorter_create(kc_sorter **sorter, size_t payload_bytes, size_t memory,
                           kc_error *error) KC_MUST_USE;

/* A NULL payload stands for zeros. */
kc_status kc_sorter_add(kc_sorter *sorter, const kc_edge *edge, const uint8_t *payload,
                        kc_error *error) KC_MUST_USE;

/* Call once, between the last edge added and the first taken. */
kc_status kc_sorter_finish(kc_sorter *sorter, kc_error *error) KC_MUST_USE;

/* The next edge, with its payload right behind it, valid until the next call; NULL at the end. */
kc_status kc_sorter_next(kc_sorter *sorter, const kc_edge **edge, kc_error *error) KC_MUST_USE;

/* Accepts NULL. */
void kc_sorter_free(kc_sorter *sorter);

#endif
