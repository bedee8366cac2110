/* cairo draws the PNG and the PDF. The SVG is written here: cairo's turns text into outlines, which
 * cannot be searched or edited, under ids that collide when two figures share a page. */
#include "io/plot/canvas.h"

#include "core/log.h"
#include "io/plot/label.h"
#include "io/text/escape.h"

#include <cairo-pdf.h>
#include <math.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

#define PIXELS_A_POINT 2.0
#define PRINT_SCALE 0.68

struct kc_canvas {
    cairo_t *cairo; /* NULL for an SVG */
    FILE *svg;      /* NULL for the others */
};

static const double dashes[] = {5, 4};

static void set_colour(cairo_t *cairo, uint32_t colour, double opacity)
{
    cairo_set_source_rgba(cairo, (colour >> 16 & 255) / 255.0, (colour >> 8 & 255) / 255.0,
                          (colour & 255) / 255.0, opacity);
}

static void paint_cairo(cairo_t *cairo, kc_canvas_pen pen)
{
    set_colour(cairo, pen.colour, pen.opacity);
    if (pen.width == 0) {
        cairo_fill(cairo);
        return;
    }
    cairo_set_line_width(cairo, pen.width);
    cairo_set_dash(cairo, dashes, pen.dashed ? 2 : 0, 0);
    cairo_stroke(cairo);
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
    if (canvas->cairo) {
        for (size_t i = 0; i < count; i++)
            cairo_line_to(canvas->cairo, points[i].x, points[i].y);
        paint_cairo(canvas->cairo, pen);
        return;
    }
    fputs("<path d=\"", canvas->svg);
    for (size_t i = 0; i < count; i++)
        fprintf(canvas->svg, "%c%.2f %.2f", i ? 'L' : 'M', points[i].x, points[i].y);
    fputc('"', canvas->svg);
    end_svg_shape(canvas->svg, pen);
}

void kc_canvas_line(kc_canvas *canvas, double x1, double y1, double x2, double y2,
                    kc_canvas_pen pen)
{
    kc_canvas_path(canvas, (kc_canvas_point[]){{x1, y1}, {x2, y2}}, 2, pen);
}

void kc_canvas_box(kc_canvas *canvas, kc_canvas_point corner, double width, double height,
                   kc_canvas_pen pen)
{
    double right = corner.x + width, bottom = corner.y + height;
    kc_canvas_point outline[] = {
        corner, {right, corner.y}, {right, bottom}, {corner.x, bottom}, corner};
    kc_canvas_path(canvas, outline, KC_COUNT_OF(outline), pen);
}

void kc_canvas_circle(kc_canvas *canvas, kc_canvas_point centre, double radius, kc_canvas_pen pen)
{
    if (canvas->cairo) {
        cairo_arc(canvas->cairo, centre.x, centre.y, radius, 0, 2 * M_PI);
        paint_cairo(canvas->cairo, pen);
        return;
    }
    fprintf(canvas->svg, "<circle cx=\"%.2f\" cy=\"%.2f\" r=\"%.2f\"", centre.x, centre.y, radius);
    end_svg_shape(canvas->svg, pen);
}

static void draw_cairo_text(cairo_t *cairo, kc_canvas_point at, const kc_label *label,
                            kc_canvas_font font)
{
    static atomic_flag has_warned = ATOMIC_FLAG_INIT;
    cairo_text_extents_t extents;
    cairo_save(cairo);
    cairo_select_font_face(cairo, "Helvetica", CAIRO_FONT_SLANT_NORMAL,
                           font.bold ? CAIRO_FONT_WEIGHT_BOLD : CAIRO_FONT_WEIGHT_NORMAL);
    cairo_set_font_size(cairo, label->size);
    if (cairo_scaled_font_get_type(cairo_get_scaled_font(cairo)) == CAIRO_FONT_TYPE_USER &&
        !atomic_flag_test_and_set(&has_warned))
        kc_log_warning("this machine has no font, so PDF and PNG figures lack some characters, "
                       "such as the minus; install one, such as DejaVu, or use the SVG");
    cairo_translate(cairo, at.x, at.y);
    cairo_rotate(cairo, -M_PI / 180 * font.turn);
    cairo_text_extents(cairo, label->text, &extents);
    cairo_move_to(cairo, -extents.x_advance * font.anchor / 2, 0);
    set_colour(cairo, font.colour, 1);
    cairo_show_text(cairo, label->text);
    cairo_new_path(cairo);
    cairo_restore(cairo);
}

static void write_svg_text(FILE *svg, kc_canvas_point at, const kc_label *label,
                           kc_canvas_font font)
{
    static const char *const anchors[] = {"start", "middle", "end"};
    fprintf(svg, "<text x=\"%.2f\" y=\"%.2f\" font-size=\"%.3g\" fill=\"#%06x\" text-anchor=\"%s\"",
            at.x, at.y, label->size, font.colour, anchors[font.anchor]);
    if (font.bold)
        fputs(" font-weight=\"bold\"", svg);
    if (font.turn)
        fprintf(svg, " transform=\"rotate(%d %.2f %.2f)\"", -font.turn, at.x, at.y);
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
    if (canvas->cairo)
        draw_cairo_text(canvas->cairo, at, &label, font);
    else
        write_svg_text(canvas->svg, at, &label, font);
}

static cairo_status_t append(void *image, const unsigned char *data, unsigned length)
{
    kc_error ignored;
    return kc_bytes_append(image, data, length, &ignored) == KC_OK ? CAIRO_STATUS_SUCCESS
                                                                   : CAIRO_STATUS_NO_MEMORY;
}

static kc_status render_with_cairo(const kc_drawing *drawing, bool is_pdf, kc_bytes *image,
                                   kc_error *error)
{
    double scale = is_pdf ? PRINT_SCALE : PIXELS_A_POINT;
    double width = ceil(drawing->width * scale), height = ceil(drawing->height * scale);
    cairo_surface_t *surface =
        is_pdf ? cairo_pdf_surface_create_for_stream(append, image, width, height)
               : cairo_image_surface_create(CAIRO_FORMAT_RGB24, (int)width, (int)height);
    if (is_pdf) /* so that a second run gives the same file */
        cairo_pdf_surface_set_metadata(surface, CAIRO_PDF_METADATA_CREATE_DATE, "");
    kc_canvas canvas = {.cairo = cairo_create(surface)};
    cairo_scale(canvas.cairo, scale, scale);
    cairo_set_source_rgb(canvas.cairo, 1, 1, 1);
    cairo_paint(canvas.cairo);
    cairo_set_line_join(canvas.cairo, CAIRO_LINE_JOIN_ROUND);
    drawing->draw(&canvas, drawing->context);
    cairo_status_t result = cairo_status(canvas.cairo);
    cairo_destroy(canvas.cairo);
    if (result == CAIRO_STATUS_SUCCESS && !is_pdf)
        result = cairo_surface_write_to_png_stream(surface, append, image);
    cairo_surface_finish(surface);
    result = result == CAIRO_STATUS_SUCCESS ? cairo_surface_status(surface) : result;
    cairo_surface_destroy(surface);
    return result == CAIRO_STATUS_SUCCESS
               ? KC_OK
               : kc_fail(error, "cannot draw a %s: %s", is_pdf ? "PDF" : "PNG",
                         cairo_status_to_string(result));
}

static kc_status render_svg(const kc_drawing *drawing, kc_bytes *image, kc_error *error)
{
    char *text = NULL;
    size_t length;
    kc_canvas canvas = {.svg = open_memstream(&text, &length)};
    if (!canvas.svg)
        return kc_fail(error, "cannot draw a plot: out of memory");
    fprintf(canvas.svg,
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%g\" height=\"%g\" "
            "viewBox=\"0 0 %g %g\" font-family=\"Helvetica, Arial, sans-serif\" "
            "stroke-linejoin=\"round\">\n"
            "<rect width=\"100%%\" height=\"100%%\" fill=\"#ffffff\"/>\n",
            drawing->width, drawing->height, drawing->width, drawing->height);
    drawing->draw(&canvas, drawing->context);
    fputs("</svg>\n", canvas.svg);
    bool failed = ferror(canvas.svg);
    kc_status status = fclose(canvas.svg) != 0 || failed
                           ? kc_fail(error, "cannot draw a plot: out of memory")
                           : kc_bytes_append(image, text, length, error);
    free(text);
    return status;
}

kc_status kc_drawing_render(const kc_drawing *drawing, kc_plot_format format, kc_bytes *image,
                            kc_error *error)
{
    return format == KC_PLOT_SVG ? render_svg(drawing, image, error)
                                 : render_with_cairo(drawing, format == KC_PLOT_PDF, image, error);
}
