/* UTF-8, and the Windows-1252 text that is not. */
#ifndef KC_IO_TEXT_UTF8_H
#define KC_IO_TEXT_UTF8_H

#include "base/memory.h"
#include "io/text/span.h"

#include <stdint.h>

/* Writes one to four bytes, and returns how many. */
size_t kc_utf8_encode(uint32_t code, char *out);

bool kc_utf8_is_valid(kc_span text);

/* Appends Windows-1252 text as UTF-8. */
kc_status kc_utf8_append_windows(kc_bytes *bytes, kc_span text, kc_error *error) KC_MUST_USE;

#endif
