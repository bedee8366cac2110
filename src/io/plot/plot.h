/* Figures of points and lines: describe one, then render or save it. Any text may be NULL. */
#ifndef KC_IO_PLOT_PLOT_H
#define KC_IO_PLOT_PLOT_H

#include "io/plot/canvas.h"

/* What users type for each kc_plot_format, which is also the file's ending; ended by NULL. */
extern const char *const kc_plot_format_names[];

typedef enum {
    KC_MARKER_NONE,
    KC_MARKER_CIRCLE,
    KC_MARKER_TRIANGLE,
    KC_MARKER_SQUARE,
    KC_MARKER_DIAMOND,
    KC_MARKER_NADIR, /* a triangle that points down */
    KC_MARKER_CROSS,
    KC_MARKER_PLUS,
    KC_MARKER_RING, /* large enough to circle another marker */
} kc_plot_marker;

typedef enum { KC_LINE_NONE, KC_LINE_SOLID, KC_LINE_DASHED } kc_plot_line;

typedef struct {
    uint32_t colour; /* 0xRRGGBB */
    kc_plot_marker marker;
    kc_plot_line line;
    bool hollow;
} kc_plot_style;

enum { KC_PLOT_INK = 0x222222, KC_PLOT_GREY = 0x808080 };

/* The markers of group `index`, from 0. Groups differ in shape as well as in colour, and the
 * colours are Okabe and Ito's, which colour-blind readers can tell apart. */
kc_plot_style kc_plot_group_style(int index);

typedef struct {
    const char *label; /* for the legend */
    kc_plot_style style;
    const kc_canvas_point *points; /* in the data's units; those not finite are left out */
    size_t count;
} kc_plot_series;

/* A name beside a point. It is left out where it would cover an earlier one, or another's point. */
typedef struct {
    kc_canvas_point at;
    const char *text;
} kc_plot_note;

typedef struct {
    const char *title, *x_label, *y_label;
    bool whole_x;                 /* ticks only at whole numbers */
    bool narrow;                  /* for a small chart beside the main one */
    const kc_plot_series *series; /* later ones are drawn on top */
    size_t series_count;
    bool log_x, log_y; /* the points are logarithms to base 10, and the ticks show their powers */
    const char *const *x_names; /* in place of numbers, at 0, 1, 2 and so on */
    int x_name_count;
    const kc_plot_note *notes;
    size_t note_count;
} kc_plot_panel;

/* Panels stand side by side, each above its legend. */
typedef struct {
    const char *title, *subtitle;
    const kc_plot_panel *panels;
    size_t panel_count;
    bool is_column; /* one panel, as wide as a journal's column */
} kc_plot_figure;

/* The figure must outlive it. */
kc_drawing kc_plot_drawing(const kc_plot_figure *figure);

/* Appends the image. */
kc_status kc_plot_render(const kc_plot_figure *figure, kc_plot_format format, kc_bytes *image,
                         kc_error *error) KC_MUST_USE;

/* A usage error unless the path ends in .png, .svg or .pdf. */
kc_status kc_plot_format_of(const char *path, kc_plot_format *format, kc_error *error) KC_MUST_USE;

/* In the format that the path's ending names. The file appears whole or not at all. */
kc_status kc_plot_save(const kc_plot_figure *figure, const char *path, kc_error *error) KC_MUST_USE;

#endif
