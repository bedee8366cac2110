#include "io/text/clean.h"

#include <inttypes.h>
#include <jansson.h>
#include <stdio.h>

enum { LISTED_NAMES = 6 };

bool kc_clean_is_utf8(kc_span text)
{
    json_t *checked = json_stringn(text.data, text.length);
    json_decref(checked);
    return checked != NULL;
}

kc_status kc_clean_text(kc_names *names, kc_error *error)
{
    for (int32_t i = 0; i < names->count; i++) {
        unsigned char *name = names->text.data + names->starts[i], bits = 0;
        for (size_t at = kc_clean_span(names, i).length; at-- > 0; bits |= name[at])
            if (name[at] < ' ' || name[at] == 0x7f)
                name[at] = ' ';
        if (bits >= 0x80 && !kc_clean_is_utf8(kc_clean_span(names, i)))
            return kc_fail(error, "name %d of a list is not UTF-8 text; save it as UTF-8", i + 1);
    }
    return KC_OK;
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

kc_choice_list kc_clean_list_choices(const kc_names *names)
{
    enum { ROOM_FOR_THE_END = 96 };
    kc_choice_list list = {"none"};
    int32_t listed = 0;
    size_t length = 0;
    for (; listed < names->count && length + ROOM_FOR_THE_END < sizeof list.text; listed++)
        length += (size_t)sprintf(list.text + length, "%s%.*s", listed ? ", " : "",
                                  KC_SHOW(kc_clean_span(names, listed)));
    if (listed < names->count)
        sprintf(list.text + length, " and %d more", names->count - listed);
    return list;
}
