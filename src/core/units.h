/* Quantities as people read them. Use the text within the expression that makes it. */
#ifndef KC_CORE_UNITS_H
#define KC_CORE_UNITS_H

#include <stdint.h>

typedef struct {
    char text[40];
} kc_quantity;

kc_quantity kc_units_count(int64_t count);    /* "1,234,567" */
kc_quantity kc_units_bytes(double bytes);     /* "1.5 GiB" */
kc_quantity kc_units_seconds(double seconds); /* "0.52 s", "3 min 20 s", "2 h 5 min" */

#endif
