#include "workflow/report/layout.h"

#include "core/random.h"

#include <math.h>

enum { ROUNDS = 300 };

/* Lengths are in units of a link at rest. Gravity keeps separate components together. */
#define GRAVITY 0.6
#define LONGEST_UNIT 80.0
#define MOST_STRETCH 1.4

static void add_force(kc_canvas_point *forces, int32_t a, int32_t b, double dx, double dy,
                      double factor)
{
    forces[a].x += dx * factor;
    forces[a].y += dy * factor;
    forces[b].x -= dx * factor;
    forces[b].y -= dy * factor;
}

static void find_forces(const kc_canvas_point *points, int32_t vertices, const kc_pair *links,
                        size_t link_count, double aspect, kc_canvas_point *forces)
{
    for (int32_t a = 0; a < vertices; a++) {
        forces[a] = (kc_canvas_point){-GRAVITY * points[a].x / aspect, -GRAVITY * points[a].y};
        for (int32_t b = 0; b < a; b++) {
            double dx = points[a].x - points[b].x, dy = points[a].y - points[b].y;
            add_force(forces, a, b, dx, dy, 1 / (dx * dx + dy * dy + 1e-6));
        }
    }
    for (const kc_pair *link = links; link < links + link_count; link++) {
        double dx = points[link->source].x - points[link->target].x,
               dy = points[link->source].y - points[link->target].y;
        add_force(forces, link->source, link->target, dx, dy, -sqrt(dx * dx + dy * dy));
    }
}

static void fit_to_page(kc_canvas_point *points, int32_t vertices, kc_canvas_point corner)
{
    kc_canvas_point least = points[0], most = points[0];
    for (int32_t v = 1; v < vertices; v++) {
        least = (kc_canvas_point){fmin(least.x, points[v].x), fmin(least.y, points[v].y)};
        most = (kc_canvas_point){fmax(most.x, points[v].x), fmax(most.y, points[v].y)};
    }
    double scale =
        fmin(LONGEST_UNIT, fmin(corner.x / (most.x - least.x), corner.y / (most.y - least.y)));
    double across = fmin(MOST_STRETCH * scale, corner.x / (most.x - least.x));
    for (int32_t v = 0; v < vertices; v++)
        points[v] =
            (kc_canvas_point){corner.x / 2 + across * (points[v].x - (least.x + most.x) / 2),
                              corner.y / 2 + scale * (points[v].y - (least.y + most.y) / 2)};
}

kc_status kc_layout_graph(kc_canvas_point *points, int32_t vertices, const kc_pair *links,
                          size_t link_count, kc_canvas_point corner, kc_error *error)
{
    kc_canvas_point *forces;
    kc_random random = {1};
    double side = sqrt(vertices);
    KC_CHECK(KC_ALLOCATE(forces, vertices, error));
    for (int32_t v = 0; v < vertices; v++) {
        points[v].x = side * (kc_random_unit(&random) - 0.5);
        points[v].y = side * (kc_random_unit(&random) - 0.5);
    }
    for (int round = 0; round < ROUNDS; round++) {
        double left = 1 - (double)round / ROUNDS, longest_move = side / 4 * left * left + 0.01;
        find_forces(points, vertices, links, link_count, corner.x / corner.y, forces);
        for (int32_t v = 0; v < vertices; v++) {
            double length = sqrt(forces[v].x * forces[v].x + forces[v].y * forces[v].y);
            double share = length > longest_move ? longest_move / length : 1;
            points[v].x += share * forces[v].x;
            points[v].y += share * forces[v].y;
        }
    }
    fit_to_page(points, vertices, corner);
    free(forces);
    return KC_OK;
}

void kc_layout_separate(kc_canvas_point *points, const double *radii, int32_t count, double gap,
                        kc_canvas_point corner)
{
    bool touches = true;
    for (int round = 0; round < 5 * ROUNDS && touches; round++) {
        touches = false;
        for (int32_t a = 0; a < count; a++) {
            double margin = radii[a] + gap;
            points[a].x = fmin(fmax(points[a].x, margin), corner.x - margin);
            points[a].y = fmin(fmax(points[a].y, margin), corner.y - margin);
            for (int32_t b = 0; b < a; b++) {
                /* The nudge parts discs that a corner has put on one spot. */
                double dx = points[a].x - points[b].x + 1e-3, dy = points[a].y - points[b].y + 1e-3;
                double wanted = margin + radii[b], squared = dx * dx + dy * dy;
                if (squared >= wanted * wanted)
                    continue;
                add_force(points, a, b, dx, dy, ((wanted + 0.2) / sqrt(squared) - 1) / 2);
                touches = true;
            }
        }
    }
}
