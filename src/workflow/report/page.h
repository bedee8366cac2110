/* The pieces of an HTML page that needs no other file and runs no script. All text is escaped, so
 * users' names can go anywhere. Write errors stay on the stream. */
#ifndef KC_WORKFLOW_REPORT_PAGE_H
#define KC_WORKFLOW_REPORT_PAGE_H

#include "io/plot/plot.h"

#include <stdio.h>

/* Set the stream and zero the rest. */
typedef struct {
    FILE *stream;
    int columns, column; /* of the open table */
    bool is_out_of_memory;
} kc_page;

void kc_page_begin(kc_page *page, const char *title);
kc_status kc_page_end(kc_page *page, kc_error *error) KC_MUST_USE;

/* Text inside an element, whose attributes may follow its name: "p", "p class=note". */
void kc_page_element(kc_page *page, const char *tag, const char *format, ...) KC_PRINTF(3);

#define kc_page_paragraph(page, ...) kc_page_element(page, "p", __VA_ARGS__)
#define kc_page_warning(page, ...) kc_page_element(page, "p class=warning", __VA_ARGS__)
#define kc_page_caption(page, ...) kc_page_element(page, "p class=caption", __VA_ARGS__)
#define kc_page_heading(page, ...) kc_page_element(page, "h3", __VA_ARGS__)

/* Our own markup, as it is. */
void kc_page_markup(kc_page *page, const char *markup);

/* `headings` are separated by |, and one that starts with > is over numbers. Cells then fill the
 * rows from left to right. */
void kc_page_table(kc_page *page, const char *headings);
void kc_page_cell(kc_page *page, const char *format, ...) KC_PRINTF(2);
void kc_page_number(kc_page *page, const char *format, ...) KC_PRINTF(2);
void kc_page_count(kc_page *page, int64_t count);
void kc_page_bar(kc_page *page, double part, double whole, uint32_t colour);
void kc_page_end_table(kc_page *page);

/* `description` is for readers who cannot see it. */
void kc_page_image(kc_page *page, const kc_bytes *svg, const char *description);

/* Two to a row, where the window is wide enough. Each needs a title. */
kc_status kc_page_panels(kc_page *page, const kc_plot_panel *panels, size_t count,
                         kc_error *error) KC_MUST_USE;

#endif
