/* Places a small graph on a page, by Fruchterman and Reingold's forces (1991). It uses exact
 * operations alone, so the picture is the same on every machine. */
#ifndef KC_WORKFLOW_REPORT_LAYOUT_H
#define KC_WORKFLOW_REPORT_LAYOUT_H

#include "io/plot/canvas.h"
#include "kernels/spec.h"

/* Gives each vertex a point from (0, 0) to `corner`. The time grows with the square of their
 * number. */
kc_status kc_layout_graph(kc_canvas_point *points, int32_t vertices, const kc_pair *links,
                          size_t link_count, kc_canvas_point corner, kc_error *error) KC_MUST_USE;

/* Moves discs apart until `gap` lies between any two, and between each and the page's edge. They
 * should cover under half of it. */
void kc_layout_separate(kc_canvas_point *points, const double *radii, int32_t count, double gap,
                        kc_canvas_point corner);

#endif
