/* The gzip and zstd layers of a stream. They do not use libarchive: 3.6 takes 25% longer over zstd,
 * and does not check gzip's CRC, so that a damaged matrix would be read with wrong values. */
#include "io/text/layer.h"

#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

enum { MAX_NESTING = 2, GZIP_WINDOW_BITS = 15 + 16, MAX_STEP = 1 << 30 };

static kc_status fail_packed(const kc_stream *stream, const char *cause, kc_error *error)
{
    return kc_fail(error, "the %s data is damaged (%s); copy or download the file again",
                   stream->packing, cause);
}

static kc_status pull_gzip(kc_stream *stream, char *out, size_t room, size_t *written,
                           kc_error *error)
{
    z_stream *zlib = stream->decoder;
    *written = 0;
    while (*written == 0) {
        kc_span packed;
        KC_CHECK(kc_stream_peek(stream->inner, 1, &packed, error));
        if (!stream->inside_frame && packed.length == 0)
            return KC_OK;
        if (!stream->inside_frame && packed.data[0] == 0) { /* padding between members */
            kc_stream_skip(stream->inner, 1);
            continue;
        }
        zlib->next_in = (const Bytef *)packed.data;
        zlib->avail_in = (uInt)KC_MIN(packed.length, MAX_STEP);
        zlib->next_out = (Bytef *)out;
        zlib->avail_out = (uInt)KC_MIN(room, MAX_STEP);
        int result = inflate(zlib, Z_NO_FLUSH);
        if (result == Z_BUF_ERROR)
            return fail_packed(stream, "it is cut short", error);
        if (result != Z_OK && result != Z_STREAM_END)
            return fail_packed(stream, zlib->msg ? zlib->msg : zError(result), error);
        kc_stream_skip(stream->inner, (size_t)((const char *)zlib->next_in - packed.data));
        *written = (size_t)((char *)zlib->next_out - out);
        stream->inside_frame = result != Z_STREAM_END;
        if (result == Z_STREAM_END)
            inflateReset(zlib);
    }
    return KC_OK;
}

static void release_gzip(kc_stream *stream)
{
    inflateEnd(stream->decoder);
    free(stream->decoder);
}

static kc_status push_gzip(kc_stream **stream, kc_error *error)
{
    z_stream *zlib;
    KC_CHECK(kc_layer_push(stream, pull_gzip, error));
    KC_CHECK(KC_ALLOCATE(zlib, 1, error));
    (*stream)->decoder = zlib;
    (*stream)->release = release_gzip;
    (*stream)->packing = "gzip";
    return inflateInit2(zlib, GZIP_WINDOW_BITS) == Z_OK ? KC_OK : kc_fail(error, "out of memory");
}

static kc_status pull_zstd(kc_stream *stream, char *out, size_t room, size_t *written,
                           kc_error *error)
{
    ZSTD_outBuffer output = {out, room, 0};
    while (output.pos == 0) {
        kc_span packed;
        KC_CHECK(kc_stream_peek(stream->inner, 1, &packed, error));
        if (!stream->inside_frame && packed.length == 0)
            break;
        ZSTD_inBuffer input = {packed.data, packed.length, 0};
        size_t result = ZSTD_decompressStream(stream->decoder, &output, &input);
        if (ZSTD_isError(result))
            return fail_packed(stream, ZSTD_getErrorName(result), error);
        kc_stream_skip(stream->inner, input.pos);
        stream->inside_frame = result != 0;
        if (stream->inside_frame && packed.length == 0 && output.pos == 0)
            return fail_packed(stream, "it is cut short", error);
    }
    *written = output.pos;
    return KC_OK;
}

static void release_zstd(kc_stream *stream)
{
    ZSTD_freeDStream(stream->decoder);
}

static kc_status push_zstd(kc_stream **stream, kc_error *error)
{
    KC_CHECK(kc_layer_push(stream, pull_zstd, error));
    (*stream)->decoder = ZSTD_createDStream();
    (*stream)->release = release_zstd;
    (*stream)->packing = "zstd";
    return (*stream)->decoder ? KC_OK : kc_fail(error, "out of memory");
}

/* pzstd starts its files with a skippable frame. */
static bool is_zstd(kc_span start)
{
    return kc_span_starts(start, "\x28\xb5\x2f\xfd") || kc_span_starts(start, "\x50\x2a\x4d\x18");
}

kc_status kc_layer_unpack(kc_stream **stream, kc_error *error)
{
    for (int depth = 0; depth < MAX_NESTING; depth++) {
        kc_span start;
        KC_CHECK(kc_stream_peek(*stream, 4, &start, error));
        if (kc_span_starts(start, "\x1f\x8b"))
            KC_CHECK(push_gzip(stream, error));
        else if (is_zstd(start))
            KC_CHECK(push_zstd(stream, error));
    }
    return KC_OK;
}
