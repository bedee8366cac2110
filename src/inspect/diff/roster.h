/* Numbers names as they are met, so that two networks can be joined by name. */
#ifndef KC_INSPECT_DIFF_ROSTER_H
#define KC_INSPECT_DIFF_ROSTER_H

#include "io/text/span.h"
#include "model/names.h"

/* A zeroed one is empty. */
typedef struct {
    kc_names names;
    int32_t *slots; /* a hash table of numbers plus 1 */
    size_t slot_count;
} kc_roster;

/* The name's number, or -1. */
int32_t kc_roster_find(const kc_roster *roster, kc_span name);

/* The name's number, which is the next free one if the name is new. */
kc_status kc_roster_add(kc_roster *roster, kc_span name, int32_t *number,
                        kc_error *error) KC_MUST_USE;

/* Adds them all, and points `*numbers` at a new array of their numbers. Free it in any case. */
kc_status kc_roster_add_all(kc_roster *roster, const kc_names *names, int32_t **numbers,
                            kc_error *error) KC_MUST_USE;

void kc_roster_free(kc_roster *roster);

#endif
