/* An axis that covers some values, with ticks at round numbers. */
#ifndef KC_IO_PLOT_AXIS_H
#define KC_IO_PLOT_AXIS_H

#include <stdbool.h>

enum { KC_AXIS_MAX_TICKS = 12, KC_AXIS_LABEL_BYTES = 32 };

typedef struct {
    double low, high; /* low < high */
    int tick_count;
    double ticks[KC_AXIS_MAX_TICKS];
    char labels[KC_AXIS_MAX_TICKS][KC_AXIS_LABEL_BYTES]; /* all different */
} kc_axis;

/* Steps are 1, 2 or 5 times a power of ten, and at least 1 with `whole_numbers`. With no values,
 * pass least > greatest. */
kc_axis kc_axis_make(double least, double greatest, bool whole_numbers);

/* For logarithms to base 10: whole decades or, over a few, 1, 2 and 5 times those. */
kc_axis kc_axis_make_log(double least, double greatest);

#endif
