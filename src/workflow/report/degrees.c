/* How many edges the genes have, and the hubs. */
#include "workflow/report/sections.h"

#include "core/units.h"

enum { HUBS = 10, MOST_POINTS = 400 };

typedef struct {
    int64_t degree;
    int32_t gene;
} ranked_gene;

static int compare_genes(const void *a, const void *b)
{
    const ranked_gene *x = a, *y = b;
    return x->degree == y->degree ? x->gene - y->gene : x->degree > y->degree ? -1 : 1;
}

/* The genes at or above each degree, thinned evenly on the logarithmic axis. */
static size_t trace(const ranked_gene *ranked, int32_t count, kc_canvas_point *points)
{
    size_t drawn = 0;
    double gap = log10((double)ranked[0].degree) / (MOST_POINTS - 1);
    for (int32_t i = 0; i < count && drawn < MOST_POINTS; i++) {
        double x = log10((double)ranked[i].degree);
        bool ends_a_degree = i + 1 == count || ranked[i + 1].degree < ranked[i].degree;
        if (ends_a_degree && (drawn == 0 || points[drawn - 1].x - x >= gap))
            points[drawn++] = (kc_canvas_point){x, log10(i + 1)};
    }
    return drawn;
}

kc_status kc_section_degrees(kc_report *report, kc_error *error)
{
    const kc_pass_input *network = &report->workflow->network;
    kc_page *page = report->page;
    int32_t count = report->highlights.linked_genes;
    ranked_gene *ranked;
    kc_canvas_point points[MOST_POINTS];
    KC_CHECK(KC_ALLOCATE(ranked, count, error));
    for (int32_t i = 0; i < count; i++) {
        int32_t gene = report->highlights.genes[i];
        ranked[i] = (ranked_gene){kc_network_reader_degree(network->reader, gene), gene};
    }
    qsort(ranked, (size_t)count, sizeof *ranked, compare_genes);
    kc_page_paragraph(page,
                      "A gene's degree is its number of edges. Among the %s genes that have any, "
                      "the median is %s.",
                      kc_units_count(count).text, kc_units_count(ranked[count / 2].degree).text);
    if (report->highlights.negative > 0)
        kc_page_paragraph(page, "Of the edges, %s are negative.",
                          kc_units_count(report->highlights.negative).text);
    kc_plot_series series = {NULL, kc_plot_group_style(0), points, trace(ranked, count, points)};
    kc_plot_panel panel = {"Distribution of degrees",
                           "Degree",
                           "Genes with this or more",
                           .series = &series,
                           .series_count = 1,
                           .log_x = true,
                           .log_y = true};
    kc_page_begin_figures(page, false);
    kc_status status = kc_page_panel(page, "degrees", 0, &panel, error);
    kc_page_table(page, "Most linked|>Degree|");
    for (int32_t i = 0; i < KC_MIN(count, HUBS); i++) {
        kc_page_cell(page, "%s", kc_report_label_of(report, ranked[i].gene));
        kc_page_count(page, ranked[i].degree);
        kc_page_bar(page, (double)ranked[i].degree, (double)ranked[0].degree, KC_REPORT_BLUE);
    }
    kc_page_end_table(page);
    kc_page_end_figures(page);
    free(ranked);
    return status;
}
