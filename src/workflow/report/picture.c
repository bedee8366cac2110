#include "workflow/report/picture.h"

#include "core/wording.h"
#include "io/plot/label.h"
#include "workflow/report/layout.h"

enum {
    MOST_GENES = 800,
    MOST_LINKS = MOST_GENES * KC_HIGHLIGHTS_A_GENE,
    MOST_NAMES = 12,
    FEW_GENES = 40
};
enum { WIDTH = 1000, HEIGHT = 640, MARGIN = 50, FONT = 11, LEGEND_ROW = 20, LEGEND_COLUMNS = 3 };
enum { PLAIN_EDGE = 0xa8a8a8, GENE_INK = 0x3d4852 };

typedef struct {
    int32_t vertices, links_a_gene;
    size_t link_count;
    int64_t degrees[MOST_GENES], most_degree;
    kc_canvas_point points[MOST_GENES];
    kc_pair links[MOST_LINKS];
    const kc_highlight *edges[MOST_LINKS];
} drawn_graph;

static int32_t vertex_of(const kc_highlights *found, int32_t vertices, int32_t gene)
{
    int32_t vertex = vertices - 1;
    while (vertex >= 0 && found->genes[vertex] != gene)
        vertex--;
    return vertex;
}

static void choose(const kc_report *report, drawn_graph *graph)
{
    const kc_highlights *found = &report->highlights;
    graph->vertices = KC_MIN(found->linked_genes, MOST_GENES);
    graph->links_a_gene = graph->vertices > MOST_GENES / 4 ? 2 : KC_HIGHLIGHTS_A_GENE;
    for (int32_t v = 0; v < graph->vertices; v++) {
        int32_t gene = found->genes[v];
        graph->degrees[v] = kc_network_reader_degree(report->workflow->network.reader, gene);
        graph->most_degree = KC_MAX(graph->most_degree, graph->degrees[v]);
        for (int i = 0; i < graph->links_a_gene && found->of_gene[gene][i].edge.size > 0; i++) {
            const kc_highlight *seen = &found->of_gene[gene][i];
            int32_t partner = seen->edge.source + seen->edge.target - gene;
            int32_t other = vertex_of(found, graph->vertices, partner);
            bool is_taken = false;
            for (int j = 0; j < graph->links_a_gene && other < v; j++)
                is_taken |= found->of_gene[partner][j].edge.size > 0 &&
                            found->of_gene[partner][j].row == seen->row;
            if (other < 0 || is_taken)
                continue;
            graph->edges[graph->link_count] = seen;
            graph->links[graph->link_count++] = (kc_pair){v, other};
        }
    }
}

static kc_canvas_pen pen_for(int32_t test, bool is_negative)
{
    return (kc_canvas_pen){test < 0 ? PLAIN_EDGE : kc_plot_group_style(test).colour, 0.8,
                           test < 0 ? 0.8 : 1.3, is_negative};
}

static double radius_of(const drawn_graph *graph, int32_t vertex)
{
    return 1.5 + 2.5 * sqrt((double)graph->degrees[vertex] / (double)graph->most_degree);
}

/* Hubs first, leaving out a name that would touch an earlier one. */
static void draw_names(const kc_report *report, const drawn_graph *graph, kc_canvas *canvas)
{
    bool is_tried[MOST_GENES] = {false};
    struct {
        kc_canvas_point at;
        double half;
    } drawn[FEW_GENES];
    int count = 0, most = graph->vertices <= FEW_GENES ? FEW_GENES : MOST_NAMES;
    for (int tries = 0; tries < KC_MIN(graph->vertices, 3 * most) && count < most; tries++) {
        int32_t hub = -1;
        for (int32_t v = 0; v < graph->vertices; v++)
            hub = !is_tried[v] && (hub < 0 || graph->degrees[v] > graph->degrees[hub]) ? v : hub;
        is_tried[hub] = true;
        const char *name =
            kc_names_get(&report->workflow->network.info->genes, report->highlights.genes[hub]);
        double half = fmin(kc_label_width(name, FONT), 140) / 2 + 2;
        kc_canvas_point at = {fmin(fmax(graph->points[hub].x, half), WIDTH - half),
                              graph->points[hub].y - radius_of(graph, hub) - 4};
        bool is_free = true;
        for (int i = 0; i < count; i++)
            is_free &= fabs(at.x - drawn[i].at.x) > half + drawn[i].half ||
                       fabs(at.y - drawn[i].at.y) > 2 * FONT;
        if (!is_free)
            continue;
        kc_canvas_point box[] = {{at.x - half, at.y + 3},
                                 {at.x + half, at.y + 3},
                                 {at.x + half, at.y - FONT},
                                 {at.x - half, at.y - FONT}};
        kc_canvas_path(canvas, box, KC_COUNT_OF(box), (kc_canvas_pen){0xffffff, 0.8, 0, false});
        kc_canvas_text(canvas, at, name,
                       (kc_canvas_font){FONT, KC_PLOT_INK, KC_ANCHOR_MIDDLE, .room = 140});
        drawn[count].at = at;
        drawn[count++].half = half;
    }
}

static void draw_legend(const kc_highlights *found, int32_t tests, kc_canvas *canvas)
{
    const double column_width = (double)WIDTH / LEGEND_COLUMNS;
    for (int32_t i = 0; i < tests + 2; i++) {
        int32_t row = i / LEGEND_COLUMNS;
        kc_canvas_point at = {i % LEGEND_COLUMNS * column_width + 4,
                              HEIGHT + (row + 0.5) * LEGEND_ROW};
        kc_canvas_pen pen = pen_for(i < tests ? i : -1, i == tests + 1);
        pen.width = 2.5;
        kc_canvas_path(canvas, (kc_canvas_point[]){at, {at.x + 24, at.y}}, 2, pen);
        kc_test_title title = i < tests ? kc_highlights_title(found, i)
                                        : (kc_test_title){"Dashed: a negative correlation"};
        kc_canvas_text(canvas, (kc_canvas_point){at.x + 32, at.y + 4},
                       i != tests ? title.text
                       : tests    ? "None of these"
                                  : "A positive correlation",
                       (kc_canvas_font){FONT + 2, KC_PLOT_INK, .room = column_width - 44});
    }
}

static kc_status draw(const kc_report *report, const drawn_graph *graph, const uint32_t *colours,
                      kc_bytes *svg, kc_error *error)
{
    const kc_highlights *found = &report->highlights;
    int32_t tests = colours ? 0 : found->leading, rows = KC_DIVIDE_UP(tests + 2, LEGEND_COLUMNS);
    kc_canvas *canvas;
    KC_CHECK(kc_canvas_open(&canvas, KC_PLOT_SVG, WIDTH, HEIGHT + rows * LEGEND_ROW + 6, error));
    for (int32_t test = -1; test < tests; test++)
        for (size_t i = 0; i < graph->link_count; i++)
            if ((tests ? graph->edges[i]->test : -1) == test)
                kc_canvas_path(canvas,
                               (kc_canvas_point[]){graph->points[graph->links[i].source],
                                                   graph->points[graph->links[i].target]},
                               2, pen_for(test, graph->edges[i]->edge.r < 0));
    for (int32_t v = 0; v < graph->vertices; v++)
        kc_canvas_circle(
            canvas, graph->points[v], radius_of(graph, v),
            (kc_canvas_pen){colours ? colours[found->genes[v]] : GENE_INK, 0.85, 0, false});
    draw_names(report, graph, canvas);
    draw_legend(found, tests, canvas);
    return kc_canvas_finish(canvas, svg, error);
}

kc_status kc_report_picture(kc_report *report, const uint32_t *colours, kc_error *error)
{
    kc_status status;
    drawn_graph *graph;
    kc_bytes svg = {0};
    if (report->highlights.linked_genes == 0) {
        kc_page_paragraph(report->page, "There is nothing to draw.");
        return KC_OK;
    }
    KC_CHECK(KC_ALLOCATE(graph, 1, error));
    choose(report, graph);
    KC_TRY(kc_layout_graph(graph->points, graph->vertices, graph->links, graph->link_count,
                           (kc_canvas_point){WIDTH - 2 * MARGIN, HEIGHT - MARGIN}, error));
    for (int32_t v = 0; v < graph->vertices; v++)
        graph->points[v] =
            (kc_canvas_point){graph->points[v].x + MARGIN, graph->points[v].y + MARGIN / 2.0};
    KC_TRY(draw(report, graph, colours, &svg, error));
    kc_page_image(report->page, &svg, "A drawing of the network's strongest edges");
    kc_page_caption(
        report->page,
        "The %s with %s, each joined by up to %d of its strongest edges: %s. A larger dot has more "
        "edges in the whole network.",
        kc_wording_count(graph->vertices, "gene").text,
        graph->vertices < report->highlights.linked_genes ? "the strongest edges" : "an edge",
        graph->links_a_gene, kc_wording_count((int64_t)graph->link_count, "line").text);
cleanup:
    kc_bytes_free(&svg);
    free(graph);
    return status;
}

uint32_t *kc_report_colours(const kc_report *report, uint32_t colour, kc_error *error)
{
    size_t genes = (size_t)report->workflow->network.info->genes.count;
    uint32_t *colours = kc_memory_zeroed(genes, sizeof *colours, error);
    for (size_t gene = 0; colours && gene < genes; gene++)
        colours[gene] = colour;
    return colours;
}

kc_status kc_section_picture(kc_report *report, kc_error *error)
{
    return kc_report_picture(report, NULL, error);
}
