/* Makes the names that a file gave fit to keep. */
#ifndef KC_IO_TEXT_CLEAN_H
#define KC_IO_TEXT_CLEAN_H

#include "core/model/names.h"
#include "io/text/span.h"

enum { KC_MAX_NAME_BYTES = 4096 };

static inline kc_span kc_clean_span(const kc_names *names, int32_t index)
{
    size_t end = index + 1 < names->count ? names->starts[index + 1] : names->text.length;
    return (kc_span){kc_names_get(names, index), end - names->starts[index] - 1};
}

bool kc_clean_is_utf8(kc_span text);

/* Turns control characters, such as a line break inside quotes, into spaces. Refuses what is not
 * UTF-8, which only a binary format can hold. */
kc_status kc_clean_text(kc_names *names, kc_error *error) KC_MUST_USE;

/* For each name, the index of the first that equals it, in a new array. */
kc_status kc_clean_find_repeats(const kc_names *names, int32_t **first, int32_t *repeats,
                                kc_error *error) KC_MUST_USE;

/* Gives later copies of a name the endings _2, _3 and so on, passing over names in use. */
kc_status kc_clean_rename_repeats(kc_names *names, kc_error *error) KC_MUST_USE;

/* Keeps the names whose flag is set. */
void kc_clean_keep(kc_names *names, const bool *keep);

/* The first few of many names, for a message. A zeroed one is empty. */
typedef struct {
    int64_t count;
    size_t length;
    char text[512];
} kc_name_list;

void kc_name_list_add(kc_name_list *list, kc_span name);

/* Such as "a, b, c, d, e, f and 20 more". */
const char *kc_name_list_text(kc_name_list *list);

typedef struct {
    char text[1536];
} kc_choice_list;

/* As many names as a message has room for, where the user must choose among them. */
kc_choice_list kc_clean_list_choices(const kc_names *names);

#endif
