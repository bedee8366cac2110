#include "io/plot/plot.h"

#include "core/output.h"
#include "io/plot/axis.h"
#include "io/plot/label.h"

#include <math.h>
#include <string.h>

const char *const kc_plot_format_names[] = {"png", "svg", NULL};

/* The layout, in points. */
enum {
    MARGIN = 20,
    FRAME_WIDTH = 420,
    NARROW_FRAME_WIDTH = 240,
    FRAME_HEIGHT = 360,
    LOW_FRAME_HEIGHT = 240,
    PANEL_GAP = 28,
    BELOW_FRAME = 54, /* for the ticks' labels and the axis's */
    LEGEND_ROW = 19,
    TICK_FONT = 11,
    TEXT_FONT = 12,
};
enum { GRID_COLOUR = 0xebebeb, MUTED_INK = 0x555555 };
#define MARKER_RADIUS 4.0

/* Where a panel's data go on the page. */
typedef struct {
    double left, top, width, height;
    double gutter; /* left of the frame, for the y axis's text */
    kc_axis x, y;
    size_t points;
} frame;

kc_plot_style kc_plot_group_style(int index)
{
    static const uint32_t colours[] = {0x0072b2, 0xd55e00, 0x009e73, 0xcc79a7, 0xe69f00, 0x56b4e9};
    const int shapes = KC_MARKER_NADIR - KC_MARKER_CIRCLE + 1;
    return (kc_plot_style){.colour = colours[(size_t)index % KC_COUNT_OF(colours)],
                           .marker = (kc_plot_marker)(KC_MARKER_CIRCLE + index % shapes)};
}

static bool is_drawable(kc_canvas_point point)
{
    return isfinite(point.x) && isfinite(point.y);
}

static double frame_height(const kc_plot_figure *figure)
{
    return figure->low ? LOW_FRAME_HEIGHT : FRAME_HEIGHT;
}

static frame make_frame(const kc_plot_panel *panel, double left, double top, double height)
{
    frame f = {
        .top = top, .width = panel->narrow ? NARROW_FRAME_WIDTH : FRAME_WIDTH, .height = height};
    kc_canvas_point least = {INFINITY, INFINITY}, greatest = {-INFINITY, -INFINITY};
    for (size_t s = 0; s < panel->series_count; s++) {
        for (size_t i = 0; i < panel->series[s].count; i++) {
            kc_canvas_point p = panel->series[s].points[i];
            if (!is_drawable(p))
                continue;
            least = (kc_canvas_point){fmin(least.x, p.x), fmin(least.y, p.y)};
            greatest = (kc_canvas_point){fmax(greatest.x, p.x), fmax(greatest.y, p.y)};
            f.points++;
        }
    }
    f.x = panel->log_x ? kc_axis_make_log(least.x, greatest.x)
                       : kc_axis_make(least.x, greatest.x, panel->whole_x);
    f.y = panel->log_y ? kc_axis_make_log(least.y, greatest.y)
                       : kc_axis_make(least.y, greatest.y, false);
    for (int i = 0; i < f.y.tick_count; i++)
        f.gutter = fmax(f.gutter, ceil(kc_label_width(f.y.labels[i], TICK_FONT)) + 34);
    f.left = left + f.gutter;
    return f;
}

static kc_canvas_point place(const frame *f, kc_canvas_point p)
{
    return (kc_canvas_point){f->left + f->width * (p.x - f->x.low) / (f->x.high - f->x.low),
                             f->top + f->height * (f->y.high - p.y) / (f->y.high - f->y.low)};
}

static void draw_segment(kc_canvas *canvas, double x1, double y1, double x2, double y2,
                         kc_canvas_pen pen)
{
    kc_canvas_path(canvas, (kc_canvas_point[]){{x1, y1}, {x2, y2}}, 2, pen);
}

static void draw_polygon(kc_canvas *canvas, kc_canvas_point at, double radius, int corners,
                         double turn, kc_canvas_pen pen)
{
    kc_canvas_point outline[5];
    for (int i = 0; i <= corners; i++) {
        double angle = 2 * M_PI * (turn + (double)i / corners);
        outline[i] = (kc_canvas_point){at.x + radius * sin(angle), at.y - radius * cos(angle)};
    }
    kc_canvas_path(canvas, outline, (size_t)corners + 1, pen);
}

static void draw_marker(kc_canvas *canvas, kc_canvas_point at, kc_plot_style style, double radius)
{
    kc_canvas_pen stroke = {style.colour, 1, radius > 3 ? 1.25 : 0.75, false};
    kc_canvas_pen pen = style.hollow ? stroke : (kc_canvas_pen){style.colour, 0.8, 0, false};
    double arm = 0.85 * radius;
    switch (style.marker) {
    case KC_MARKER_NONE:
        break;
    case KC_MARKER_CIRCLE:
        kc_canvas_circle(canvas, at, radius, pen);
        break;
    case KC_MARKER_TRIANGLE:
    case KC_MARKER_NADIR:
        draw_polygon(canvas, at, 1.35 * radius, 3, style.marker == KC_MARKER_NADIR ? 0.5 : 0, pen);
        break;
    case KC_MARKER_SQUARE:
    case KC_MARKER_DIAMOND:
        draw_polygon(canvas, at, 1.25 * radius, 4, style.marker == KC_MARKER_SQUARE ? 0.125 : 0,
                     pen);
        break;
    case KC_MARKER_CROSS:
        draw_segment(canvas, at.x - arm, at.y - arm, at.x + arm, at.y + arm, stroke);
        draw_segment(canvas, at.x - arm, at.y + arm, at.x + arm, at.y - arm, stroke);
        break;
    case KC_MARKER_PLUS:
        draw_segment(canvas, at.x - 1.3 * arm, at.y, at.x + 1.3 * arm, at.y, stroke);
        draw_segment(canvas, at.x, at.y - 1.3 * arm, at.x, at.y + 1.3 * arm, stroke);
        break;
    case KC_MARKER_RING:
        kc_canvas_circle(canvas, at, 2 * radius, stroke);
        break;
    }
}

static kc_canvas_pen line_pen(kc_plot_style style)
{
    return (kc_canvas_pen){style.colour, 1, 1.5, style.line == KC_LINE_DASHED};
}

static void draw_series(kc_canvas *canvas, const frame *f, const kc_plot_series *series)
{
    /* Markers shrink in a crowd, so that it stays readable. */
    double radius = fmax(1.5, fmin(MARKER_RADIUS, MARKER_RADIUS * pow(150.0 / f->points, 0.3)));
    for (size_t i = 0; i < series->count; i++) {
        if (!is_drawable(series->points[i]))
            continue;
        kc_canvas_point at = place(f, series->points[i]);
        if (series->style.line != KC_LINE_NONE && i > 0 && is_drawable(series->points[i - 1])) {
            kc_canvas_point from = place(f, series->points[i - 1]);
            draw_segment(canvas, from.x, from.y, at.x, at.y, line_pen(series->style));
        }
        draw_marker(canvas, at, series->style, radius);
    }
}

static void draw_axes(kc_canvas *canvas, const frame *f)
{
    const kc_canvas_pen grid = {GRID_COLOUR, 1, 1, false}, rule = {MUTED_INK, 1, 1, false};
    kc_canvas_font font = {.size = TICK_FONT, .colour = MUTED_INK, .anchor = KC_ANCHOR_MIDDLE};
    double bottom = f->top + f->height, right = f->left + f->width, free_from = 0;
    for (int i = 0; i < f->x.tick_count; i++) {
        double x = place(f, (kc_canvas_point){f->x.ticks[i], 0}).x;
        double half = kc_label_width(f->x.labels[i], TICK_FONT) / 2;
        draw_segment(canvas, x, f->top, x, bottom, grid);
        draw_segment(canvas, x, bottom, x, bottom + 4, rule);
        if (x - half < free_from || x + half > right + MARGIN)
            continue;
        kc_canvas_text(canvas, (kc_canvas_point){x, bottom + 18}, f->x.labels[i], font);
        free_from = x + half + 8;
    }
    font.anchor = KC_ANCHOR_END;
    for (int i = 0; i < f->y.tick_count; i++) {
        double y = place(f, (kc_canvas_point){0, f->y.ticks[i]}).y;
        draw_segment(canvas, f->left, y, right, y, grid);
        draw_segment(canvas, f->left - 4, y, f->left, y, rule);
        kc_canvas_text(canvas, (kc_canvas_point){f->left - 8, y + 4}, f->y.labels[i], font);
    }
    kc_canvas_point corner[] = {{f->left, f->top}, {f->left, bottom}, {right, bottom}};
    kc_canvas_path(canvas, corner, KC_COUNT_OF(corner), rule);
}

static void draw_captions(kc_canvas *canvas, const frame *f, const kc_plot_panel *panel)
{
    kc_canvas_font font = {TEXT_FONT + 1, KC_PLOT_INK, KC_ANCHOR_MIDDLE, .room = f->width};
    kc_canvas_text(canvas, (kc_canvas_point){f->left + f->width / 2, f->top + f->height + 39},
                   panel->x_label, font);
    font.upwards = true;
    font.room = f->height;
    kc_canvas_text(canvas, (kc_canvas_point){f->left - f->gutter + 12, f->top + f->height / 2},
                   panel->y_label, font);
    font = (kc_canvas_font){TEXT_FONT, KC_PLOT_INK, .bold = true, .room = f->width};
    kc_canvas_text(canvas, (kc_canvas_point){f->left, f->top - 10}, panel->title, font);
}

static void draw_legend(kc_canvas *canvas, const frame *f, const kc_plot_panel *panel)
{
    kc_canvas_font font = {TEXT_FONT, KC_PLOT_INK, .room = f->width - 12};
    kc_canvas_point at = {f->left + 2, f->top + f->height + BELOW_FRAME + LEGEND_ROW / 2.0};
    for (size_t s = 0; s < panel->series_count; s++) {
        const kc_plot_series *series = &panel->series[s];
        if (!series->label)
            continue;
        if (series->style.line != KC_LINE_NONE)
            draw_segment(canvas, at.x - 11, at.y, at.x + 11, at.y, line_pen(series->style));
        draw_marker(canvas, at, series->style, MARKER_RADIUS);
        kc_canvas_text(canvas, (kc_canvas_point){at.x + 17, at.y + 4}, series->label, font);
        at.y += LEGEND_ROW;
    }
}

static double frames_top(const kc_plot_figure *figure)
{
    bool has_panel_titles = false;
    for (size_t p = 0; p < figure->panel_count; p++)
        has_panel_titles |= figure->panels[p].title != NULL;
    return MARGIN + (figure->title ? 26 : 0) + (figure->subtitle ? 22 : 0) +
           (has_panel_titles ? 26 : 4);
}

static kc_canvas_point page_size(const kc_plot_figure *figure)
{
    double left = MARGIN, top = frames_top(figure);
    int most_rows = 0;
    for (size_t p = 0; p < figure->panel_count; p++) {
        const kc_plot_panel *panel = &figure->panels[p];
        frame f = make_frame(panel, left, top, frame_height(figure));
        left = f.left + f.width + PANEL_GAP;
        int rows = 0;
        for (size_t s = 0; s < panel->series_count; s++)
            rows += panel->series[s].label != NULL;
        most_rows = KC_MAX(most_rows, rows);
    }
    return (kc_canvas_point){left, top + frame_height(figure) + BELOW_FRAME +
                                       most_rows * LEGEND_ROW + 14};
}

kc_status kc_plot_render(const kc_plot_figure *figure, kc_plot_format format, kc_bytes *image,
                         kc_error *error)
{
    kc_canvas *canvas;
    kc_canvas_point size = page_size(figure);
    KC_CHECK(kc_canvas_open(&canvas, format, size.x, size.y, error));

    double room = size.x - 2 * MARGIN, left = MARGIN;
    kc_canvas_text(canvas, (kc_canvas_point){MARGIN, MARGIN + 13}, figure->title,
                   (kc_canvas_font){16, KC_PLOT_INK, .bold = true, .room = room});
    kc_canvas_text(canvas, (kc_canvas_point){MARGIN, MARGIN + (figure->title ? 35 : 10)},
                   figure->subtitle, (kc_canvas_font){TEXT_FONT, MUTED_INK, .room = room});
    for (size_t p = 0; p < figure->panel_count; p++) {
        const kc_plot_panel *panel = &figure->panels[p];
        frame f = make_frame(panel, left, frames_top(figure), frame_height(figure));
        draw_axes(canvas, &f);
        for (size_t s = 0; s < panel->series_count; s++)
            draw_series(canvas, &f, &panel->series[s]);
        draw_captions(canvas, &f, panel);
        draw_legend(canvas, &f, panel);
        left = f.left + f.width + PANEL_GAP;
    }
    return kc_canvas_finish(canvas, image, error);
}

kc_status kc_plot_format_of(const char *path, kc_plot_format *format, kc_error *error)
{
    const char *dot = strrchr(path, '.');
    for (int i = 0; dot && kc_plot_format_names[i]; i++) {
        if (strcasecmp(dot + 1, kc_plot_format_names[i]) == 0) {
            *format = (kc_plot_format)i;
            return KC_OK;
        }
    }
    return kc_fail_usage(error, "%s: the name of a plot must end in .png or .svg", path);
}

kc_status kc_plot_save(const kc_plot_figure *figure, const char *path, kc_error *error)
{
    kc_status status;
    kc_plot_format format;
    kc_bytes image = {0};
    kc_output output = {0};
    KC_TRY(kc_plot_format_of(path, &format, error));
    KC_TRY(kc_plot_render(figure, format, &image, error));
    KC_TRY(kc_output_open(&output, path, error));
    KC_TRY(kc_output_write(&output, image.data, image.length, error));
    KC_TRY(kc_output_commit(&output, error));
cleanup:
    kc_output_discard(&output);
    kc_bytes_free(&image);
    return status;
}
