/* Pieces of JSON. A value that could not be made is NULL, and so is whatever takes it in. */
#ifndef KC_CORE_JSON_H
#define KC_CORE_JSON_H

#include "core/model/names.h"

#include <jansson.h>
#include <math.h>
#include <stdio.h>

/* JSON has no NaN and no infinity, so those become null. */
json_t *kc_json_real(double value);

/* Null for 0. */
json_t *kc_json_positive(int64_t count);

/* A string of any bytes: if they are not UTF-8, all beyond ASCII become "?". NULL gives null. */
json_t *kc_json_text(const char *text);

/* NULL if a name is not UTF-8. */
json_t *kc_json_names(const kc_names *names);

/* These take over `item`. */
void kc_json_append(json_t **list, json_t *item);
void kc_json_set(json_t **object, const char *key, json_t *item);

/* The string under this key, or NULL. */
static inline const char *kc_json_get_text(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

/* Takes over `report`, and gives its reals this many digits. Write errors stay on the stream. */
kc_status kc_json_print_digits(json_t *report, int digits, FILE *stream,
                               kc_error *error) KC_MUST_USE;
#define kc_json_print(report, stream, error) kc_json_print_digits(report, 15, stream, error)

#endif
