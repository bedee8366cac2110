/* The pieces of an HTML page that needs no other file and runs no script, and the files of its
 * figures. All text is escaped, so users' names can go anywhere. Write errors stay on the stream.
 */
#ifndef KC_WORKFLOW_REPORT_PAGE_H
#define KC_WORKFLOW_REPORT_PAGE_H

#include "core/model/names.h"
#include "io/plot/plot.h"

#include <stdio.h>

#define KC_FIGURES_FOLDER "figures"

/* Set the first three fields and zero the rest. */
typedef struct {
    FILE *stream;
    const char *folder;   /* of the page */
    kc_names *figures;    /* gets the names of the files that are saved there */
    int columns, column;  /* of the open table */
    const char *headings; /* of the open table, if its rows stack on a narrow screen */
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
void kc_page_stacked_table(kc_page *page, const char *headings); /* for cells of much text */
void kc_page_lines(kc_page *page, const kc_names *lines);        /* one cell */
void kc_page_swatch(kc_page *page, int64_t number, uint32_t colour);
void kc_page_cell(kc_page *page, const char *format, ...) KC_PRINTF(2);
void kc_page_number(kc_page *page, const char *format, ...) KC_PRINTF(2);
void kc_page_count(kc_page *page, int64_t count);
void kc_page_bar(kc_page *page, double part, double whole, uint32_t colour);
void kc_page_end_table(kc_page *page);

/* Figures between these stand in rows, as far as the window is wide enough; of two if they are
 * large, else of three. */
void kc_page_begin_figures(kc_page *page, bool are_large);
void kc_page_end_figures(kc_page *page);

/* Shows a drawing, and saves it as figures/NAME.svg and .pdf, or NAME-NUMBER unless that is 0.
 * `description` is for readers who cannot see it. */
kc_status kc_page_figure(kc_page *page, const char *name, size_t number, const kc_drawing *drawing,
                         const char *description, kc_error *error) KC_MUST_USE;

/* The same for a panel, which needs a title. */
kc_status kc_page_panel(kc_page *page, const char *name, size_t number, const kc_plot_panel *panel,
                        kc_error *error) KC_MUST_USE;

/* In rows of their own, numbered from 1 if there are several. */
kc_status kc_page_panels(kc_page *page, const char *name, const kc_plot_panel *panels, size_t count,
                         kc_error *error) KC_MUST_USE;

#endif
