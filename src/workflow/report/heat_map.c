/* Each eigengene's r and q with each trait. */
#include "workflow/report/figures.h"

#include "core/stats/elementary.h"
#include "core/units.h"
#include "io/plot/label.h"
#include "workflow/report/numbers.h"

enum { MOST_ROWS = 20, COLUMNS = 7, MOST_COLUMNS = 3 * COLUMNS, TELLING_LABEL = 6 };
enum { LEFT = 50, RIGHT = 4, TOP = 26, ROW = 23, FONT = 10, NAME_ROOM = 130, SCALE = 42 };

typedef struct {
    const kc_module_view *view;
    int32_t rows, leaves[MOST_ROWS]; /* of the tree */
    int32_t columns, traits[MOST_COLUMNS];
    int32_t first, end; /* the columns that are being drawn */
    double names_height;
} heat_map;

/* From white to Okabe and Ito's blue or vermilion, but pale enough for black text. */
static uint32_t colour_of(double r)
{
    uint32_t full = r > 0 ? KC_REPORT_RED : KC_REPORT_BLUE, colour = 0;
    for (int shift = 0; shift < 24; shift += 8)
        colour |= (uint32_t)(255 - 0.8 * fabs(r) * (255 - (full >> shift & 255))) << shift;
    return colour;
}

static double strongest(const heat_map *self, int32_t trait)
{
    double least = INFINITY;
    for (int32_t row = 0; row < self->rows; row++) {
        const kc_association *found = kc_associations_at(
            &self->view->associations, self->view->tree.modules[self->leaves[row]], trait);
        least = fmin(least, kc_association_rank_key(found));
    }
    return least;
}

/* The modules and the traits with the least p, in the order of the tree and of the table. The first
 * of two labels only mirrors the second. Returns how many traits could be drawn. */
static int32_t choose(heat_map *self, double *keys)
{
    const kc_module_view *view = self->view;
    int32_t traits = view->associations.trait_count, candidates = 0;
    for (int32_t leaf = 0; leaf < view->tree.count; leaf++)
        for (int32_t i = 0; i < KC_MIN(view->modules.count, MOST_ROWS); i++)
            if (view->by_trait[i] == view->tree.modules[leaf])
                self->leaves[self->rows++] = leaf;
    for (int32_t t = 0; t < traits; t++) {
        kc_trait trait = view->associations.traits[t];
        keys[t] =
            trait.feature->labels.count == 2 && trait.label == 0 ? INFINITY : strongest(self, t);
        candidates += keys[t] < INFINITY;
    }
    for (int32_t t = 0; t < traits; t++) {
        int32_t better = 0;
        for (int32_t other = 0; other < traits && better < MOST_COLUMNS; other++)
            better += keys[other] < keys[t] || (keys[other] == keys[t] && other < t);
        if (better < MOST_COLUMNS && keys[t] < INFINITY)
            self->traits[self->columns++] = t;
    }
    return candidates;
}

/* A label stands alone where its annotation's name would crowd it out. */
static kc_trait_name name_of(const heat_map *self, int32_t column)
{
    kc_trait trait = self->view->associations.traits[self->traits[column]];
    kc_trait_name name = kc_trait_title(trait);
    const char *label = trait.label < 0 ? "" : kc_names_get(&trait.feature->labels, trait.label);
    if (strlen(label) >= TELLING_LABEL && kc_label_width(name.text, FONT - 1) > NAME_ROOM - 8)
        snprintf(name.text, sizeof name.text, "%.*s", KC_SHOW(kc_span_of(label)));
    return name;
}

static double cell_width(const heat_map *self)
{
    return (KC_COLUMN_WIDTH - LEFT - RIGHT) / (double)(self->end - self->first);
}

/* 0 if the names fit under their columns as they are. */
static double slanted_height(const heat_map *self)
{
    double longest = 0;
    for (int32_t column = self->first; column < self->end; column++)
        longest = fmax(longest, kc_label_width(name_of(self, column).text, FONT));
    return longest <= cell_width(self) - 2 ? 0 : ceil(0.82 * fmin(longest, NAME_ROOM));
}

static void draw_cell(kc_canvas *canvas, kc_canvas_point at, double width,
                      const kc_association *found)
{
    bool is_significant = found->log_q <= kc_stats_log(KC_MODULE_LEVEL);
    kc_canvas_font font = {FONT, is_significant ? 0 : 0x333333, KC_ANCHOR_MIDDLE,
                           .bold = is_significant};
    if (isnan(found->r))
        return;
    kc_canvas_box(canvas, at, width - 1, ROW - 1,
                  (kc_canvas_pen){colour_of(found->r), 1, 0, false});
    kc_canvas_text(canvas,
                   (kc_canvas_point){at.x + width / 2, at.y + (isnan(found->log_q) ? 15 : 10)},
                   kc_report_r(found->r).text, font);
    if (isnan(found->log_q))
        return;
    font.size = FONT - 1;
    font.bold = false;
    kc_canvas_text(canvas, (kc_canvas_point){at.x + width / 2, at.y + 19.5},
                   kc_report_q(found->log_q).text, font);
}

static void draw_scale(kc_canvas *canvas, double top, bool has_q)
{
    enum { STEPS = 10, STEP = 7, MIDDLE = LEFT + STEPS * STEP };
    kc_canvas_font font = {FONT, KC_PLOT_INK, KC_ANCHOR_MIDDLE, .bold = false};
    for (int i = -STEPS; i < STEPS; i++)
        kc_canvas_box(canvas, (kc_canvas_point){MIDDLE + i * STEP, top}, STEP + 0.3, 9,
                      (kc_canvas_pen){colour_of((i + 0.5) / STEPS), 1, 0, false});
    for (int r = -1; r <= 1; r++)
        kc_canvas_text(canvas, (kc_canvas_point){MIDDLE + r * STEPS * STEP, top + 21},
                       (const char *[]){"\u22121", "0", "1"}[r + 1], font);
    font.anchor = KC_ANCHOR_END;
    kc_canvas_text(canvas, (kc_canvas_point){LEFT - 6, top + 8}, "r", font);
    if (!has_q)
        return;
    kc_canvas_text(canvas, (kc_canvas_point){KC_COLUMN_WIDTH - RIGHT, top + 8},
                   "Each cell has r over q", font);
    kc_canvas_text(canvas, (kc_canvas_point){KC_COLUMN_WIDTH - RIGHT, top + 21},
                   "Bold: q \u2264 0.05", font);
}

static void draw(kc_canvas *canvas, const void *context)
{
    const heat_map *self = context;
    const kc_module_view *view = self->view;
    double width = cell_width(self), bottom = TOP + self->rows * ROW;
    kc_canvas_text(canvas, (kc_canvas_point){4, 16}, "Eigengenes against annotations",
                   (kc_canvas_font){12, KC_PLOT_INK, .bold = true});
    kc_canvas_text(canvas, (kc_canvas_point){13, (TOP + bottom) / 2}, "Module",
                   (kc_canvas_font){FONT + 1, KC_PLOT_INK, KC_ANCHOR_MIDDLE, .turn = 90});
    for (int32_t row = 0; row < self->rows; row++) {
        int32_t leaf = self->leaves[row], module = view->tree.modules[leaf];
        double y = TOP + row * ROW;
        kc_canvas_box(canvas, (kc_canvas_point){LEFT - 31, y + 4}, 26, ROW - 9,
                      (kc_canvas_pen){view->tree.colours[leaf], 1, 0, false});
        kc_canvas_text(canvas, (kc_canvas_point){LEFT - 18, y + 14.5},
                       kc_units_count(module + 1).text,
                       (kc_canvas_font){FONT, 0, KC_ANCHOR_MIDDLE, .bold = false});
        for (int32_t column = self->first; column < self->end; column++)
            draw_cell(canvas, (kc_canvas_point){LEFT + (column - self->first) * width, y}, width,
                      kc_associations_at(&view->associations, module, self->traits[column]));
    }
    for (int32_t column = self->first; column < self->end; column++) {
        double x = LEFT + (column - self->first + 0.5) * width;
        kc_canvas_font slanted = {FONT, KC_PLOT_INK, KC_ANCHOR_END, .turn = 55,
                                  .room = fmin(NAME_ROOM, 1.7 * x)};
        kc_canvas_font flat = {FONT, KC_PLOT_INK, KC_ANCHOR_MIDDLE, .bold = false};
        bool is_slanted = slanted_height(self) > 0;
        kc_canvas_text(canvas,
                       (kc_canvas_point){x + 4 * is_slanted, bottom + (is_slanted ? 8 : 13)},
                       name_of(self, column).text, is_slanted ? slanted : flat);
    }
    draw_scale(canvas, bottom + self->names_height + 16,
               !view->associations.traits->feature->donors->are_unknown);
}

kc_status kc_figure_heat_map(kc_report *report, kc_error *error)
{
    heat_map self = {.view = &report->view};
    double *keys;
    KC_CHECK(KC_ALLOCATE(keys, self.view->associations.trait_count, error));
    int32_t candidates = choose(&self, keys), parts = KC_DIVIDE_UP(self.columns, COLUMNS);
    free(keys);
    kc_page_begin_figures(report->page, parts < 3);
    for (int32_t i = 0; i < parts; i++) {
        self.first = self.columns * i / parts;
        self.end = self.columns * (i + 1) / parts;
        self.names_height = fmax(10, slanted_height(&self));
        kc_drawing drawing = {KC_COLUMN_WIDTH, TOP + self.rows * ROW + self.names_height + SCALE,
                              draw, &self};
        KC_CHECK(kc_page_figure(report->page, "module-traits", parts > 1 ? (size_t)i + 1 : 0,
                                &drawing, "Each eigengene's r with each annotation", error));
    }
    kc_page_end_figures(report->page);
    kc_page_caption(report->page,
                    "For a label, r is above 0 if the eigengene is higher with it.%s "
                    "modules/associations.tsv has every test.",
                    self.rows < self.view->modules.count || self.columns < candidates
                        ? " These are the modules and annotations that go together most;"
                        : "");
    return KC_OK;
}
