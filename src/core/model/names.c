#include "core/model/names.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

kc_status kc_names_add(kc_names *names, const char *name, size_t length, kc_error *error)
{
    KC_CHECK(kc_memory_reserve(&names->starts, &names->capacity, (size_t)names->count + 1,
                               sizeof *names->starts, error));
    KC_CHECK(kc_bytes_reserve(&names->text, length + 1, error));
    names->starts[names->count++] = names->text.length;
    memcpy(names->text.data + names->text.length, name, length);
    names->text.length += length;
    names->text.data[names->text.length++] = '\0';
    return KC_OK;
}

kc_status kc_names_printf(kc_names *names, kc_error *error, const char *format, ...)
{
    char *name;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&name, format, arguments);
    va_end(arguments);
    if (length < 0)
        return kc_fail(error, "out of memory");
    kc_status status = kc_names_add(names, name, (size_t)length, error);
    free(name);
    return status;
}

kc_status kc_names_copy(kc_names *copy, const kc_names *names, kc_error *error)
{
    *copy = (kc_names){0};
    for (int32_t i = 0; i < names->count; i++) {
        const char *name = kc_names_get(names, i);
        if (kc_names_add(copy, name, strlen(name), error) != KC_OK) {
            kc_names_free(copy);
            return KC_FAILED;
        }
    }
    return KC_OK;
}

void kc_names_free(kc_names *names)
{
    kc_bytes_free(&names->text);
    free(names->starts);
    *names = (kc_names){0};
}

static int compare_by_name(const void *left, const void *right, void *names)
{
    int32_t a = *(const int32_t *)left, b = *(const int32_t *)right;
    int order = strcmp(kc_names_get(names, a), kc_names_get(names, b));
    return order ? order : (a > b) - (a < b);
}

kc_status kc_names_sort(const kc_names *names, int32_t **sorted, kc_error *error)
{
    KC_CHECK(KC_ALLOCATE(*sorted, names->count, error));
    for (int32_t i = 0; i < names->count; i++)
        (*sorted)[i] = i;
    qsort_r(*sorted, (size_t)names->count, sizeof **sorted, compare_by_name, (void *)names);
    return KC_OK;
}

int32_t kc_names_find(const kc_names *names, const int32_t *sorted, const char *name)
{
    int32_t low = 0, high = names->count;
    while (low < high) {
        int32_t middle = low + (high - low) / 2;
        if (strcmp(kc_names_get(names, sorted[middle]), name) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    bool found = low < names->count && strcmp(kc_names_get(names, sorted[low]), name) == 0;
    return found ? sorted[low] : -1;
}
