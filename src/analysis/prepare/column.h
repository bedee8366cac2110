/* One sample's values in rising order. */
#ifndef KC_ANALYSIS_PREPARE_COLUMN_H
#define KC_ANALYSIS_PREPARE_COLUMN_H

#include "core/model/matrix.h"

#include <string.h>

/* So many neighbouring samples share a cache line, and so go to one thread. */
enum { KC_COLUMN_GROUP = 16 };

typedef struct {
    uint32_t key;
    int32_t gene;
} kc_column_entry;

/* Rises with the value, which must not be NaN. Both zeros have one key. */
static inline uint32_t kc_column_key(float value)
{
    uint32_t bits;
    value += 0.0f;
    memcpy(&bits, &value, sizeof bits);
    return bits >> 31 ? ~bits : bits | 0x80000000u;
}

static inline float kc_column_value(kc_column_entry entry)
{
    uint32_t bits = entry.key >> 31 ? entry.key & 0x7fffffffu : ~entry.key;
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* The end of the run of equal values that starts at `first`. */
static inline int32_t kc_column_run_end(const kc_column_entry *sorted, int32_t count, int32_t first)
{
    int32_t end = first + 1;
    while (end < count && sorted[end].key == sorted[first].key)
        end++;
    return end;
}

/* Gets the values that are not missing. */
typedef void (*kc_column_visitor)(void *context, int32_t sample, const kc_column_entry *sorted,
                                  int32_t count);

/* Visits the samples from `first` to before `end`, in parallel. One thread takes each group of
 * KC_COLUMN_GROUP samples, in order. */
kc_status kc_column_visit(const kc_matrix *matrix, int32_t first, int32_t end, int threads,
                          kc_column_visitor visit, void *context, kc_error *error) KC_MUST_USE;

#endif
