/* A page to draw on, in points from its top left corner, that becomes an SVG or a PNG. */
#ifndef KC_IO_PLOT_CANVAS_H
#define KC_IO_PLOT_CANVAS_H

#include "core/memory.h"

#include <stdbool.h>
#include <stdint.h>

typedef enum { KC_PLOT_PNG, KC_PLOT_SVG } kc_plot_format;

typedef struct {
    double x, y;
} kc_canvas_point;

typedef struct {
    uint32_t colour; /* 0xRRGGBB */
    double opacity;
    double width; /* of the outline; 0 fills the shape instead */
    bool dashed;
} kc_canvas_pen;

typedef enum { KC_ANCHOR_START, KC_ANCHOR_MIDDLE, KC_ANCHOR_END } kc_canvas_anchor;

typedef struct {
    double size;
    uint32_t colour;
    kc_canvas_anchor anchor;
    bool bold, upwards;
    double room; /* longer text shrinks a little, then loses its middle; 0: no limit */
} kc_canvas_font;

typedef struct kc_canvas kc_canvas;

/* The page starts white. A failure to draw is reported by kc_canvas_finish. */
kc_status kc_canvas_open(kc_canvas **canvas, kc_plot_format format, double width, double height,
                         kc_error *error) KC_MUST_USE;

void kc_canvas_path(kc_canvas *canvas, const kc_canvas_point *points, size_t count,
                    kc_canvas_pen pen);
void kc_canvas_circle(kc_canvas *canvas, kc_canvas_point centre, double radius, kc_canvas_pen pen);

/* `at` is on the baseline. Any bytes will do: they are shown as text, never read as markup. */
void kc_canvas_text(kc_canvas *canvas, kc_canvas_point at, const char *text, kc_canvas_font font);

/* Appends the image to `image`, and releases the canvas either way. */
kc_status kc_canvas_finish(kc_canvas *canvas, kc_bytes *image, kc_error *error) KC_MUST_USE;

#endif
