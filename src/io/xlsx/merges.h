/* A sheet's merged cells, whose text is stored in the first alone. */
#ifndef KC_IO_XLSX_MERGES_H
#define KC_IO_XLSX_MERGES_H

#include "core/memory.h"
#include "io/text/span.h"

#include <stdint.h>

/* Rows and columns count from 1. */
typedef struct {
    int32_t top, left, bottom, right;
} kc_merge;

/* A zeroed one is empty. Free `items`. */
typedef struct {
    kc_merge *items;
    size_t count, capacity;
} kc_merges;

/* From a range such as B2:B5. One that is malformed is passed over. */
kc_status kc_merges_add(kc_merges *merges, const char *range, kc_error *error) KC_MUST_USE;

/* Copies tab-separated lines, giving `width` cells to each that has any, and a merged cell's text
 * to all that it covers. A title that is merged across its row stays one cell. */
kc_status kc_merges_fill(kc_merges *merges, kc_span lines, int32_t width, size_t most_bytes,
                         kc_bytes *out, kc_error *error) KC_MUST_USE;

#endif
