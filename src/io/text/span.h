/* A piece of text inside a larger buffer. */
#ifndef KC_IO_TEXT_SPAN_H
#define KC_IO_TEXT_SPAN_H

#include <stdbool.h>
#include <stddef.h>
#include <string.h>
#include <strings.h>

typedef struct {
    const char *data;
    size_t length;
} kc_span;

/* For "%.*s" in a message: the start of a span, however long it is. */
#define KC_SHOW(span) kc_span_shown(span), (span).data

static inline int kc_span_shown(kc_span span)
{
    size_t length = span.length < 60 ? span.length : 60;
    while (length && length < span.length && (span.data[length] & 0xc0) == 0x80)
        length--; /* not within a character */
    return (int)length;
}

static inline kc_span kc_span_of(const char *text)
{
    return (kc_span){text, strlen(text)};
}

static inline kc_span kc_span_after(kc_span span, size_t skipped)
{
    return (kc_span){span.data + skipped, span.length - skipped};
}

static inline bool kc_span_starts(kc_span span, const char *prefix)
{
    size_t length = strlen(prefix);
    return span.length >= length && memcmp(span.data, prefix, length) == 0;
}

static inline bool kc_span_equals(kc_span span, const char *text)
{
    return span.length == strlen(text) && kc_span_starts(span, text);
}

/* Whether it is one of `words`, which NULL ends, in any case. */
static inline bool kc_span_among(kc_span span, const char *const *words)
{
    for (; *words; words++)
        if (span.length == strlen(*words) && strncasecmp(span.data, *words, span.length) == 0)
            return true;
    return false;
}

/* Takes off what follows the last comma, and the comma; or else all of it. */
static inline kc_span kc_span_take_last(kc_span *span)
{
    const char *comma = memrchr(span->data, ',', span->length);
    kc_span last = kc_span_after(*span, comma ? (size_t)(comma + 1 - span->data) : 0);
    span->length -= last.length + (comma != NULL);
    return last;
}

/* Whether it is "first,second". False if `second` is NULL. */
static inline bool kc_span_equals_pair(kc_span span, const char *first, const char *second)
{
    size_t length = strlen(first);
    return second && span.length > length && kc_span_starts(span, first) &&
           span.data[length] == ',' && kc_span_equals(kc_span_after(span, length + 1), second);
}

static inline kc_span kc_span_trim(kc_span span)
{
    while (span.length && span.data[0] == ' ')
        span = kc_span_after(span, 1);
    while (span.length && span.data[span.length - 1] == ' ')
        span.length--;
    return span;
}

#endif
