#include "io/text/escape.h"

#include <stdio.h>
#include <string.h>

enum { MOST_BYTES_PER_BYTE = 8, CONTROL_PICTURES = 0x2400 };

bool kc_escape_is_formula(const char *name)
{
    name += strspn(name, " \t\r\n");
    return *name && strchr("=+-@", *name);
}

/* Where text goes: to the stream, or else to memory that has room. */
typedef struct {
    FILE *stream;
    char *end;
} target;

static void put(target *to, const char *text, size_t length)
{
    if (to->stream)
        fwrite(text, 1, length, to->stream);
    else
        to->end = mempcpy(to->end, text, length);
}

static void put_field(target *to, const char *name, kc_escape_kind kind, bool guard)
{
    static const char *const special[] = {
        [KC_ESCAPE_BARE] = "\t\r\n", [KC_ESCAPE_TSV] = "\t\r\n\"", [KC_ESCAPE_CSV] = "\t\r\n\",;"};
    bool quoted = strpbrk(name, special[kind]) != NULL;
    put(to, "\"", quoted);
    put(to, "'", guard && kc_escape_is_formula(name));
    for (const char *quote; quoted && (quote = strchr(name, '"')); name = quote + 1) {
        put(to, name, (size_t)(quote - name));
        put(to, "\"\"", 2);
    }
    put(to, name, strlen(name));
    put(to, "\"", quoted);
}

void kc_escape_print_field(FILE *stream, const char *name, bool guard)
{
    put_field(&(target){.stream = stream}, name, KC_ESCAPE_TSV, guard);
}

/* XML 1.0 cannot hold most control characters, U+FFFE or U+FFFF, so signs stand in for them. */
static char *put_xml(char *out, const char *name)
{
    static const char markup[] = "&<>\"'\t\n\r";
    static const char *const entities[] = {"&amp;",  "&lt;", "&gt;",  "&quot;",
                                           "&apos;", "&#9;", "&#10;", "&#13;"};
    for (; *name; name++) {
        const char *found = strchr(markup, *name);
        if (found) {
            out = stpcpy(out, entities[found - markup]);
        } else if ((unsigned char)*name < ' ') {
            out += sprintf(out, "&#x%x;", CONTROL_PICTURES + *name);
        } else if (strncmp(name, "\xef\xbf\xbe", 3) == 0 || strncmp(name, "\xef\xbf\xbf", 3) == 0) {
            out = stpcpy(out, "&#xfffd;");
            name += 2;
        } else {
            *out++ = *name;
        }
    }
    return out;
}

size_t kc_escape_room(size_t length)
{
    return (length + 1) * MOST_BYTES_PER_BYTE;
}

char *kc_escape_put(char *out, const char *name, kc_escape_kind kind, bool guard)
{
    target to = {.end = out};
    if (kind == KC_ESCAPE_XML)
        return put_xml(out, name);
    put_field(&to, name, kind, guard);
    return to.end;
}

kc_status kc_escape_append(kc_bytes *out, const char *name, kc_escape_kind kind, bool guard,
                           kc_error *error)
{
    KC_CHECK(kc_bytes_reserve(out, kc_escape_room(strlen(name)), error));
    char *start = (char *)out->data;
    out->length = (size_t)(kc_escape_put(start + out->length, name, kind, guard) - start);
    return KC_OK;
}

kc_status kc_escape_names(kc_names *escaped, const kc_names *names, kc_escape_kind kind, bool guard,
                          size_t *longest, kc_error *error)
{
    kc_status status = KC_OK;
    kc_bytes name = {0};
    for (int32_t i = 0; i < names->count; i++, name.length = 0) {
        KC_TRY(kc_escape_append(&name, kc_names_get(names, i), kind, guard, error));
        KC_TRY(kc_names_add(escaped, (const char *)name.data, name.length, error));
        *longest = KC_MAX(*longest, name.length);
    }
cleanup:
    kc_bytes_free(&name);
    return status;
}

size_t kc_escape_printable_length(const char *text)
{
    static const unsigned least[] = {0, 0, 0xa0, 0x800, 0x10000};
    unsigned first = (unsigned char)text[0];
    if (first < 0x80)
        return first >= 0x20 && first != 0x7f;
    if (first < 0xc0 || first > 0xf4)
        return 0;
    size_t length = first < 0xe0 ? 2 : first < 0xf0 ? 3 : 4;
    unsigned code = first & (0x7fu >> length);
    for (size_t i = 1; i < length; i++) {
        if ((text[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | ((unsigned char)text[i] & 0x3f);
    }
    bool is_surrogate = code >= 0xd800 && code <= 0xdfff;
    bool is_noncharacter = (code & 0xfffe) == 0xfffe || (code >= 0xfdd0 && code <= 0xfdef);
    return code < least[length] || code > 0x10ffff || is_surrogate || is_noncharacter ? 0 : length;
}

void kc_escape_print_markup(FILE *stream, const char *text, size_t length, bool with_quotes)
{
    for (size_t i = 0, bytes; i < length; i += KC_MAX(bytes, 1)) {
        bytes = text[i] == '\n' ? 1 : kc_escape_printable_length(text + i);
        if (bytes == 0)
            fputs("\ufffd", stream);
        else if (strchr(with_quotes ? "<>&\"'" : "<>&", text[i]))
            fprintf(stream, "&#%d;", text[i]);
        else
            fwrite(text + i, 1, bytes, stream);
    }
}
