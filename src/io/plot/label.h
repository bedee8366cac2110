/* Users' text made fit to draw. */
#ifndef KC_IO_PLOT_LABEL_H
#define KC_IO_PLOT_LABEL_H

#include <stddef.h>

enum { KC_LABEL_BYTES = 1024 };

/* Valid UTF-8 with no control characters, which is what both cairo and XML accept. */
typedef struct {
    char text[KC_LABEL_BYTES];
    double size; /* of the font */
} kc_label;

/* A generous estimate that needs no font, so that a layout is the same on every machine. */
double kc_label_width(const char *text, double size);

/* Text wider than `room` (0: no limit) shrinks a little, then loses its middle. */
kc_label kc_label_fit(const char *text, double size, double room);

#endif
