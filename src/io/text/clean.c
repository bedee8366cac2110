#include "io/text/clean.h"

#include <iconv.h>
#include <inttypes.h>
#include <stdio.h>

enum { LISTED_NAMES = 6 };

bool kc_clean_is_utf8(kc_span text)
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

static kc_status recode_name(iconv_t decoder, kc_span *name, kc_bytes *scratch, kc_error *error)
{
    size_t left = name->length, room = 3 * left;
    KC_CHECK(kc_bytes_reserve(scratch, room, error));
    char *from = (char *)name->data, *to = (char *)scratch->data;
    if (iconv(decoder, &from, &left, &to, &room) == (size_t)-1)
        return kc_fail(error, "the text '%.*s' is neither UTF-8 nor Windows-1252; save it as UTF-8",
                       KC_SHOW(*name));
    *name = (kc_span){(char *)scratch->data, 3 * name->length - room};
    return KC_OK;
}

static kc_status recode(kc_names *names, kc_error *error)
{
    iconv_t decoder = iconv_open("UTF-8", "WINDOWS-1252");
    if (decoder == (iconv_t)-1)
        return kc_fail(error, "this system cannot decode Windows-1252; save the file as UTF-8");
    kc_status status = KC_OK;
    kc_names old = *names;
    kc_bytes scratch = {0};
    *names = (kc_names){0};
    for (int32_t i = 0; i < old.count; i++) {
        kc_span name = kc_clean_span(&old, i);
        if (!kc_clean_is_utf8(name))
            KC_TRY(recode_name(decoder, &name, &scratch, error));
        KC_TRY(kc_names_add(names, name.data, name.length, error));
    }
cleanup:
    kc_names_free(&old);
    kc_bytes_free(&scratch);
    iconv_close(decoder);
    return status;
}

kc_status kc_clean_text(kc_names *names, bool *recoded, kc_error *error)
{
    for (int32_t i = 0; i < names->count; i++) {
        unsigned char *name = names->text.data + names->starts[i];
        for (size_t at = kc_clean_span(names, i).length; at-- > 0;)
            if (name[at] < ' ' || name[at] == 0x7f)
                name[at] = ' ';
    }
    if (!names->count || kc_clean_is_utf8((kc_span){(char *)names->text.data, names->text.length}))
        return KC_OK;
    *recoded = true;
    return recode(names, error);
}

kc_status kc_clean_find_repeats(const kc_names *names, int32_t **first, int32_t *repeats,
                                kc_error *error)
{
    int32_t *sorted;
    *first = NULL;
    *repeats = 0;
    KC_CHECK(kc_names_sort(names, &sorted, error));
    kc_status status = KC_ALLOCATE(*first, names->count, error);
    for (int32_t i = 0; status == KC_OK && i < names->count; i++) {
        bool repeated = i > 0 && strcmp(kc_names_get(names, sorted[i]),
                                        kc_names_get(names, sorted[i - 1])) == 0;
        (*first)[sorted[i]] = repeated ? (*first)[sorted[i - 1]] : sorted[i];
        *repeats += repeated;
    }
    free(sorted);
    return status;
}

/* Two new names cannot clash, as each is its old name up to the last underscore. */
kc_status kc_clean_rename_repeats(kc_names *names, kc_error *error)
{
    kc_status status;
    kc_names old = *names;
    int32_t *sorted = NULL, *copies = NULL;
    char *renamed = NULL;
    *names = (kc_names){0};
    KC_TRY(kc_names_sort(&old, &sorted, error));
    KC_TRY(KC_ALLOCATE(copies, old.count, error));
    for (int32_t i = 0; i < old.count; i++) {
        const char *name = kc_names_get(&old, i);
        int32_t first = kc_names_find(&old, sorted, name);
        for (bool taken = first != i; taken; taken = kc_names_find(&old, sorted, name) >= 0) {
            free(renamed);
            name = renamed =
                kc_memory_printf(error, "%s_%d", kc_names_get(&old, i), ++copies[first] + 1);
            KC_TRY(renamed ? KC_OK : KC_FAILED);
        }
        KC_TRY(kc_names_add(names, name, strlen(name), error));
    }
cleanup:
    kc_names_free(&old);
    free(sorted);
    free(copies);
    free(renamed);
    return status;
}

void kc_clean_keep(kc_names *names, const bool *keep)
{
    int32_t count = 0;
    size_t length = 0;
    for (int32_t i = 0; i < names->count; i++) {
        if (!keep[i])
            continue;
        kc_span name = kc_clean_span(names, i);
        memmove(names->text.data + length, name.data, name.length + 1);
        names->starts[count++] = length;
        length += name.length + 1;
    }
    names->count = count;
    names->text.length = length;
}

void kc_name_list_add(kc_name_list *list, kc_span name)
{
    if (list->count++ < LISTED_NAMES)
        list->length += (size_t)sprintf(list->text + list->length, "%s%.*s",
                                        list->count > 1 ? ", " : "", KC_SHOW(name));
}

const char *kc_name_list_text(kc_name_list *list)
{
    if (list->count > LISTED_NAMES)
        sprintf(list->text + list->length, " and %" PRId64 " more", list->count - LISTED_NAMES);
    return list->text;
}
