/* Checked allocation, and a growing run of bytes. Everything here is released with free(). */
#ifndef KC_CORE_MEMORY_H
#define KC_CORE_MEMORY_H

#include "core/error.h"

#include <stddef.h>
#include <stdlib.h>

#define KC_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define KC_MIN(a, b) ((a) < (b) ? (a) : (b))
#define KC_MAX(a, b) ((a) > (b) ? (a) : (b))
#define KC_DIVIDE_UP(value, step) (((value) + (step)-1) / (step))
#define KC_ROUND_UP(value, step) (KC_DIVIDE_UP(value, step) * (step))

/* Zeroed memory. Returns NULL, with the error filled, on overflow or exhaustion. */
void *kc_memory_zeroed(size_t count, size_t size, kc_error *error) KC_MUST_USE;

enum { KC_CACHE_LINE = 64 };

/* Uninitialised memory aligned for any vector, on huge pages where it is large. NULL as above. */
void *kc_memory_aligned(size_t count, size_t size, kc_error *error) KC_MUST_USE;

/* Points `pointer` at `count` zeroed elements, and yields a status. */
#define KC_ALLOCATE(pointer, count, error)                                                         \
    (((pointer) = kc_memory_zeroed((size_t)(count), sizeof *(pointer), (error))) ? KC_OK           \
                                                                                 : KC_FAILED)

/* Grows `*array` (passed by address) to hold `needed` elements. On failure it is unchanged. */
kc_status kc_memory_reserve(void *array, size_t *capacity, size_t needed, size_t size,
                            kc_error *error) KC_MUST_USE;

/* A zeroed one is empty. */
typedef struct {
    unsigned char *data;
    size_t length, capacity;
} kc_bytes;

kc_status kc_bytes_reserve(kc_bytes *bytes, size_t extra, kc_error *error) KC_MUST_USE;
kc_status kc_bytes_append(kc_bytes *bytes, const void *data, size_t length,
                          kc_error *error) KC_MUST_USE;
void kc_bytes_free(kc_bytes *bytes);

/* A new string. NULL, with the error filled, on exhaustion. */
char *kc_memory_printf(kc_error *error, const char *format, ...) KC_PRINTF(2) KC_MUST_USE;

#endif
