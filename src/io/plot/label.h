/* Users' text made fit to draw, and to name a file. */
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

/* Keeps ASCII letters, digits, '-' and single inner dots; anything else becomes '_'. Different
 * texts can give one result, so number the files too. */
void kc_label_file_part(const char *text, char *part, size_t capacity);

/* The bytes of the printable character that starts here; 0 if none does. */
size_t kc_label_character_length(const char *text);

#endif
