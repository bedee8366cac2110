/* A user's file as a stream: unpacked if it is gzip or zstd, and optionally decoded as text. */
#ifndef KC_IO_TEXT_STREAM_H
#define KC_IO_TEXT_STREAM_H

#include "core/memory.h"
#include "io/text/span.h"

#include <stdint.h>

#define KC_MAX_LINE_BYTES ((size_t)64 << 20)
#define KC_MAX_UNPACKED_BYTES ((uint64_t)64 << 30)
#define KC_MAX_HELD_BYTES ((size_t)2 << 30) /* of what must be in memory as a whole */

/* This many bytes may be read past any span that a stream gives out. */
enum { KC_STREAM_PADDING = 16 };

/* Errors do not name the file: put kc_stream_name before them with kc_error_prefix. */
typedef struct kc_stream kc_stream;

/* The path, or "standard input" for "-". */
const char *kc_stream_name(const char *path);

/* Compression is known by content. After a failure `*stream` is NULL. */
kc_status kc_stream_open(kc_stream **stream, const char *path, kc_error *error) KC_MUST_USE;

/* The same, over bytes that outlive the stream. */
kc_status kc_stream_open_memory(kc_stream **stream, const void *data, size_t length,
                                kc_error *error) KC_MUST_USE;

/* A zeroed one means UTF-8, with no flag to choose another. */
typedef struct {
    const char *name; /* as iconv knows it; NULL for UTF-8 */
    const char *flag; /* that an error offers */
} kc_encoding;

/* Call before reading text. Decodes it to UTF-8, turns lone carriage returns into line feeds, and
 * refuses binary data. A byte-order mark settles the encoding, and is dropped. Close the stream
 * also after a failure. */
kc_status kc_stream_as_text(kc_stream **stream, kc_encoding encoding, kc_error *error) KC_MUST_USE;

/* The next line without its LF or CRLF, valid until the next call. Its data is NULL at the end. */
kc_status kc_stream_line(kc_stream *stream, kc_span *line, kc_error *error) KC_MUST_USE;

/* How many lines kc_stream_line has given. */
int64_t kc_stream_line_number(const kc_stream *stream);

/* The unread bytes: `wanted` or more, unless the stream ends first. Valid until the next peek. */
kc_status kc_stream_peek(kc_stream *stream, size_t wanted, kc_span *window,
                         kc_error *error) KC_MUST_USE;
void kc_stream_skip(kc_stream *stream, size_t length);

/* All the unread bytes, for formats that are not read in order. */
kc_status kc_stream_peek_all(kc_stream *stream, kc_span *window, kc_error *error) KC_MUST_USE;

/* Whether the last peek reached the end. */
bool kc_stream_ended(const kc_stream *stream);

/* "gzip", "zstd" or NULL; and the encoding, or NULL for UTF-8. */
const char *kc_stream_packing(const kc_stream *stream);
const char *kc_stream_encoding(const kc_stream *stream);

/* Harmless on NULL. */
void kc_stream_close(kc_stream *stream);

#endif
