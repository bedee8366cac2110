/* Lists of gene or sample names: UTF-8 text, compared byte by byte. */
#ifndef KC_CORE_MODEL_NAMES_H
#define KC_CORE_MODEL_NAMES_H

#include "core/memory.h"

#include <stdint.h>

/* A zeroed one is empty. */
typedef struct {
    int32_t count;
    kc_bytes text; /* every name in order, each ended by a zero byte */
    size_t *starts;
    size_t capacity;
} kc_names;

kc_status kc_names_add(kc_names *names, const char *name, size_t length,
                       kc_error *error) KC_MUST_USE;
kc_status kc_names_printf(kc_names *names, kc_error *error, const char *format, ...)
    KC_PRINTF(3) KC_MUST_USE;
kc_status kc_names_copy(kc_names *copy, const kc_names *names, kc_error *error) KC_MUST_USE;
void kc_names_free(kc_names *names);

static inline const char *kc_names_get(const kc_names *names, int32_t index)
{
    return (const char *)names->text.data + names->starts[index];
}

/* A new array of the indices in order of name; equal names keep their order. */
kc_status kc_names_sort(const kc_names *names, int32_t **sorted, kc_error *error) KC_MUST_USE;

/* The first index that has this name, or -1. `sorted` comes from kc_names_sort. */
int32_t kc_names_find(const kc_names *names, const int32_t *sorted, const char *name);

#endif
