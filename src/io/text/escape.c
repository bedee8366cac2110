#include "io/text/escape.h"

#include <stdio.h>
#include <string.h>

enum { MOST_BYTES_PER_BYTE = 8, CONTROL_PICTURES = 0x2400 };

bool kc_escape_is_formula(const char *name)
{
    name += strspn(name, " \t\r\n");
    return *name && strchr("=+-@", *name);
}

static char *put_field(char *out, const char *name, kc_escape_kind kind, bool marked)
{
    static const char *const special[] = {
        [KC_ESCAPE_BARE] = "\t\r\n", [KC_ESCAPE_TSV] = "\t\r\n\"", [KC_ESCAPE_CSV] = "\t\r\n\",;"};
    bool quoted = strpbrk(name, special[kind]) != NULL;
    if (quoted)
        *out++ = '"';
    if (marked)
        *out++ = '\'';
    for (; *name; name++) {
        if (quoted && *name == '"')
            *out++ = '"';
        *out++ = *name;
    }
    if (quoted)
        *out++ = '"';
    return out;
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

kc_status kc_escape_append(kc_bytes *out, const char *name, kc_escape_kind kind, bool guard,
                           kc_error *error)
{
    KC_CHECK(kc_bytes_reserve(out, (strlen(name) + 1) * MOST_BYTES_PER_BYTE, error));
    char *start = (char *)out->data + out->length;
    char *end = kind == KC_ESCAPE_XML
                    ? put_xml(start, name)
                    : put_field(start, name, kind, guard && kc_escape_is_formula(name));
    out->length += (size_t)(end - start);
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
