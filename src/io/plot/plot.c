#include "io/plot/plot.h"

#include "core/output.h"
#include "io/plot/axis.h"
#include "io/plot/label.h"

#include <math.h>
#include <string.h>

const char *const kc_plot_format_names[] = {"png", "svg", "pdf", NULL};

/* The layout, in points. */
enum {
    MARGIN = 20,
    FRAME_WIDTH = 420,
    NARROW_FRAME_WIDTH = 240,
    FRAME_HEIGHT = 360,
    COLUMN_FRAME_HEIGHT = 210,
    COLUMN_MARGIN = 10,
    SLANTED_ROOM = 96, /* for the names on an x axis that are too long to lie flat */
    MOST_NOTES = 64,
    PANEL_GAP = 28,
    BELOW_FRAME = 46, /* for the ticks' labels and the axis's */
    LEGEND_ROW = 17,
    TICK_FONT = 11,
    TEXT_FONT = 12,
};
enum { GRID_COLOUR = 0xebebeb, MUTED_INK = 0x555555 };
#define MARKER_RADIUS 4.0

/* Where a panel's data go on the page. */
typedef struct {
    double left, top, width, height;
    double gutter; /* left of the frame, for the y axis's text */
    double slant;  /* the further room under it that slanted names take */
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

static frame make_frame(const kc_plot_figure *figure, const kc_plot_panel *panel, double left,
                        double top)
{
    frame f = {.top = top,
               .width = panel->narrow ? NARROW_FRAME_WIDTH : FRAME_WIDTH,
               .height = figure->is_column ? COLUMN_FRAME_HEIGHT : FRAME_HEIGHT};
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
        f.gutter = fmax(f.gutter, ceil(kc_label_width(f.y.labels[i], TICK_FONT)) + 30);
    f.left = left + f.gutter;
    if (figure->is_column)
        f.width = KC_COLUMN_WIDTH - COLUMN_MARGIN - f.left;
    if (panel->x_name_count > 0)
        f.x = (kc_axis){.low = -0.5, .high = panel->x_name_count - 0.5};
    double longest = 0;
    for (int i = 0; i < panel->x_name_count; i++)
        longest = fmax(longest, kc_label_width(panel->x_names[i], TICK_FONT));
    if (longest * panel->x_name_count > f.width)
        f.slant = ceil(0.64 * fmin(longest, SLANTED_ROOM));
    return f;
}

static kc_canvas_point place(const frame *f, kc_canvas_point p)
{
    return (kc_canvas_point){f->left + f->width * (p.x - f->x.low) / (f->x.high - f->x.low),
                             f->top + f->height * (f->y.high - p.y) / (f->y.high - f->y.low)};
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
        kc_canvas_line(canvas, at.x - arm, at.y - arm, at.x + arm, at.y + arm, stroke);
        kc_canvas_line(canvas, at.x - arm, at.y + arm, at.x + arm, at.y - arm, stroke);
        break;
    case KC_MARKER_PLUS:
        kc_canvas_line(canvas, at.x - 1.3 * arm, at.y, at.x + 1.3 * arm, at.y, stroke);
        kc_canvas_line(canvas, at.x, at.y - 1.3 * arm, at.x, at.y + 1.3 * arm, stroke);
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
    double radius =
        fmax(1.5, fmin(MARKER_RADIUS,
                       MARKER_RADIUS * pow(f->height * f->width / 1000 / (double)f->points, 0.3)));
    radius = series->count == 1 ? MARKER_RADIUS : radius;
    for (size_t i = 0; i < series->count; i++) {
        if (!is_drawable(series->points[i]))
            continue;
        kc_canvas_point at = place(f, series->points[i]);
        if (series->style.line != KC_LINE_NONE && i > 0 && is_drawable(series->points[i - 1])) {
            kc_canvas_point from = place(f, series->points[i - 1]);
            kc_canvas_line(canvas, from.x, from.y, at.x, at.y, line_pen(series->style));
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
        kc_canvas_line(canvas, x, f->top, x, bottom, grid);
        kc_canvas_line(canvas, x, bottom, x, bottom + 4, rule);
        if (x - half < free_from || x + half > right + COLUMN_MARGIN)
            continue;
        kc_canvas_text(canvas, (kc_canvas_point){x, bottom + 17}, f->x.labels[i], font);
        free_from = x + half + 8;
    }
    font.anchor = KC_ANCHOR_END;
    for (int i = 0; i < f->y.tick_count; i++) {
        double y = place(f, (kc_canvas_point){0, f->y.ticks[i]}).y;
        kc_canvas_line(canvas, f->left, y, right, y, grid);
        kc_canvas_line(canvas, f->left - 4, y, f->left, y, rule);
        kc_canvas_text(canvas, (kc_canvas_point){f->left - 8, y + 4}, f->y.labels[i], font);
    }
    kc_canvas_point corner[] = {{f->left, f->top}, {f->left, bottom}, {right, bottom}};
    kc_canvas_path(canvas, corner, KC_COUNT_OF(corner), rule);
}

static void draw_names(kc_canvas *canvas, const frame *f, const kc_plot_panel *panel)
{
    kc_canvas_font flat = {TICK_FONT, KC_PLOT_INK, KC_ANCHOR_MIDDLE, .bold = false};
    kc_canvas_font slanted = {TICK_FONT, KC_PLOT_INK, KC_ANCHOR_END, .turn = 45};
    for (int i = 0; i < panel->x_name_count; i++) {
        double x = place(f, (kc_canvas_point){i, 0}).x + (f->slant > 0 ? 4 : 0);
        slanted.room = fmin(SLANTED_ROOM, 1.4 * x);
        kc_canvas_text(canvas, (kc_canvas_point){x, f->top + f->height + (f->slant > 0 ? 12 : 17)},
                       panel->x_names[i], f->slant > 0 ? slanted : flat);
    }
}

/* Each takes the first side of its point that is free. */
static void draw_notes(kc_canvas *canvas, const frame *f, const kc_plot_panel *panel)
{
    enum { FONT = 10, ROOM = 110 };
    static const kc_canvas_point sides[] = {{1, 0}, {-1, 0}, {0, -1}, {0, 1}};
    struct {
        kc_canvas_point centre;
        double half;
    } drawn[MOST_NOTES];
    size_t count = 0;
    for (size_t i = 0; i < panel->note_count && count < MOST_NOTES; i++) {
        kc_canvas_point at = place(f, panel->notes[i].at);
        double half = fmin(kc_label_width(panel->notes[i].text, FONT), ROOM) / 2;
        bool is_free = false;
        for (size_t side = 0; side < KC_COUNT_OF(sides) && !is_free && is_drawable(at); side++) {
            kc_canvas_point centre = {at.x + sides[side].x * (half + 5),
                                      at.y + sides[side].y * FONT};
            is_free =
                centre.x - half > f->left && centre.x + half < f->left + f->width + COLUMN_MARGIN;
            for (size_t k = 0; k < count; k++)
                is_free &= fabs(centre.x - drawn[k].centre.x) > half + drawn[k].half + 1 ||
                           fabs(centre.y - drawn[k].centre.y) > FONT;
            for (size_t k = 0; k < panel->note_count && is_free; k++) {
                kc_canvas_point other = place(f, panel->notes[k].at);
                is_free = k == i ||
                          !(fabs(centre.x - other.x) < half + 3 && fabs(centre.y - other.y) < 7);
            }
            if (!is_free)
                continue;
            kc_canvas_anchor anchor = (kc_canvas_anchor)(KC_ANCHOR_MIDDLE - (int)sides[side].x);
            kc_canvas_text(canvas, (kc_canvas_point){at.x + 5 * sides[side].x, centre.y + 3.5},
                           panel->notes[i].text,
                           (kc_canvas_font){FONT, KC_PLOT_INK, anchor, .room = ROOM});
            drawn[count].centre = centre;
            drawn[count++].half = half;
        }
    }
}

static void draw_captions(kc_canvas *canvas, const frame *f, const kc_plot_panel *panel)
{
    kc_canvas_font font = {TEXT_FONT, KC_PLOT_INK, KC_ANCHOR_MIDDLE, .room = f->width};
    double left = f->left - f->gutter;
    kc_canvas_text(canvas,
                   (kc_canvas_point){f->left + f->width / 2, f->top + f->height + f->slant + 35},
                   panel->x_label, font);
    font.turn = 90;
    font.room = f->height + TEXT_FONT;
    kc_canvas_text(canvas, (kc_canvas_point){left + 12, f->top + f->height / 2}, panel->y_label,
                   font);
    font = (kc_canvas_font){TEXT_FONT, KC_PLOT_INK, .bold = true, .room = f->gutter + f->width};
    kc_canvas_text(canvas, (kc_canvas_point){left + 2, f->top - 12}, panel->title, font);
}

/* In rows, as many to a row as fit. Returns its height; with no canvas it only measures. */
static double draw_legend(kc_canvas *canvas, const frame *f, const kc_plot_panel *panel)
{
    enum { KEY = 28, GAP = 8 };
    double left = f->left - f->gutter, room = f->gutter + f->width, used = room, height = 0;
    for (const kc_plot_series *series = panel->series; series < panel->series + panel->series_count;
         series++) {
        if (!series->label)
            continue;
        double width = KEY + kc_label_width(series->label, TICK_FONT);
        if (used + width > room) {
            used = 0;
            height += LEGEND_ROW;
        }
        kc_canvas_point at = {left + used + 12, f->top + f->height + f->slant + BELOW_FRAME +
                                                    height - LEGEND_ROW / 2.0};
        used += width + GAP;
        if (!canvas)
            continue;
        if (series->style.line != KC_LINE_NONE)
            kc_canvas_line(canvas, at.x - 11, at.y, at.x + 11, at.y, line_pen(series->style));
        draw_marker(canvas, at, series->style, MARKER_RADIUS);
        kc_canvas_text(canvas, (kc_canvas_point){at.x + (series->style.line ? 15 : 10), at.y + 4},
                       series->label, (kc_canvas_font){TICK_FONT, KC_PLOT_INK, .room = room - KEY});
    }
    return height;
}

/* Returns the page's size; with no canvas it only measures. */
static kc_canvas_point draw_panels(kc_canvas *canvas, const kc_plot_figure *figure)
{
    bool has_titles = false;
    for (size_t p = 0; p < figure->panel_count; p++)
        has_titles |= figure->panels[p].title != NULL;
    double top = (figure->is_column ? 4 : MARGIN) + (figure->title ? 26 : 0) +
                 (figure->subtitle ? 22 : 0) + (has_titles ? 26 : 4);
    kc_canvas_point size = {figure->is_column ? 2 : MARGIN, 0};
    for (size_t p = 0; p < figure->panel_count; p++) {
        const kc_plot_panel *panel = &figure->panels[p];
        frame f = make_frame(figure, panel, size.x, top);
        size.x = f.left + f.width + (figure->is_column ? COLUMN_MARGIN : PANEL_GAP);
        size.y = fmax(size.y, top + f.height + f.slant + BELOW_FRAME +
                                  draw_legend(canvas, &f, panel) + (figure->is_column ? 2 : 14));
        if (!canvas)
            continue;
        draw_axes(canvas, &f);
        draw_names(canvas, &f, panel);
        for (size_t s = 0; s < panel->series_count; s++)
            draw_series(canvas, &f, &panel->series[s]);
        draw_notes(canvas, &f, panel);
        draw_captions(canvas, &f, panel);
    }
    return size;
}

static void draw_figure(kc_canvas *canvas, const void *context)
{
    const kc_plot_figure *figure = context;
    double room = draw_panels(canvas, figure).x - 2 * MARGIN;
    kc_canvas_text(canvas, (kc_canvas_point){MARGIN, MARGIN + 13}, figure->title,
                   (kc_canvas_font){16, KC_PLOT_INK, .bold = true, .room = room});
    kc_canvas_text(canvas, (kc_canvas_point){MARGIN, MARGIN + (figure->title ? 35 : 10)},
                   figure->subtitle, (kc_canvas_font){TEXT_FONT, MUTED_INK, .room = room});
}

kc_drawing kc_plot_drawing(const kc_plot_figure *figure)
{
    kc_canvas_point size = draw_panels(NULL, figure);
    return (kc_drawing){size.x, size.y, draw_figure, figure};
}

kc_status kc_plot_render(const kc_plot_figure *figure, kc_plot_format format, kc_bytes *image,
                         kc_error *error)
{
    kc_drawing drawing = kc_plot_drawing(figure);
    return kc_drawing_render(&drawing, format, image, error);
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
    return kc_fail_usage(error, "%s: the name of a plot must end in .png, .svg or .pdf", path);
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
