#include "workflow/report/page.h"

#include "core/output.h"
#include "core/units.h"
#include "io/text/escape.h"

#include <errno.h>
#include <limits.h>
#include <stdarg.h>
#include <string.h>
#include <sys/stat.h>

static const char style[] =
    "body{font:16px/1.5 system-ui,Helvetica,Arial,sans-serif;color:#222;background:#fff;"
    "max-width:72rem;margin:0 auto;padding:1rem 1rem 4rem;overflow-wrap:anywhere}\n"
    "h1{font-size:1.9rem;margin:.5rem 0 0}h3{font-size:1.05rem;margin:1.5rem 0 .3rem}\n"
    "h2{font-size:1.35rem;margin:2rem 0 .6rem;padding-top:1rem;border-top:1px solid #ddd}\n"
    "p,li{max-width:50rem}a{color:#0062a0}.caption{color:#555;font-size:.9rem;margin-top:.2rem}\n"
    ".warning{background:#fff4e0;border-left:4px solid #e69f00;padding:.6rem .9rem}\n"
    "nav{display:flex;flex-wrap:wrap;gap:.2rem 1.2rem;margin:1rem 0}\n"
    ".tiles{display:flex;flex-wrap:wrap;gap:.8rem;margin:1.2rem 0}\n"
    ".tiles div{flex:1 1 6rem;background:#f3f6f9;border-radius:6px;padding:.5rem "
    ".9rem;color:#555}\n"
    ".tiles b{display:block;font-size:1.4rem;color:#222}\n"
    ".wide{overflow-x:auto}table{border-collapse:collapse;margin:.6rem 0;font-size:.93rem}\n"
    "th,td{text-align:left;vertical-align:top;padding:.25rem 1.4rem .25rem 0;border-bottom:1px "
    "solid #e6e6e6;"
    "overflow-wrap:break-word;max-width:32rem}\n"
    "th{border-color:#999}.n{text-align:right;font-variant-numeric:tabular-nums;white-space:nowrap}"
    "\n"
    ".bar{width:18rem;min-width:5rem}.bar "
    "div{height:.8rem;margin-top:.3rem;print-color-adjust:exact}\n"
    ".panels{display:grid;grid-template-columns:repeat(auto-fill,minmax(min(21rem,100%),1fr));"
    "gap:1rem 1.5rem;align-items:start;margin:.8rem 0}\n"
    ".large{grid-template-columns:repeat(auto-fill,minmax(min(26rem,100%),1fr))}\n"
    "figure{margin:0;break-inside:avoid;max-width:31rem}svg{display:block;width:100%;height:auto}\n"
    "figcaption{color:#666;font-size:.75rem;text-align:right}summary{cursor:pointer;color:#0062a0}"
    "\n"
    ".swatch{display:inline-block;min-width:2rem;text-align:center;border-radius:1rem;"
    "font-weight:bold;white-space:nowrap;print-color-adjust:exact}\n"
    "@media(max-width:45rem){th,td{padding-right:.6rem}.bar{width:5rem}.stacked "
    "tr{display:block;padding:.4rem 0;"
    "border-bottom:1px solid #e6e6e6}.stacked tr:first-child,.stacked td:empty{display:none}"
    ".stacked td{display:block;border:0;padding:0}"
    ".stacked td.n{display:inline-block;padding-right:1rem}"
    ".stacked td:before{content:attr(data-heading) ' ';color:#666}}\n"
    "pre{background:#f3f6f9;border-radius:6px;padding:.8rem 1rem;white-space:pre-wrap}\n";

static void put_element(kc_page *page, const char *tag, const char *format, va_list arguments)
{
    char *text;
    if (vasprintf(&text, format, arguments) < 0) {
        page->is_out_of_memory = true;
        return;
    }
    fprintf(page->stream, "<%s>", tag);
    kc_escape_print_markup(page->stream, text, strlen(text), true);
    fprintf(page->stream, "</%.*s>\n", (int)strcspn(tag, " "), tag);
    free(text);
}

void kc_page_element(kc_page *page, const char *tag, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    put_element(page, tag, format, arguments);
    va_end(arguments);
}

void kc_page_markup(kc_page *page, const char *markup)
{
    fprintf(page->stream, "%s\n", markup);
}

void kc_page_begin(kc_page *page, const char *title)
{
    kc_page_markup(page,
                   "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
                   "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                   "<meta http-equiv=\"Content-Security-Policy\" "
                   "content=\"default-src 'none'; style-src 'unsafe-inline'\">");
    kc_page_element(page, "title", "%s", title);
    fprintf(page->stream, "<style>\n%s</style>\n</head>\n<body>\n", style);
}

kc_status kc_page_end(kc_page *page, kc_error *error)
{
    kc_page_markup(page, "</body>\n</html>");
    return page->is_out_of_memory ? kc_fail(error, "cannot write the report: out of memory")
                                  : KC_OK;
}

static void open_table(kc_page *page, const char *headings, bool stacks)
{
    fprintf(page->stream, "<div class=wide><table%s>\n<tr>", stacks ? " class=stacked" : "");
    page->headings = stacks ? headings : NULL;
    page->column = page->columns = 0;
    do {
        bool is_number = *headings == '>';
        size_t length = strcspn(headings, "|");
        fputs(is_number ? "<th class=n>" : "<th>", page->stream);
        kc_escape_print_markup(page->stream, headings + is_number, length - is_number, true);
        fputs("</th>", page->stream);
        page->columns++;
        headings += length;
    } while (*headings++);
    fputs("</tr>\n", page->stream);
}

void kc_page_table(kc_page *page, const char *headings)
{
    open_table(page, headings, false);
}

void kc_page_stacked_table(kc_page *page, const char *headings)
{
    open_table(page, headings, true);
}

typedef struct {
    char text[128];
} cell_tag;

/* Starts a row if need be. A stacked cell carries its heading, which is our own text. */
static cell_tag start_cell(kc_page *page, const char *tag)
{
    cell_tag full;
    const char *heading = page->headings ? page->headings : "";
    if (page->column == 0)
        fputs("<tr>", page->stream);
    for (int i = 0; i < page->column && *heading; i++)
        heading += strcspn(heading, "|") + 1;
    heading += *heading == '>';
    snprintf(full.text, sizeof full.text, *heading ? "%s data-heading=\"%.*s\"" : "%s", tag,
             (int)strcspn(heading, "|"), heading);
    return full;
}

static void end_cell(kc_page *page)
{
    page->column = (page->column + 1) % page->columns;
    if (page->column == 0)
        fputs("</tr>\n", page->stream);
}

#define DEFINE_CELL(name, tag)                                                                     \
    void name(kc_page *page, const char *format, ...)                                              \
    {                                                                                              \
        va_list arguments;                                                                         \
        va_start(arguments, format);                                                               \
        put_element(page, start_cell(page, tag).text, format, arguments);                          \
        end_cell(page);                                                                            \
        va_end(arguments);                                                                         \
    }

DEFINE_CELL(kc_page_cell, "td")
DEFINE_CELL(kc_page_number, "td class=n")

void kc_page_count(kc_page *page, int64_t count)
{
    kc_page_number(page, "%s", kc_units_count(count).text);
}

void kc_page_bar(kc_page *page, double part, double whole, uint32_t colour)
{
    double percent = part > 0 && whole > 0 ? KC_MAX(100 * KC_MIN(part / whole, 1), 0.5) : 0;
    fprintf(page->stream, "<%s><div style=\"width:%.1f%%;background:#%06x\"></div></td>",
            start_cell(page, "td class=bar").text, percent, colour);
    end_cell(page);
}

void kc_page_lines(kc_page *page, const kc_names *lines)
{
    fprintf(page->stream, "<%s>", start_cell(page, "td").text);
    for (int32_t i = 0; i < lines->count; i++) {
        const char *line = kc_names_get(lines, i);
        fputs(i ? "<div>" : "", page->stream);
        kc_escape_print_markup(page->stream, line, strlen(line), true);
        fputs(i ? "</div>" : "", page->stream);
    }
    fputs("</td>\n", page->stream);
    end_cell(page);
}

void kc_page_swatch(kc_page *page, int64_t number, uint32_t colour)
{
    fprintf(page->stream, "<%s><span class=swatch style=\"background:#%06x\">%s</span></td>",
            start_cell(page, "td class=n").text, colour, kc_units_count(number).text);
    end_cell(page);
}

void kc_page_end_table(kc_page *page)
{
    kc_page_markup(page, "</table></div>");
}

void kc_page_begin_figures(kc_page *page, bool are_large)
{
    kc_page_markup(page, are_large ? "<div class=\"panels large\">" : "<div class=panels>");
}

void kc_page_end_figures(kc_page *page)
{
    kc_page_markup(page, "</div>");
}

static kc_status save(kc_page *page, const char *stem, kc_plot_format format, const kc_bytes *image,
                      kc_error *error)
{
    kc_status status;
    kc_output output = {0};
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/" KC_FIGURES_FOLDER, page->folder);
    if (mkdir(path, 0777) != 0 && errno != EEXIST)
        return kc_output_fail(path, errno, error);
    KC_CHECK(kc_names_printf(page->figures, error, "%s.%s", stem, kc_plot_format_names[format]));
    snprintf(path, sizeof path, "%s/%s", page->folder,
             kc_names_get(page->figures, page->figures->count - 1));
    KC_TRY(kc_output_open(&output, path, error));
    KC_TRY(kc_output_write(&output, image->data, image->length, error));
    KC_TRY(kc_output_commit(&output, error));
cleanup:
    kc_output_discard(&output);
    return status;
}

kc_status kc_page_figure(kc_page *page, const char *name, size_t number, const kc_drawing *drawing,
                         const char *description, kc_error *error)
{
    kc_status status;
    kc_bytes svg = {0}, pdf = {0};
    char stem[96];
    snprintf(stem, sizeof stem, number ? KC_FIGURES_FOLDER "/%s-%zu" : KC_FIGURES_FOLDER "/%s",
             name, number);
    KC_TRY(kc_drawing_render(drawing, KC_PLOT_SVG, &svg, error));
    KC_TRY(kc_drawing_render(drawing, KC_PLOT_PDF, &pdf, error));
    KC_TRY(save(page, stem, KC_PLOT_SVG, &svg, error));
    KC_TRY(save(page, stem, KC_PLOT_PDF, &pdf, error));
    fputs("<figure><div role=img aria-label=\"", page->stream);
    kc_escape_print_markup(page->stream, description, strlen(description), true);
    fputs("\">", page->stream);
    fwrite(svg.data, 1, svg.length, page->stream);
    fprintf(page->stream, "</div><figcaption>%s.svg, .pdf</figcaption></figure>\n", stem);
cleanup:
    kc_bytes_free(&svg);
    kc_bytes_free(&pdf);
    return status;
}

kc_status kc_page_panel(kc_page *page, const char *name, size_t number, const kc_plot_panel *panel,
                        kc_error *error)
{
    kc_plot_figure figure = {.panels = panel, .panel_count = 1, .is_column = true};
    kc_drawing drawing = kc_plot_drawing(&figure);
    return kc_page_figure(page, name, number, &drawing, panel->title, error);
}

kc_status kc_page_panels(kc_page *page, const char *name, const kc_plot_panel *panels, size_t count,
                         kc_error *error)
{
    kc_page_begin_figures(page, false);
    for (size_t i = 0; i < count; i++)
        KC_CHECK(kc_page_panel(page, name, count > 1 ? i + 1 : 0, &panels[i], error));
    kc_page_end_figures(page);
    return KC_OK;
}
