/* Whether the files of a set belong together. KINC itself never asks. */
#ifndef KC_IO_KINC_FILESET_CHECK_H
#define KC_IO_KINC_FILESET_CHECK_H

#include "io/kinc/set.h"

/* Compares shapes, names and origins. */
kc_status kc_kinc_fileset_check(const kc_kinc_set *set, kc_error *error) KC_MUST_USE;

/* Whether the edges record that they came from this very .emx. */
bool kc_kinc_fileset_knows_matrix(const kc_kinc_set *set);

/* For an .emx that they do not know, which may be the same text imported again: compares its
 * values with the edges of the current batch. */
kc_status kc_kinc_fileset_probe(const kc_kinc_set *set, kc_error *error) KC_MUST_USE;

/* Turns the cause that `error` holds into the whole message. */
kc_status kc_kinc_fileset_fail(const kc_kinc_file *first, const kc_kinc_file *second,
                               kc_error *error) KC_MUST_USE;

#endif
