/* Walks the records of a .ccm, .cmx, .csm or .cpm, checking their keys. */
#ifndef KC_IO_KINC_CURSOR_H
#define KC_IO_KINC_CURSOR_H

#include "io/kinc/file.h"

typedef struct {
    int32_t x, y, k;
} kc_kinc_key;

/* Start with {.file = ...} and a seek. Release it with kc_bytes_free(&buffer). */
typedef struct {
    const kc_kinc_file *file;
    int64_t row, end;
    kc_kinc_key key;        /* of the record at `row`; past every other at the end */
    const uint8_t *payload; /* NULL at the end */
    kc_bytes buffer;
    size_t used;
} kc_kinc_cursor;

static inline int kc_kinc_key_compare(kc_kinc_key a, kc_kinc_key b)
{
    if (a.x != b.x)
        return a.x < b.x ? -1 : 1;
    if (a.y != b.y)
        return a.y < b.y ? -1 : 1;
    return a.k - b.k;
}

/* Limits it to the pairs from that of `first` up to that of `last`, which is left out. */
kc_status kc_kinc_cursor_seek(kc_kinc_cursor *cursor, kc_kinc_key first, kc_kinc_key last,
                              kc_error *error) KC_MUST_USE;

/* Not at the end. */
kc_status kc_kinc_cursor_advance(kc_kinc_cursor *cursor, kc_error *error) KC_MUST_USE;

/* The key at a row, unchecked; past every other if there is no such row. */
kc_status kc_kinc_cursor_key_at(const kc_kinc_file *file, int64_t row, kc_kinc_key *key,
                                kc_error *error) KC_MUST_USE;

/* The error for a fault in the record at the cursor. */
kc_status kc_kinc_cursor_fail(const kc_kinc_cursor *cursor, const char *fault,
                              kc_error *error) KC_MUST_USE;

#define KC_KINC_KEY_START ((kc_kinc_key){INT32_MIN, 0, 0})
#define KC_KINC_KEY_END ((kc_kinc_key){INT32_MAX, INT32_MAX, 0})

#endif
