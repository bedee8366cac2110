#include "core/memory.h"

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

enum { HUGE_PAGE = 2 << 20 };

static void *exhausted(size_t count, size_t size, kc_error *error)
{
    kc_error_set(error, "out of memory: %.0f MB more are needed; free some or use a smaller input",
                 (double)count * (double)size / 1e6);
    return NULL;
}

void *kc_memory_zeroed(size_t count, size_t size, kc_error *error)
{
    void *memory = calloc(count ? count : 1, size ? size : 1);
    return memory ? memory : exhausted(count, size, error);
}

void *kc_memory_aligned(size_t count, size_t size, kc_error *error)
{
    size_t bytes;
    void *memory = NULL;
    if (__builtin_mul_overflow(count, size, &bytes))
        return exhausted(count, size, error);
    size_t alignment = bytes >= 4 * (size_t)HUGE_PAGE ? HUGE_PAGE : KC_CACHE_LINE;
    if (posix_memalign(&memory, alignment, bytes ? bytes : 1) != 0)
        return exhausted(count, size, error);
    if (alignment == HUGE_PAGE)
        madvise(memory, bytes, MADV_HUGEPAGE); /* only a hint */
    return memory;
}

kc_status kc_memory_reserve(void *array, size_t *capacity, size_t needed, size_t size,
                            kc_error *error)
{
    if (needed <= *capacity)
        return KC_OK;
    size_t grown = KC_MAX(needed, *capacity + *capacity / 2 + 16);
    void *memory;
    memcpy(&memory, array, sizeof memory);
    memory = reallocarray(memory, grown, size);
    if (!memory) {
        exhausted(grown, size, error);
        return KC_FAILED;
    }
    memcpy(array, &memory, sizeof memory);
    *capacity = grown;
    return KC_OK;
}

kc_status kc_bytes_reserve(kc_bytes *bytes, size_t extra, kc_error *error)
{
    size_t needed = extra > SIZE_MAX - bytes->length ? SIZE_MAX : bytes->length + extra;
    return kc_memory_reserve(&bytes->data, &bytes->capacity, needed, 1, error);
}

kc_status kc_bytes_append(kc_bytes *bytes, const void *data, size_t length, kc_error *error)
{
    if (length == 0)
        return KC_OK;
    KC_CHECK(kc_bytes_reserve(bytes, length, error));
    memcpy(bytes->data + bytes->length, data, length);
    bytes->length += length;
    return KC_OK;
}

void kc_bytes_free(kc_bytes *bytes)
{
    free(bytes->data);
    *bytes = (kc_bytes){0};
}

char *kc_memory_printf(kc_error *error, const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return length < 0 ? exhausted(1, strlen(format), error) : text;
}
