#include "workflow/report/page.h"

#include "core/units.h"
#include "io/text/escape.h"

#include <stdarg.h>
#include <string.h>

static const char style[] =
    "body{font:16px/1.5 system-ui,Helvetica,Arial,sans-serif;color:#222;background:#fff;"
    "max-width:66rem;margin:0 auto;padding:1.5rem 1.5rem 4rem;overflow-wrap:anywhere}\n"
    "h1{font-size:1.9rem;margin:.5rem 0 0}h3{font-size:1.05rem;margin:1.5rem 0 .3rem}\n"
    "h2{font-size:1.35rem;margin:2.6rem 0 .6rem;padding-top:1rem;border-top:1px solid #ddd}\n"
    "p,li{max-width:50rem}a{color:#0062a0}.caption{color:#555;font-size:.9rem;margin-top:.2rem}\n"
    ".warning{background:#fff4e0;border-left:4px solid #e69f00;padding:.6rem .9rem}\n"
    "nav{display:flex;flex-wrap:wrap;gap:.2rem 1.2rem;margin:1rem 0}\n"
    ".tiles{display:flex;flex-wrap:wrap;gap:.8rem;margin:1.2rem 0}\n"
    ".tiles div{flex:1 1 8rem;background:#f3f6f9;border-radius:6px;padding:.7rem 1rem;color:#555}\n"
    ".tiles b{display:block;font-size:1.6rem;color:#222}\n"
    ".wide{overflow-x:auto}table{border-collapse:collapse;margin:.6rem 0;font-size:.93rem}\n"
    "th,td{text-align:left;padding:.25rem 1.4rem .25rem 0;border-bottom:1px solid #e6e6e6;"
    "overflow-wrap:break-word;max-width:32rem}\n"
    "th{border-color:#999}.n{text-align:right;font-variant-numeric:tabular-nums;white-space:nowrap}"
    "\n"
    ".bar{width:18rem;min-width:5rem}.bar div{height:.8rem;print-color-adjust:exact}\n"
    ".panels{display:grid;grid-template-columns:repeat(auto-fill,minmax(min(24rem,100%),1fr));"
    "align-items:start}\n"
    "figure{margin:0;break-inside:avoid}svg{max-width:100%;height:auto}\n"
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

void kc_page_table(kc_page *page, const char *headings)
{
    fputs("<div class=wide><table>\n<tr>", page->stream);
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

static void start_cell(kc_page *page)
{
    if (page->column == 0)
        fputs("<tr>", page->stream);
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
        start_cell(page);                                                                          \
        put_element(page, tag, format, arguments);                                                 \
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
    start_cell(page);
    fprintf(page->stream, "<td class=bar><div style=\"width:%.1f%%;background:#%06x\"></div></td>",
            percent, colour);
    end_cell(page);
}

void kc_page_end_table(kc_page *page)
{
    kc_page_markup(page, "</table></div>");
}

void kc_page_image(kc_page *page, const kc_bytes *svg, const char *description)
{
    fputs("<figure role=img aria-label=\"", page->stream);
    kc_escape_print_markup(page->stream, description, strlen(description), true);
    fputs("\">", page->stream);
    fwrite(svg->data, 1, svg->length, page->stream);
    kc_page_markup(page, "</figure>");
}

kc_status kc_page_panels(kc_page *page, const kc_plot_panel *panels, size_t count, kc_error *error)
{
    kc_status status = KC_OK;
    kc_bytes svg = {0};
    kc_page_markup(page, "<div class=panels>");
    for (size_t i = 0; i < count; i++) {
        svg.length = 0;
        KC_TRY(
            kc_plot_render(&(kc_plot_figure){.panels = &panels[i], .panel_count = 1, .low = true},
                           KC_PLOT_SVG, &svg, error));
        kc_page_image(page, &svg, panels[i].title);
    }
    kc_page_markup(page, "</div>");
cleanup:
    kc_bytes_free(&svg);
    return status;
}
