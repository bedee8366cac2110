#include "io/text/layer.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

const char *kc_stream_name(const char *path)
{
    return strcmp(path, "-") == 0 ? "standard input" : path;
}

kc_status kc_layer_push(kc_stream **stream, kc_layer_pull pull, kc_error *error)
{
    kc_stream *layer;
    KC_CHECK(KC_ALLOCATE(layer, 1, error));
    layer->inner = *stream;
    layer->pull = pull;
    if (*stream) {
        layer->packing = (*stream)->packing;
        layer->encoding = (*stream)->encoding;
    }
    *stream = layer;
    return KC_OK;
}

static kc_status pull_file(kc_stream *stream, char *out, size_t room, size_t *written,
                           kc_error *error)
{
    ssize_t count;
    do
        count = read(stream->descriptor, out, room);
    while (count < 0 && errno == EINTR);
    if (count < 0 && errno == EISDIR)
        return kc_fail(error, "this is a folder; name a file in it");
    if (count < 0)
        return kc_fail(error, "cannot be read: %s", strerror(errno));
    *written = (size_t)count;
    return KC_OK;
}

static void close_file(kc_stream *stream)
{
    close(stream->descriptor);
}

static kc_status pull_memory(kc_stream *stream, char *out, size_t room, size_t *written,
                             kc_error *error)
{
    (void)error;
    *written = KC_MIN(room, stream->memory.length);
    if (*written) {
        memcpy(out, stream->memory.data, *written);
        stream->memory = kc_span_after(stream->memory, *written);
    }
    return KC_OK;
}

static kc_status unpack_or_close(kc_stream **stream, kc_error *error)
{
    kc_status status = kc_layer_unpack(stream, error);
    if (status != KC_OK) {
        kc_stream_close(*stream);
        *stream = NULL;
    }
    return status;
}

kc_status kc_stream_open(kc_stream **stream, const char *path, kc_error *error)
{
    *stream = NULL;
    int descriptor = strcmp(path, "-") == 0 ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                            : open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return kc_fail(error, "cannot be opened: %s; check the path", strerror(errno));
    if (kc_layer_push(stream, pull_file, error) != KC_OK) {
        close(descriptor);
        return KC_FAILED;
    }
    (*stream)->descriptor = descriptor;
    (*stream)->release = close_file;
    return unpack_or_close(stream, error);
}

kc_status kc_stream_open_memory(kc_stream **stream, const void *data, size_t length,
                                kc_error *error)
{
    *stream = NULL;
    KC_CHECK(kc_layer_push(stream, pull_memory, error));
    (*stream)->memory = (kc_span){data, length};
    return unpack_or_close(stream, error);
}

kc_status kc_stream_peek(kc_stream *stream, size_t wanted, kc_span *window, kc_error *error)
{
    kc_bytes *buffer = &stream->buffer;
    while (!stream->ended && buffer->length - stream->start < KC_MAX(wanted, 1)) {
        if (stream->start) {
            buffer->length -= stream->start;
            memmove(buffer->data, buffer->data + stream->start, buffer->length);
            stream->start = 0;
        }
        /* The buffer follows what arrives, not what is wanted. */
        size_t lacking = wanted - buffer->length, written = 0;
        size_t room = KC_MAX(KC_LAYER_STEP, KC_MIN(lacking, stream->pulled));
        KC_CHECK(kc_bytes_reserve(buffer, room + KC_STREAM_PADDING, error));
        KC_CHECK(
            stream->pull(stream, (char *)buffer->data + buffer->length, room, &written, error));
        buffer->length += written;
        memset(buffer->data + buffer->length, 0, KC_STREAM_PADDING);
        stream->ended = written == 0;
        stream->pulled += written;
        if (stream->pulled > KC_MAX_UNPACKED_BYTES)
            return kc_fail(error, "unpacks to more than the limit of %d GiB; use a part of it",
                           (int)(KC_MAX_UNPACKED_BYTES >> 30));
    }
    *window = (kc_span){(const char *)buffer->data + stream->start, buffer->length - stream->start};
    return KC_OK;
}

kc_status kc_stream_peek_all(kc_stream *stream, kc_span *window, kc_error *error)
{
    KC_CHECK(kc_stream_peek(stream, KC_MAX_HELD_BYTES + 1, window, error));
    if (window->length <= KC_MAX_HELD_BYTES)
        return KC_OK;
    return kc_fail(
        error,
        "it passes the limit of %d GiB for workbooks, and for HDF5 files that are packed "
        "or piped; save it as text, or as a plain HDF5 file",
        (int)(KC_MAX_HELD_BYTES >> 30));
}

void kc_stream_skip(kc_stream *stream, size_t length)
{
    stream->start += length;
}

kc_status kc_stream_line(kc_stream *stream, kc_span *line, kc_error *error)
{
    kc_span window = {0};
    const char *end = NULL;
    do {
        size_t searched = window.length;
        KC_CHECK(kc_stream_peek(stream, searched + 1, &window, error));
        end = memchr(window.data + searched, '\n', window.length - searched);
        if ((end ? (size_t)(end - window.data) : window.length) > KC_MAX_LINE_BYTES)
            return kc_fail(error,
                           "line %" PRId64 " is longer than the limit of %d MiB; is this a table?",
                           stream->lines + 1, (int)(KC_MAX_LINE_BYTES >> 20));
    } while (!end && !stream->ended);
    *line = (kc_span){0};
    if (window.length == 0)
        return KC_OK;
    *line = (kc_span){window.data, end ? (size_t)(end - window.data) : window.length};
    kc_stream_skip(stream, line->length + (end != NULL));
    while (line->length && line->data[line->length - 1] == '\r')
        line->length--;
    stream->lines++;
    return KC_OK;
}

int64_t kc_stream_line_number(const kc_stream *stream)
{
    return stream->lines;
}

bool kc_stream_ended(const kc_stream *stream)
{
    return stream->ended;
}

const char *kc_stream_packing(const kc_stream *stream)
{
    return stream->packing;
}

const char *kc_stream_encoding(const kc_stream *stream)
{
    return stream->encoding;
}

void kc_stream_close(kc_stream *stream)
{
    while (stream) {
        kc_stream *inner = stream->inner;
        if (stream->release)
            stream->release(stream);
        kc_bytes_free(&stream->buffer);
        free(stream);
        stream = inner;
    }
}
