/* The metadata of KINC's files, which nests like JSON and is held as JSON. */
#ifndef KC_IO_KINC_META_H
#define KC_IO_KINC_META_H

#include "core/json.h"
#include "core/model/names.h"

#include <stdbool.h>
#include <stdio.h>

/* A place in an open file. Release `text` with kc_bytes_free. Errors do not name the file. */
typedef struct {
    FILE *stream;
    int64_t offset, size;
    bool little_floats;
    kc_bytes text;
} kc_kinc_source;

kc_status kc_kinc_source_seek(kc_kinc_source *source, int64_t offset, kc_error *error) KC_MUST_USE;
kc_status kc_kinc_source_read(kc_kinc_source *source, void *data, size_t length,
                              kc_error *error) KC_MUST_USE;

/* Reads a string that has no tag into `source->text`, and ends it with a zero byte. */
kc_status kc_kinc_meta_read_text(kc_kinc_source *source, kc_error *error) KC_MUST_USE;

/* Release `*value` also after a failure. Whole numbers become integers, and raw bytes
 * hexadecimal text. */
kc_status kc_kinc_meta_read(kc_kinc_source *source, json_t **value, kc_error *error) KC_MUST_USE;

kc_status kc_kinc_meta_append_text(kc_bytes *out, const char *text, kc_error *error) KC_MUST_USE;

/* A NULL value is taken for an allocation that failed. */
kc_status kc_kinc_meta_append(kc_bytes *out, json_t *value, kc_error *error) KC_MUST_USE;

/* The names 0, 1, 2 and so on, which KINC gives where it has no others. */
kc_status kc_kinc_meta_number_names(kc_names *names, int32_t count, kc_error *error) KC_MUST_USE;
bool kc_kinc_meta_names_are_numbers(const kc_names *names);

/* The text under this key of a map, or "". */
static inline const char *kc_kinc_meta_text(const json_t *map, const char *key)
{
    const char *text = kc_json_get_text(map, key);
    return text ? text : "";
}

#endif
