/* The system metadata, which says what command made a file, and from which others. */
#ifndef KC_IO_KINC_ORIGIN_H
#define KC_IO_KINC_ORIGIN_H

#include "io/kinc/file.h"

/* The names under which the metadata knows an analytic. */
#define KC_KINC_SIMILARITY "Similarity"
#define KC_KINC_CORRPOWER "Filter: Correlation Power"
#define KC_KINC_CONVERT "Convert Expression Matrix"
#define KC_KINC_CONVERT_EDGES "Convert Network"

/* A new one with no inputs, which takes over `options`. NULL if memory ran out. */
json_t *kc_kinc_origin_make(const char *analytic, json_t *options);

kc_status kc_kinc_origin_add_input(json_t *origin, const char *path, json_t *system, json_t *user,
                                   kc_error *error) KC_MUST_USE;

const char *kc_kinc_origin_analytic(const json_t *system);
json_t *kc_kinc_origin_options(const json_t *system);

/* The system metadata of this file or of its nearest ancestor that the analytic made, or NULL. */
json_t *kc_kinc_origin_find(json_t *system, const char *analytic);

/* Whether a file of this uuid is among the ancestors. */
bool kc_kinc_origin_descends(json_t *system, const char *uuid);

/* Fails, with the difference, unless one command on the same inputs could have made both. */
kc_status kc_kinc_origin_compare(json_t *first, json_t *second, kc_error *error) KC_MUST_USE;

/* Fails unless one of the inputs of `derived` is `system`'s file, or one made just like it. */
kc_status kc_kinc_origin_check_input(json_t *derived, json_t *system, kc_error *error) KC_MUST_USE;

#endif
