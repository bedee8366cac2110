#include "io/text/utf8.h"

size_t kc_utf8_encode(uint32_t code, char *out)
{
    static const unsigned char leads[] = {0, 0, 0xc0, 0xe0, 0xf0};
    size_t length = code < 0x80 ? 1 : code < 0x800 ? 2 : code < 0x10000 ? 3 : 4;
    for (size_t i = length - 1; i > 0; i--, code >>= 6)
        out[i] = (char)(0x80 | (code & 0x3f));
    out[0] = (char)(leads[length] | code);
    return length;
}

bool kc_utf8_is_valid(kc_span text)
{
    static const uint32_t least[] = {0, 0x80, 0x800, 0x10000};
    const unsigned char *at = (const unsigned char *)text.data, *end = at + text.length;
    while (at < end) {
        uint32_t code = *at++;
        if (code < 0x80)
            continue;
        int extra = code >= 0xf0 ? 3 : code >= 0xe0 ? 2 : 1;
        if (code < 0xc2 || code > 0xf4 || end - at < extra)
            return false;
        code &= 0x3fu >> extra;
        for (int i = 0; i < extra; i++) {
            if ((*at & 0xc0) != 0x80)
                return false;
            code = code << 6 | (*at++ & 0x3f);
        }
        if (code < least[extra] || code > 0x10ffff || (code >= 0xd800 && code < 0xe000))
            return false;
    }
    return true;
}

kc_status kc_utf8_append_windows(kc_bytes *bytes, kc_span text, kc_error *error)
{
    /* Bytes 0x80 to 0x9f; all others are their own code points. */
    static const uint16_t codes[] = {
        0x20ac, 0xfffd, 0x201a, 0x0192, 0x201e, 0x2026, 0x2020, 0x2021, 0x02c6, 0x2030, 0x0160,
        0x2039, 0x0152, 0xfffd, 0x017d, 0xfffd, 0xfffd, 0x2018, 0x2019, 0x201c, 0x201d, 0x2022,
        0x2013, 0x2014, 0x02dc, 0x2122, 0x0161, 0x203a, 0x0153, 0xfffd, 0x017e, 0x0178};
    KC_CHECK(kc_bytes_reserve(bytes, 3 * text.length, error));
    for (size_t i = 0; i < text.length; i++) {
        uint32_t byte = (unsigned char)text.data[i];
        uint32_t code = byte >= 0x80 && byte < 0xa0 ? codes[byte - 0x80] : byte;
        bytes->length += kc_utf8_encode(code, (char *)bytes->data + bytes->length);
    }
    return KC_OK;
}
