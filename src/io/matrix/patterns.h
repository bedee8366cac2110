/* The patterns for --columns that a table's headings suggest. */
#ifndef KC_IO_MATRIX_PATTERNS_H
#define KC_IO_MATRIX_PATTERNS_H

#include "core/model/names.h"

#include <stdbool.h>

enum { KC_PATTERNS_BYTES = 700 };

/* Such as "'Intensity *' (12 columns) or 'LFQ intensity *' (12)", or empty. No pattern takes
 * headings of two `kinds`. */
void kc_patterns_offer(const kc_names *headings, const bool *kinds, char text[KC_PATTERNS_BYTES]);

#endif
