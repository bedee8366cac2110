/* Inside a stream: a stack of layers, each of which transforms the bytes of the one below. */
#ifndef KC_IO_TEXT_LAYER_H
#define KC_IO_TEXT_LAYER_H

#include "io/text/stream.h"

/* Writes up to `room` bytes, which is at least KC_LAYER_STEP; writes none only at the end. */
typedef kc_status (*kc_layer_pull)(kc_stream *stream, char *out, size_t room, size_t *written,
                                   kc_error *error);

enum { KC_LAYER_STEP = 64 << 10 };

struct kc_stream {
    kc_stream *inner;
    kc_layer_pull pull;
    void (*release)(kc_stream *stream);
    void *decoder;
    bool inside_frame; /* of compressed data */
    int descriptor;
    kc_span memory;
    const char *packing, *encoding, *encoding_flag;
    int64_t decoded_lines;

    kc_bytes buffer;
    size_t start; /* of the unread bytes */
    bool ended;
    uint64_t pulled;
    int64_t lines;
};

/* Puts a new layer on `*stream`, which may be NULL. */
kc_status kc_layer_push(kc_stream **stream, kc_layer_pull pull, kc_error *error) KC_MUST_USE;

/* Adds the layers that undo the stream's compression, if it has any. */
kc_status kc_layer_unpack(kc_stream **stream, kc_error *error) KC_MUST_USE;

#endif
