/* A page to draw on, in points from its top left corner, that becomes an SVG, a PDF or a PNG. */
#ifndef KC_IO_PLOT_CANVAS_H
#define KC_IO_PLOT_CANVAS_H

#include "core/memory.h"

#include <stdbool.h>
#include <stdint.h>

typedef enum { KC_PLOT_PNG, KC_PLOT_SVG, KC_PLOT_PDF } kc_plot_format;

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
    bool bold;
    int turn;    /* in degrees, against the clock */
    double room; /* longer text shrinks a little, then loses its middle; 0: no limit */
} kc_canvas_font;

typedef struct kc_canvas kc_canvas;

/* A page this wide is 86 mm in print, a journal's column, where a font of size 9 has 6 points. */
enum { KC_COLUMN_WIDTH = 360 };

typedef struct {
    double width, height;
    void (*draw)(kc_canvas *canvas, const void *context); /* on a white page */
    const void *context;
} kc_drawing;

/* Appends the image. An SVG is one element with no ids, so several can stand in one HTML page. */
kc_status kc_drawing_render(const kc_drawing *drawing, kc_plot_format format, kc_bytes *image,
                            kc_error *error) KC_MUST_USE;

void kc_canvas_path(kc_canvas *canvas, const kc_canvas_point *points, size_t count,
                    kc_canvas_pen pen);
void kc_canvas_line(kc_canvas *canvas, double x1, double y1, double x2, double y2,
                    kc_canvas_pen pen);
void kc_canvas_box(kc_canvas *canvas, kc_canvas_point corner, double width, double height,
                   kc_canvas_pen pen);
void kc_canvas_circle(kc_canvas *canvas, kc_canvas_point centre, double radius, kc_canvas_pen pen);

/* `at` is on the baseline. Any bytes will do: they are shown as text, never read as markup. */
void kc_canvas_text(kc_canvas *canvas, kc_canvas_point at, const char *text, kc_canvas_font font);

#endif
