/* cairo draws the PNG. The SVG is written here: cairo's turns text into outlines, which cannot be
 * searched or edited, under ids that collide when two figures share a page. */
#include "io/plot/canvas.h"

#include "io/plot/label.h"
#include "io/text/escape.h"

#include <cairo.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#define PIXELS_A_POINT 2.0

struct kc_canvas {
    cairo_t *raster; /* NULL for an SVG */
    FILE *svg;       /* NULL for a PNG */
    char *svg_text;
    size_t svg_length;
};

static const double dashes[] = {5, 4};

kc_status kc_canvas_open(kc_canvas **canvas, kc_plot_format format, double width, double height,
                         kc_error *error)
{
    kc_canvas *made;
    KC_CHECK(KC_ALLOCATE(made, 1, error));
    if (format == KC_PLOT_PNG) {
        cairo_surface_t *surface =
            cairo_image_surface_create(CAIRO_FORMAT_RGB24, (int)ceil(width * PIXELS_A_POINT),
                                       (int)ceil(height * PIXELS_A_POINT));
        made->raster = cairo_create(surface);
        cairo_surface_destroy(surface);
        cairo_scale(made->raster, PIXELS_A_POINT, PIXELS_A_POINT);
        cairo_set_source_rgb(made->raster, 1, 1, 1);
        cairo_paint(made->raster);
        cairo_set_line_join(made->raster, CAIRO_LINE_JOIN_ROUND);
    } else {
        made->svg = open_memstream(&made->svg_text, &made->svg_length);
        if (!made->svg) {
            free(made);
            return kc_fail(error, "cannot draw a plot: out of memory");
        }
        fprintf(made->svg,
                "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%g\" height=\"%g\" "
                "viewBox=\"0 0 %g %g\" font-family=\"Helvetica, Arial, sans-serif\" "
                "stroke-linejoin=\"round\">\n"
                "<rect width=\"100%%\" height=\"100%%\" fill=\"#ffffff\"/>\n",
                width, height, width, height);
    }
    *canvas = made;
    return KC_OK;
}

static void set_colour(cairo_t *raster, uint32_t colour, double opacity)
{
    cairo_set_source_rgba(raster, (colour >> 16 & 255) / 255.0, (colour >> 8 & 255) / 255.0,
                          (colour & 255) / 255.0, opacity);
}

static void paint_raster(cairo_t *raster, kc_canvas_pen pen)
{
    set_colour(raster, pen.colour, pen.opacity);
    if (pen.width == 0) {
        cairo_fill(raster);
        return;
    }
    cairo_set_line_width(raster, pen.width);
    cairo_set_dash(raster, dashes, pen.dashed ? 2 : 0, 0);
    cairo_stroke(raster);
}

static void end_svg_shape(FILE *svg, kc_canvas_pen pen)
{
    if (pen.width == 0)
        fprintf(svg, " fill=\"#%06x\"", pen.colour);
    else
        fprintf(svg, " fill=\"none\" stroke=\"#%06x\" stroke-width=\"%g\"", pen.colour, pen.width);
    if (pen.dashed)
        fprintf(svg, " stroke-dasharray=\"%g %g\"", dashes[0], dashes[1]);
    if (pen.opacity < 1)
        fprintf(svg, " opacity=\"%g\"", pen.opacity);
    fputs("/>\n", svg);
}

void kc_canvas_path(kc_canvas *canvas, const kc_canvas_point *points, size_t count,
                    kc_canvas_pen pen)
{
    if (canvas->raster) {
        for (size_t i = 0; i < count; i++)
            cairo_line_to(canvas->raster, points[i].x, points[i].y);
        paint_raster(canvas->raster, pen);
        return;
    }
    fputs("<path d=\"", canvas->svg);
    for (size_t i = 0; i < count; i++)
        fprintf(canvas->svg, "%c%.2f %.2f", i ? 'L' : 'M', points[i].x, points[i].y);
    fputc('"', canvas->svg);
    end_svg_shape(canvas->svg, pen);
}

void kc_canvas_circle(kc_canvas *canvas, kc_canvas_point centre, double radius, kc_canvas_pen pen)
{
    if (canvas->raster) {
        cairo_arc(canvas->raster, centre.x, centre.y, radius, 0, 2 * M_PI);
        paint_raster(canvas->raster, pen);
        return;
    }
    fprintf(canvas->svg, "<circle cx=\"%.2f\" cy=\"%.2f\" r=\"%.2f\"", centre.x, centre.y, radius);
    end_svg_shape(canvas->svg, pen);
}

static void draw_raster_text(cairo_t *raster, kc_canvas_point at, const kc_label *label,
                             kc_canvas_font font)
{
    cairo_text_extents_t extents;
    cairo_save(raster);
    cairo_select_font_face(raster, "sans-serif", CAIRO_FONT_SLANT_NORMAL,
                           font.bold ? CAIRO_FONT_WEIGHT_BOLD : CAIRO_FONT_WEIGHT_NORMAL);
    cairo_set_font_size(raster, label->size);
    cairo_translate(raster, at.x, at.y);
    if (font.upwards)
        cairo_rotate(raster, -M_PI / 2);
    cairo_text_extents(raster, label->text, &extents);
    cairo_move_to(raster, -extents.x_advance * font.anchor / 2, 0);
    set_colour(raster, font.colour, 1);
    cairo_show_text(raster, label->text);
    cairo_new_path(raster);
    cairo_restore(raster);
}

static void write_svg_text(FILE *svg, kc_canvas_point at, const kc_label *label,
                           kc_canvas_font font)
{
    static const char *const anchors[] = {"start", "middle", "end"};
    fprintf(svg, "<text x=\"%.2f\" y=\"%.2f\" font-size=\"%.3g\" fill=\"#%06x\" text-anchor=\"%s\"",
            at.x, at.y, label->size, font.colour, anchors[font.anchor]);
    if (font.bold)
        fputs(" font-weight=\"bold\"", svg);
    if (font.upwards)
        fprintf(svg, " transform=\"rotate(-90 %.2f %.2f)\"", at.x, at.y);
    fputc('>', svg);
    kc_escape_print_markup(svg, label->text, strlen(label->text), false);
    fputs("</text>\n", svg);
}

void kc_canvas_text(kc_canvas *canvas, kc_canvas_point at, const char *text, kc_canvas_font font)
{
    const double bold_widening = 1.14;
    if (!text || !*text)
        return;
    kc_label label = kc_label_fit(text, font.size, font.room / (font.bold ? bold_widening : 1));
    if (canvas->raster)
        draw_raster_text(canvas->raster, at, &label, font);
    else
        write_svg_text(canvas->svg, at, &label, font);
}

static cairo_status_t append_png(void *image, const unsigned char *data, unsigned length)
{
    kc_error ignored;
    return kc_bytes_append(image, data, length, &ignored) == KC_OK ? CAIRO_STATUS_SUCCESS
                                                                   : CAIRO_STATUS_NO_MEMORY;
}

static kc_status finish_png(cairo_t *raster, kc_bytes *image, kc_error *error)
{
    cairo_status_t result = cairo_status(raster);
    if (result == CAIRO_STATUS_SUCCESS)
        result = cairo_surface_write_to_png_stream(cairo_get_target(raster), append_png, image);
    cairo_destroy(raster);
    if (result != CAIRO_STATUS_SUCCESS)
        return kc_fail(error, "cannot draw a PNG: %s; try SVG", cairo_status_to_string(result));
    return KC_OK;
}

static kc_status finish_svg(kc_canvas *canvas, kc_bytes *image, kc_error *error)
{
    fputs("</svg>\n", canvas->svg);
    bool failed = ferror(canvas->svg);
    if (fclose(canvas->svg) != 0 || failed)
        return kc_fail(error, "cannot draw a plot: out of memory");
    return kc_bytes_append(image, canvas->svg_text, canvas->svg_length, error);
}

kc_status kc_canvas_finish(kc_canvas *canvas, kc_bytes *image, kc_error *error)
{
    kc_status status = canvas->raster ? finish_png(canvas->raster, image, error)
                                      : finish_svg(canvas, image, error);
    free(canvas->svg_text);
    free(canvas);
    return status;
}
