/* Users' names, written so that each reader takes them for text. */
#ifndef KC_IO_TEXT_ESCAPE_H
#define KC_IO_TEXT_ESCAPE_H

#include "core/model/names.h"

#include <stdbool.h>
#include <stdio.h>

typedef enum {
    KC_ESCAPE_BARE, /* tab-separated as KINC has it: quoted only for a tab or a line break */
    KC_ESCAPE_TSV,  /* quoted for a quotation mark too */
    KC_ESCAPE_CSV,  /* RFC 4180; also quoted for a semicolon, which some spreadsheets split at */
    KC_ESCAPE_XML,
} kc_escape_kind;

/* Whether a spreadsheet, or Cytoscape, could take this for a formula. */
bool kc_escape_is_formula(const char *name);

/* With `guard`, an apostrophe goes before a formula. */
kc_status kc_escape_append(kc_bytes *out, const char *name, kc_escape_kind kind, bool guard,
                           kc_error *error) KC_MUST_USE;

/* The same into memory, of which it takes up to kc_escape_room bytes. Returns the end. */
char *kc_escape_put(char *out, const char *name, kc_escape_kind kind, bool guard);
size_t kc_escape_room(size_t length);

/* The same as KC_ESCAPE_TSV. Write errors stay on the stream. */
void kc_escape_print_field(FILE *stream, const char *name, bool guard);

/* Adds every name to `escaped`, and raises `*longest` to the length of any. */
kc_status kc_escape_names(kc_names *escaped, const kc_names *names, kc_escape_kind kind, bool guard,
                          size_t *longest, kc_error *error) KC_MUST_USE;

/* The bytes of the printable UTF-8 character that starts here; 0 if none does. */
size_t kc_escape_printable_length(const char *text);

/* For HTML or SVG; within an attribute, only `with_quotes`. What is not printable becomes U+FFFD.
 */
void kc_escape_print_markup(FILE *stream, const char *text, size_t length, bool with_quotes);

#endif
