/* The layers that make a stream plain text: UTF-16, and lines that end in a carriage return. */
#include "io/text/layer.h"

#include <iconv.h>

enum { SNIFFED_BYTES = 4096 };

static kc_status pull_utf16(kc_stream *stream, char *out, size_t room, size_t *written,
                            kc_error *error)
{
    kc_span in;
    KC_CHECK(kc_stream_peek(stream->inner, 4, &in, error));
    char *from = (char *)in.data, *to = out;
    size_t left = in.length;
    iconv(stream->decoder, &from, &left, &to, &room); /* a fault stops it, now or next time */
    if (left > 0 && left == in.length)
        return kc_fail(error, "the UTF-16 text is damaged or cut short; save it again as UTF-8");
    kc_stream_skip(stream->inner, in.length - left);
    *written = (size_t)(to - out);
    return KC_OK;
}

static void release_utf16(kc_stream *stream)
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

static kc_status decode_utf16(kc_stream **stream, kc_error *error)
{
    kc_span start;
    KC_CHECK(kc_stream_peek(*stream, 4, &start, error));
    const char *at = start.data;
    bool long_enough = start.length >= 4;
    bool little =
        kc_span_starts(start, "\xff\xfe") || (long_enough && at[0] && !at[1] && at[2] && !at[3]);
    bool big =
        kc_span_starts(start, "\xfe\xff") || (long_enough && !at[0] && at[1] && !at[2] && at[3]);
    if (!little && !big)
        return KC_OK;
    KC_CHECK(kc_layer_push(stream, pull_utf16, error));
    (*stream)->decoder = iconv_open("UTF-8", big ? "UTF-16BE" : "UTF-16LE");
    if ((*stream)->decoder == (iconv_t)-1)
        return kc_fail(error, "this system cannot decode UTF-16; save the file as UTF-8");
    (*stream)->release = release_utf16;
    (*stream)->encoding = "UTF-16";
    return KC_OK;
}

static kc_status refuse_binary(kc_span start, kc_error *error)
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
    if (!memchr(start.data, 0, KC_MIN(start.length, SNIFFED_BYTES)))
        return KC_OK;
    if (kc_span_starts(start, "X\n"))
        return kc_fail(error, "this is R data; save the table from R with write.csv");
    if (start.length > 8 && memcmp(start.data, "\0\0\0\0\0\0\2H", 8) == 0)
        return kc_fail(error, "this is one of KINC's binary files; kincc run export-emx writes an "
                              ".emx as text, and kincc convert --emx --ccm --cmx makes a network");
    if (start.length > 262 && memcmp(start.data + 257, "ustar", 5) == 0)
        return kc_fail(error, "this is a tar archive; unpack it and name the file inside");
    return kc_fail(error, "this is binary data of no kind that kincc reads; save it as text");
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

kc_status kc_stream_as_text(kc_stream **stream, kc_error *error)
{
    kc_span start;
    bool returns;
    KC_CHECK(decode_utf16(stream, error));
    KC_CHECK(kc_stream_peek(*stream, SNIFFED_BYTES, &start, error));
    KC_CHECK(refuse_binary(start, error));
    if (kc_span_starts(start, "\xef\xbb\xbf"))
        kc_stream_skip(*stream, 3);
    KC_CHECK(ends_lines_in_returns(*stream, &returns, error));
    return returns ? kc_layer_push(stream, pull_returns, error) : KC_OK;
}
