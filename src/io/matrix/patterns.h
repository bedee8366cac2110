/* The patterns for --columns that a table's headings suggest. */
#ifndef KC_IO_MATRIX_PATTERNS_H
#define KC_IO_MATRIX_PATTERNS_H

#include "io/matrix/column_values.h"

enum { KC_PATTERNS_BYTES = 700 };

/* Such as "'Intensity *' (12 columns) or 'LFQ intensity *' (12)". `headings` are those of
 * `values`. Each pattern takes columns of one kind of values. Empty if there is none. */
void kc_patterns_offer(const kc_names *headings, const kc_value_columns *values,
                       char text[KC_PATTERNS_BYTES]);

#endif
