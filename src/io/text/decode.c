/* The layers that make a stream plain text: UTF-8, with lines that end in a line feed. */
#include "io/text/layer.h"

#include <iconv.h>
#include <inttypes.h>

enum { SIGNATURE_BYTES = 4096, LONGEST_CHARACTER = 16 };

static bool is_ascii(kc_span text)
{
    uint64_t bits = 0, word;
    for (size_t at = 0; at < text.length; at += sizeof word) { /* into the padding at most */
        memcpy(&word, text.data + at, sizeof word);
        bits |= word;
    }
    return !(bits & 0x8080808080808080u);
}

static int64_t count_bytes(const char *at, const char *end, char byte)
{
    int64_t count = 0;
    for (; (at = memchr(at, byte, (size_t)(end - at))); at++)
        count++;
    return count;
}

static kc_status fail_undecoded(const kc_stream *stream, kc_error *error)
{
    kc_error_set(error, "line %" PRId64 " is not %s text; save the file as UTF-8",
                 stream->decoded_lines + 1, stream->encoding ? stream->encoding : "UTF-8");
    if (stream->encoding_flag)
        kc_error_set(error, "%s, or name its encoding, as in %s windows-1252", error->message,
                     stream->encoding_flag);
    return KC_FAILED;
}

static kc_status pull_decoded(kc_stream *stream, char *out, size_t room, size_t *written,
                              kc_error *error)
{
    kc_span in;
    KC_CHECK(kc_stream_peek(stream->inner, LONGEST_CHARACTER, &in, error));
    in.length = KC_MIN(in.length, room);
    char *from = (char *)in.data, *to = out;
    size_t left = in.length;
    if (!stream->encoding && is_ascii(in)) { /* iconv would halve the speed of reading */
        to = mempcpy(out, in.data, in.length);
        left = 0;
    } else {
        iconv(stream->decoder, &from, &left, &to, &room); /* a fault stops it, now or next time */
    }
    if (left > 0 && to == out)
        return fail_undecoded(stream, error);
    int64_t feeds = count_bytes(out, to, '\n');
    stream->decoded_lines += feeds ? feeds : count_bytes(out, to, '\r');
    kc_stream_skip(stream->inner, in.length - left);
    *written = (size_t)(to - out);
    return KC_OK;
}

static void release_decoder(kc_stream *stream)
{
    iconv_close(stream->decoder);
}

static kc_status pull_returns(kc_stream *stream, char *out, size_t room, size_t *written,
                              kc_error *error)
{
    kc_span in;
    size_t used = 0;
    KC_CHECK(kc_stream_peek(stream->inner, 2, &in, error));
    /* The last byte waits, as it may be half of a CRLF. */
    size_t usable = in.length > 1 ? in.length - 1 : in.length;
    for (*written = 0; used < usable && *written < room; used++) {
        bool is_return = in.data[used] == '\r';
        out[(*written)++] = is_return ? '\n' : in.data[used];
        used += is_return && in.data[used + 1] == '\n';
    }
    kc_stream_skip(stream->inner, used);
    return KC_OK;
}

/* A byte-order mark outranks the flag. NULL means UTF-8. */
static const char *declared_encoding(kc_span start, const char *named)
{
    if (kc_span_starts(start, "\xff\xfe"))
        return start.length >= 4 && !start.data[2] && !start.data[3] ? "UTF-32" : "UTF-16";
    if (kc_span_starts(start, "\xfe\xff"))
        return "UTF-16";
    return kc_span_starts(start, "\xef\xbb\xbf") || (named && strcasecmp(named, "utf-8") == 0)
               ? NULL
               : named;
}

static kc_status push_decoder(kc_stream **stream, kc_encoding encoding, kc_error *error)
{
    KC_CHECK(kc_layer_push(stream, pull_decoded, error));
    /* A slash would let iconv drop what it cannot decode. */
    (*stream)->decoder = encoding.name && strchr(encoding.name, '/')
                             ? (iconv_t)-1
                             : iconv_open("UTF-8", encoding.name ? encoding.name : "UTF-8");
    if ((*stream)->decoder == (iconv_t)-1)
        return kc_fail_usage(error, "the encoding '%s' is unknown here; iconv --list names them",
                             encoding.name);
    (*stream)->release = release_decoder;
    (*stream)->encoding = encoding.name;
    (*stream)->encoding_flag = encoding.flag;
    return KC_OK;
}

static kc_status refuse_binary(kc_span start, kc_encoding encoding, kc_error *error)
{
    static const struct {
        const char *signature, *advice;
    } kinds[] = {
        {"BZh9", "this is bzip2 data; pipe it through bzcat and give - as the path"},
        {"\3757zXZ", "this is xz data; pipe it through xzcat and give - as the path"},
        {"\xd0\xcf\x11\xe0", "this is an old or encrypted Excel workbook; save it as plain .xlsx"},
        {"%PDF-", "this is a PDF document, not a table"},
        {"RDX2\n", "this is R data; save the table from R with write.csv"},
        {"RDX3\n", "this is R data; save the table from R with write.csv"},
        {"<!DOCTYPE", "this is a web page, not a table; download the file itself"},
        {"<!doctype", "this is a web page, not a table; download the file itself"},
        {"KINCCJNL",
         "this is a part or a journal of kincc similarity; kincc merge joins parts into a network"},
        {"<html", "this is a web page, not a table; download the file itself"},
        {"version https://git-lfs", "this only points to a file in Git LFS; run git lfs pull"},
    };
    for (size_t i = 0; i < KC_COUNT_OF(kinds); i++)
        if (kc_span_starts(start, kinds[i].signature))
            return kc_fail(error, "%s", kinds[i].advice);
    if (encoding.name || !memchr(start.data, 0, KC_MIN(start.length, SIGNATURE_BYTES)))
        return KC_OK;
    if (kc_span_starts(start, "X\n"))
        return kc_fail(error, "this is R data; save the table from R with write.csv");
    if (start.length > 8 && memcmp(start.data, "\0\0\0\0\0\0\2H", 8) == 0)
        return kc_fail(error, "this is one of KINC's binary files; kincc run export-emx writes an "
                              ".emx as text, and kincc convert --emx --ccm --cmx makes a network");
    if (start.length > 262 && memcmp(start.data + 257, "ustar", 5) == 0)
        return kc_fail(error, "this is a tar archive; unpack it and name the file inside");
    return kc_fail(
        error, "line 1 starts binary data, or text that is not UTF-8; save it as UTF-8 text%s%s",
        encoding.flag ? ", or name its encoding, such as UTF-16LE, with " : "",
        encoding.flag ? encoding.flag : "");
}

/* Whether lone carriage returns outnumber the line feeds at the start of the text. */
static kc_status ends_lines_in_returns(kc_stream *stream, bool *returns, kc_error *error)
{
    int64_t lone = 0, feeds = 0;
    for (size_t wanted = KC_LAYER_STEP, at = 0; lone + feeds == 0; wanted *= 2) {
        kc_span text;
        KC_CHECK(kc_stream_peek(stream, wanted + 1, &text, error));
        for (; at < KC_MIN(text.length, wanted); at++) {
            char next = text.data[at + 1];
            feeds += text.data[at] == '\n';
            lone += text.data[at] == '\r' && next != '\n' && next != '\r';
        }
        if (text.length <= wanted || wanted >= KC_MAX_LINE_BYTES)
            break;
    }
    *returns = lone > feeds;
    return KC_OK;
}

kc_status kc_stream_as_text(kc_stream **stream, kc_encoding encoding, kc_error *error)
{
    kc_span start;
    bool returns;
    KC_CHECK(kc_stream_peek(*stream, SIGNATURE_BYTES, &start, error));
    encoding.name = declared_encoding(start, encoding.name);
    KC_CHECK(refuse_binary(start, encoding, error));
    KC_CHECK(push_decoder(stream, encoding, error));
    KC_CHECK(kc_stream_peek(*stream, 3, &start, error));
    if (kc_span_starts(start, "\xef\xbb\xbf"))
        kc_stream_skip(*stream, 3);
    KC_CHECK(ends_lines_in_returns(*stream, &returns, error));
    return returns ? kc_layer_push(stream, pull_returns, error) : KC_OK;
}
