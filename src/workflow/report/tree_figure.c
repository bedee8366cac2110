/* The modules' tree, with a row for each. */
#include "workflow/report/figures.h"

#include "core/units.h"
#include "workflow/report/numbers.h"

enum { MOST_ROWS = 50, ROW = 12, TOP = 28, BOTTOM = 42, LEFT = 18, LEAVES = 222, FONT = 10 };

typedef struct {
    const kc_report *report;
    int32_t first, end; /* its leaves */
    char title[64];
} tree_part;

size_t kc_figure_module_tree_parts(const kc_module_tree *tree)
{
    return (size_t)KC_DIVIDE_UP(tree->count, MOST_ROWS);
}

static double least_r(const kc_module_tree *tree)
{
    return fmin(0.5, floor(4 * tree->joins[tree->count - 2].r) / 4);
}

static double x_of(const kc_module_tree *tree, double r)
{
    return LEAVES - (LEAVES - LEFT) * (1 - r) / (1 - least_r(tree));
}

/* In rows and in r. Lines end at the edge of the part. */
static void draw_line(kc_canvas *canvas, const tree_part *part, kc_canvas_point from,
                      kc_canvas_point to, kc_canvas_pen pen)
{
    const kc_module_tree *tree = &part->report->view.tree;
    double top = fmax(from.y + 0.5, part->first), bottom = fmin(to.y + 0.5, part->end);
    if (top <= bottom)
        kc_canvas_line(canvas, x_of(tree, from.x), TOP + (top - part->first) * ROW,
                       x_of(tree, to.x), TOP + (bottom - part->first) * ROW, pen);
}

static void draw_axis(kc_canvas *canvas, const tree_part *part)
{
    const kc_module_tree *tree = &part->report->view.tree;
    kc_canvas_font font = {FONT, KC_PLOT_INK, KC_ANCHOR_MIDDLE, .bold = false};
    double bottom = TOP + (part->end - part->first) * ROW;
    for (int quarter = 4; quarter >= 4 * least_r(tree); quarter -= least_r(tree) < -0.25 ? 2 : 1) {
        double r = quarter / 4.0;
        draw_line(canvas, part, (kc_canvas_point){r, -1}, (kc_canvas_point){r, tree->count},
                  (kc_canvas_pen){0xe4e4e4, 1, 1, false});
        kc_canvas_text(canvas, (kc_canvas_point){x_of(tree, r), bottom + 14}, kc_report_r(r).text,
                       font);
    }
    font.size = FONT + 1;
    kc_canvas_text(canvas, (kc_canvas_point){(LEFT + LEAVES) / 2.0, bottom + 32},
                   "Average r of the eigengenes", font);
}

static void draw(kc_canvas *canvas, const void *context)
{
    const tree_part *part = context;
    const kc_module_view *view = &part->report->view;
    const kc_module_tree *tree = &view->tree;
    const kc_canvas_pen pen = {KC_PLOT_INK, 1, 0.9, false};
    kc_canvas_point tips[KC_TREE_MOST_LEAVES] = {{0}}; /* of the branch that starts at each leaf */
    kc_canvas_text(canvas, (kc_canvas_point){4, 16}, part->title,
                   (kc_canvas_font){12, KC_PLOT_INK, .bold = true});
    draw_axis(canvas, part);
    for (int32_t leaf = 0; leaf < tree->count; leaf++)
        tips[leaf] = (kc_canvas_point){1, leaf};
    for (const kc_tree_join *join = tree->joins; join < tree->joins + tree->count - 1; join++) {
        kc_canvas_point upper = {join->r, tips[join->first].y};
        kc_canvas_point lower = {join->r, tips[join->middle].y};
        draw_line(canvas, part, tips[join->first], upper, pen);
        draw_line(canvas, part, tips[join->middle], lower, pen);
        draw_line(canvas, part, upper, lower, pen);
        tips[join->first] = (kc_canvas_point){join->r, (upper.y + lower.y) / 2};
    }
    for (int32_t leaf = part->first; leaf < part->end; leaf++) {
        int32_t module = tree->modules[leaf];
        double y = TOP + (leaf - part->first) * ROW;
        kc_canvas_box(canvas, (kc_canvas_point){LEAVES + 2, y + 0.5}, 26, ROW - 1,
                      (kc_canvas_pen){tree->colours[leaf], 1, 0, false});
        kc_canvas_text(canvas, (kc_canvas_point){LEAVES + 15, y + 9.5},
                       kc_units_count(module + 1).text,
                       (kc_canvas_font){FONT, 0, KC_ANCHOR_MIDDLE, .bold = false});
        kc_canvas_text(
            canvas, (kc_canvas_point){LEAVES + 33, y + 9.5},
            kc_report_label_of(part->report, kc_stored_members(&view->modules, module)->gene),
            (kc_canvas_font){FONT, KC_PLOT_INK, .room = KC_COLUMN_WIDTH - LEAVES - 34});
    }
}

kc_status kc_figure_module_tree(kc_report *report, kc_error *error)
{
    size_t count = (size_t)report->view.tree.count;
    size_t parts = kc_figure_module_tree_parts(&report->view.tree);
    for (size_t i = 0; i < parts; i++) {
        tree_part part = {report, (int32_t)(count * i / parts), (int32_t)(count * (i + 1) / parts),
                          "Tree of the modules"};
        if (parts > 1)
            snprintf(part.title, sizeof part.title, "Tree of the modules, part %d of %d",
                     (int)i + 1, (int)parts);
        kc_drawing drawing = {KC_COLUMN_WIDTH, TOP + (part.end - part.first) * ROW + BOTTOM, draw,
                              &part};
        KC_CHECK(kc_page_figure(report->page, "module-tree", parts > 1 ? i + 1 : 0, &drawing,
                                part.title, error));
    }
    return KC_OK;
}
