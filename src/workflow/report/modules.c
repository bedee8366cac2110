/* The network's modules, and the annotations that they go with. */
#include "workflow/report/picture.h"

#include "analysis/modules/module_results.h"
#include "core/units.h"
#include "core/wording.h"

enum { WIDTH = 1000, NAMES_WIDTH = 250, ROW_HEIGHT = 26, TOP = 36, FONT = 13 };
enum { OTHER_GENES = 0xc4c4c4 };

static uint32_t colour_of(size_t module)
{
    static const uint32_t colours[] = {0x0072b2, 0xd55e00, 0x009e73, 0xcc79a7, 0xe69f00, 0x56b4e9,
                                       0x332288, 0x882255, 0x999933, 0x000000, 0x8c510a, 0xaa44ee};
    return colours[module % KC_COUNT_OF(colours)];
}

static const json_t *fact(const kc_report *report, const char *name)
{
    return kc_workflow_fact(report->workflow, "modules", name);
}

static void list_modules(kc_report *report)
{
    const json_t *modules = fact(report, "largest");
    kc_page *page = report->page;
    bool has_sets = json_is_true(kc_workflow_fact(report->workflow, "modules", "has_sets"));
    kc_page_table(page, has_sets ? ">Module|>Genes||>Explained|Hubs|Most enriched set"
                                 : ">Module|>Genes||>Explained|Hubs");
    for (size_t m = 0; m < json_array_size(modules); m++) {
        const json_t *row = json_array_get(modules, m);
        const json_t *hubs = json_array_get(row, 2), *set = json_array_get(row, 3);
        kc_page_count(page, (int64_t)m + 1);
        kc_page_count(page, json_integer_value(json_array_get(row, 0)));
        kc_page_bar(page, kc_report_number(row, 0), kc_report_number(json_array_get(modules, 0), 0),
                    colour_of(m));
        kc_page_number(page, "%.0f%%", 100 * kc_report_number(row, 1));
        kc_page_cell(page, "%s, %s, %s", kc_report_text(hubs, 0), kc_report_text(hubs, 1),
                     kc_report_text(hubs, 2));
        if (json_array_size(set) > 0)
            kc_page_cell(page, "%s (%.0f shared, \u2212log\u2081\u2080 q = %.1f)",
                         kc_report_text(set, 0), kc_report_number(set, 1),
                         -kc_report_number(set, 2));
        else if (has_sets)
            kc_page_cell(page, "none at q \u2264 %g", KC_MODULE_LEVEL);
    }
    kc_page_end_table(page);
    kc_page_caption(page, "The largest modules. Explained is the share of the genes' variance that "
                          "the eigengene has. The drawing uses the bars' colours, and grey for "
                          "other genes.");
}

static kc_status draw_network(kc_report *report, kc_error *error)
{
    const json_t *members = fact(report, "members");
    uint32_t *colours = kc_report_colours(report, OTHER_GENES, error);
    if (!colours)
        return KC_FAILED;
    for (size_t m = 0; m < json_array_size(members); m++)
        for (size_t i = 0; i < json_array_size(json_array_get(members, m)); i++)
            colours[kc_report_gene(report, json_array_get(members, m), i)] = colour_of(m);
    kc_status status = kc_report_picture(report, colours, error);
    free(colours);
    return status;
}

static void draw_cell(kc_canvas *canvas, kc_canvas_point at, double width, const json_t *cell)
{
    double r = kc_report_number(cell, 0), right = at.x + width - 2, bottom = at.y + ROW_HEIGHT - 2;
    bool is_significant = json_is_true(json_array_get(cell, 1));
    char text[32];
    if (isnan(r))
        return;
    kc_canvas_path(
        canvas, (kc_canvas_point[]){at, {right, at.y}, {right, bottom}, {at.x, bottom}}, 4,
        (kc_canvas_pen){r > 0 ? KC_REPORT_RED : KC_REPORT_BLUE, 0.7 * fabs(r), 0, false});
    snprintf(text, sizeof text, "%.2f%s", fabs(r) < 0.005 ? 0 : r, is_significant ? "*" : "");
    kc_canvas_text(canvas, (kc_canvas_point){at.x + width / 2, bottom - 7}, text,
                   (kc_canvas_font){FONT, KC_PLOT_INK, KC_ANCHOR_MIDDLE, .bold = is_significant});
}

static kc_status draw_associations(kc_report *report, kc_error *error)
{
    const json_t *traits = fact(report, "traits");
    size_t rows = json_array_size(traits), modules = json_array_size(fact(report, "largest"));
    double width = fmin(120, (WIDTH - NAMES_WIDTH) / (double)modules);
    kc_canvas_font heading = {FONT, KC_PLOT_INK, KC_ANCHOR_MIDDLE, .bold = true};
    kc_canvas_font name = {FONT, KC_PLOT_INK, KC_ANCHOR_END, .room = NAMES_WIDTH - 12};
    kc_canvas *canvas;
    kc_bytes svg = {0};
    KC_CHECK(kc_canvas_open(&canvas, KC_PLOT_SVG, WIDTH, TOP + (double)rows * ROW_HEIGHT, error));
    kc_canvas_text(canvas, (kc_canvas_point){NAMES_WIDTH - 36, TOP - 14}, "Module", heading);
    for (size_t m = 0; m < modules; m++) {
        double x = NAMES_WIDTH + (double)m * width;
        kc_canvas_text(canvas, (kc_canvas_point){x + width / 2, TOP - 14},
                       kc_units_count((int64_t)m + 1).text, heading);
        kc_canvas_path(canvas, (kc_canvas_point[]){{x + 2, TOP - 7}, {x + width - 4, TOP - 7}}, 2,
                       (kc_canvas_pen){colour_of(m), 1, 4, false});
    }
    for (size_t row = 0; row < rows; row++) {
        const json_t *trait = json_array_get(traits, row);
        double y = TOP + (double)row * ROW_HEIGHT;
        kc_canvas_text(canvas, (kc_canvas_point){NAMES_WIDTH - 8, y + ROW_HEIGHT - 9},
                       kc_report_text(trait, 0), name);
        for (size_t m = 0; m < modules; m++)
            draw_cell(canvas, (kc_canvas_point){NAMES_WIDTH + (double)m * width, y}, width,
                      json_array_get(trait, m + 1));
    }
    kc_status status = kc_canvas_finish(canvas, &svg, error);
    kc_page_heading(report->page, "Modules and annotations");
    kc_page_image(report->page, &svg, "The correlation of each eigengene with each annotation");
    kc_page_caption(report->page,
                    "Each eigengene's r with the numbers and labels that go most with these "
                    "modules. A star marks q \u2264 %g; modules/associations.tsv has every test.",
                    KC_MODULE_LEVEL);
    kc_bytes_free(&svg);
    return status;
}

kc_status kc_section_modules(kc_report *report, kc_error *error)
{
    if (json_array_size(fact(report, "largest")) == 0) {
        kc_page_paragraph(report->page, "No group of linked genes is large enough for a module.");
        return KC_OK;
    }
    kc_page_paragraph(report->page,
                      "Of the %s genes with an edge, %s fall into %s, with a modularity of %.2f. "
                      "Raising --resolution gives more and smaller ones.",
                      kc_units_count(json_integer_value(fact(report, "linked"))).text,
                      kc_units_count(json_integer_value(fact(report, "placed"))).text,
                      kc_wording_count(json_integer_value(fact(report, "count")), "module").text,
                      json_number_value(fact(report, "modularity")));
    list_modules(report);
    KC_CHECK(draw_network(report, error));
    return json_array_size(fact(report, "traits")) ? draw_associations(report, error) : KC_OK;
}
