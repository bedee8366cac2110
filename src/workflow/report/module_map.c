/* A numbered disc for each module, near those that it is linked to. */
#include "workflow/report/figures.h"

#include "analysis/edge_pass/scan.h"
#include "core/units.h"
#include "io/plot/label.h"
#include "workflow/report/layout.h"

enum { MOST = KC_TREE_MOST_LEAVES, LINES_A_MODULE = 2, WIDTH = KC_COLUMN_WIDTH, TOP = 22, GAP = 3 };
enum { FONT = 9, LARGEST_RADIUS = 46, CROWD = 70, LINE_COLOUR = 0x999999 };

#define FILLED_SHARE 0.33

/* By leaf of the tree. */
typedef struct {
    const kc_report *report;
    int32_t count;
    int32_t *leaf_of; /* by gene; -1 for none */
    double sizes[MOST], radii[MOST], height;
    int64_t edges[MOST][MOST];
    kc_canvas_point points[MOST];
    kc_pair links[MOST * (LINES_A_MODULE + 1)];
    size_t line_count, link_count; /* the later links only keep a branch together */
} map;

static kc_status count_edges(void *context, kc_pass_batch *batch, kc_error *error)
{
    map *self = context;
    for (const kc_edge *edge = batch->edges.items; edge < batch->edges.items + batch->edges.count;
         edge++) {
        int32_t a = self->leaf_of[edge->source], b = self->leaf_of[edge->target];
        if (a >= 0 && b >= 0 && a != b)
            self->edges[a][b] = ++self->edges[b][a];
    }
    (void)error;
    return KC_OK;
}

static double density(const map *self, kc_pair link)
{
    return (double)self->edges[link.source][link.target] /
           sqrt(self->sizes[link.source] * self->sizes[link.target]);
}

static void choose_links(map *self, const kc_module_tree *tree)
{
    bool is_linked[MOST][MOST] = {{false}};
    for (int32_t a = 0; a < self->count; a++)
        for (int32_t line = 0, last = a; line < LINES_A_MODULE; line++) {
            kc_pair best = {a, a};
            for (int32_t b = 0; b < self->count; b++)
                if (b != last && density(self, (kc_pair){a, b}) > density(self, best))
                    best.target = b;
            last = best.target;
            if (last != a && !is_linked[last][a])
                self->links[self->link_count++] = best;
            is_linked[a][last] = true;
        }
    self->line_count = self->link_count;
    for (int32_t a = 1; a < self->count; a++)
        if (tree->colours[a] == tree->colours[a - 1])
            self->links[self->link_count++] = (kc_pair){a - 1, a};
}

/* Areas follow the genes, but every disc has room for its number. */
static void size_discs(map *self, const kc_module_tree *tree)
{
    double largest = 1, area = INFINITY;
    for (int32_t a = 0; a < self->count; a++)
        largest = fmax(largest, self->sizes[a]);
    for (int top = LARGEST_RADIUS; top > 0 && area > FILLED_SHARE * WIDTH * self->height; top--) {
        area = 0;
        for (int32_t a = 0; a < self->count; a++) {
            self->radii[a] =
                fmax(tree->modules[a] < 99 ? 7.5 : 9.5, top * sqrt(self->sizes[a] / largest));
            area += M_PI * self->radii[a] * self->radii[a];
        }
    }
}

static void draw_disc(kc_canvas *canvas, const map *self, int32_t leaf)
{
    const kc_module_view *view = &self->report->view;
    int32_t module = view->tree.modules[leaf];
    const char *hub =
        kc_report_label_of(self->report, kc_stored_members(&view->modules, module)->gene);
    double radius = self->radii[leaf], size = fmin(fmax(FONT, 0.6 * radius), 14);
    bool has_hub = radius >= 16 && kc_label_width(hub, FONT) <= 1.7 * radius;
    kc_canvas_point at = {self->points[leaf].x, self->points[leaf].y + TOP};
    kc_canvas_circle(canvas, at, radius, (kc_canvas_pen){view->tree.colours[leaf], 1, 0, false});
    kc_canvas_text(canvas, (kc_canvas_point){at.x, at.y + (has_hub ? -1 : 0.36 * size)},
                   kc_units_count(module + 1).text,
                   (kc_canvas_font){round(size), 0, KC_ANCHOR_MIDDLE, .bold = radius >= 16});
    kc_canvas_text(canvas, (kc_canvas_point){at.x, at.y + FONT}, has_hub ? hub : NULL,
                   (kc_canvas_font){FONT, 0, KC_ANCHOR_MIDDLE, .bold = false});
}

static void draw(kc_canvas *canvas, const void *context)
{
    const map *self = context;
    double densest = 0;
    kc_canvas_text(canvas, (kc_canvas_point){4, 16}, "Map of the modules",
                   (kc_canvas_font){12, KC_PLOT_INK, .bold = true});
    for (size_t i = 0; i < self->line_count; i++)
        densest = fmax(densest, density(self, self->links[i]));
    for (const kc_pair *link = self->links; link < self->links + self->line_count; link++) {
        kc_canvas_point a = self->points[link->source], b = self->points[link->target];
        double width = round(5 + 25 * density(self, *link) / densest) / 10;
        kc_canvas_line(canvas, a.x, a.y + TOP, b.x, b.y + TOP,
                       (kc_canvas_pen){LINE_COLOUR, 1, width, false});
    }
    for (int32_t leaf = 0; leaf < self->count; leaf++)
        draw_disc(canvas, self, leaf);
}

static kc_status lay_out(map *self, kc_pass_input *network, kc_error *error)
{
    const kc_module_view *view = &self->report->view;
    KC_CHECK(KC_ALLOCATE(self->leaf_of, network->info->genes.count, error));
    for (int32_t gene = 0; gene < network->info->genes.count; gene++)
        self->leaf_of[gene] = -1;
    for (int32_t leaf = 0; leaf < self->count; leaf++) {
        int32_t module = view->tree.modules[leaf], size = kc_stored_size(&view->modules, module);
        self->sizes[leaf] = size;
        for (int32_t i = 0; i < size; i++)
            self->leaf_of[kc_stored_members(&view->modules, module)[i].gene] = leaf;
    }
    KC_CHECK(kc_pass_scan(network, &(kc_edge_pass){self, .in_order = count_edges}, error));
    self->height = fmin(WIDTH + 100, 140 + 36 * round(sqrt(self->count)));
    choose_links(self, &view->tree);
    size_discs(self, &view->tree);
    kc_canvas_point corner = {WIDTH, self->height};
    KC_CHECK(
        kc_layout_graph(self->points, self->count, self->links, self->link_count, corner, error));
    kc_layout_separate(self->points, self->radii, self->count,
                       self->count > CROWD ? GAP : 2.5 * GAP, corner);
    double top = self->height, bottom = 0;
    for (int32_t leaf = 0; leaf < self->count; leaf++) {
        top = fmin(top, floor(self->points[leaf].y - self->radii[leaf] - GAP));
        bottom = fmax(bottom, ceil(self->points[leaf].y + self->radii[leaf] + GAP));
    }
    for (int32_t leaf = 0; leaf < self->count; leaf++)
        self->points[leaf].y -= top;
    self->height = bottom - top;
    return KC_OK;
}

kc_status kc_figure_module_map(kc_report *report, kc_error *error)
{
    kc_status status;
    map *self;
    KC_CHECK(KC_ALLOCATE(self, 1, error));
    self->report = report;
    self->count = report->view.tree.count;
    KC_TRY(lay_out(self, &report->workflow->network, error));
    KC_TRY(kc_page_figure(report->page, "module-map", 0,
                          &(kc_drawing){WIDTH, self->height + TOP, draw, self},
                          "A map of the modules", error));
cleanup:
    free(self->leaf_of);
    free(self);
    return status;
}
