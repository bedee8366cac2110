#include "analysis/inspect/scatter.h"

#include "core/model/exact.h"
#include "core/wording.h"

#include <math.h>
#include <stdio.h>

#define WIDEST_MARGIN 2.0 /* on each side of the samples that were used, in their ranges */

static size_t count_marks(const kc_scatter *scatter, const unsigned char *marks, int mark)
{
    size_t count = 0;
    for (int32_t s = 0; s < scatter->matrix->samples.count; s++)
        count += marks[s] == mark;
    return count;
}

static bool is_off_chart(const kc_scatter *scatter, kc_canvas_point point)
{
    return scatter->framed && !isnan(point.x) && !isnan(point.y) &&
           (point.x < scatter->least.x || point.x > scatter->greatest.x ||
            point.y < scatter->least.y || point.y > scatter->greatest.y);
}

kc_status kc_scatter_add(kc_scatter *scatter, const void *marks, int mark, kc_plot_style style,
                         const char *label, kc_error *error)
{
    size_t count = count_marks(scatter, marks, mark), drawn = 0;
    if (count == 0)
        return KC_OK;
    KC_CHECK(kc_memory_reserve(&scatter->series, &scatter->capacity, scatter->count + 1,
                               sizeof *scatter->series, error));
    kc_canvas_point *points;
    KC_CHECK(KC_ALLOCATE(points, count, error));
    const float *x = kc_matrix_row(scatter->matrix, scatter->x_gene);
    const float *y = kc_matrix_row(scatter->matrix, scatter->y_gene);
    for (int32_t s = 0; s < scatter->matrix->samples.count; s++) {
        kc_canvas_point point = {x[s], y[s]};
        if (((const unsigned char *)marks)[s] == mark && !is_off_chart(scatter, point))
            points[drawn++] = point;
    }
    char *text = drawn == count
                     ? kc_memory_printf(error, "%s", label)
                     : kc_memory_printf(error, "%s (%zu off the chart)", label, count - drawn);
    scatter->series[scatter->count++] = (kc_plot_series){text, style, points, drawn};
    return text ? KC_OK : KC_FAILED;
}

/* An axis with no spread has nothing to lose. */
static void widen(double *least, double *greatest)
{
    double room = *greatest > *least ? WIDEST_MARGIN * (*greatest - *least) : INFINITY;
    *least = isinf(room) ? -room : *least - room;
    *greatest = isinf(room) ? room : *greatest + room;
}

static void frame(kc_scatter *scatter)
{
    kc_canvas_point least = {INFINITY, INFINITY}, greatest = {-INFINITY, -INFINITY};
    for (size_t i = 0; i < scatter->count; i++) {
        for (size_t j = 0; j < scatter->series[i].count; j++) {
            kc_canvas_point point = scatter->series[i].points[j];
            least = (kc_canvas_point){fmin(least.x, point.x), fmin(least.y, point.y)};
            greatest = (kc_canvas_point){fmax(greatest.x, point.x), fmax(greatest.y, point.y)};
        }
    }
    widen(&least.x, &greatest.x);
    widen(&least.y, &greatest.y);
    scatter->least = least;
    scatter->greatest = greatest;
    scatter->framed = true;
}

kc_status kc_scatter_add_left_out(kc_scatter *scatter, const char *codes, kc_error *error)
{
    static const struct {
        char code;
        kc_plot_style style;
        const char *reason;
    } groups[] = {
        {KC_CODE_POST_OUTLIER, {KC_PLOT_INK, .marker = KC_MARKER_PLUS}, "Outlier in its cluster"},
        {KC_CODE_PRE_OUTLIER, {KC_PLOT_INK, .marker = KC_MARKER_CROSS}, "Outlier"},
        {KC_CODE_OUT_OF_RANGE,
         {KC_PLOT_GREY, KC_MARKER_DIAMOND, .hollow = true},
         "Outside the expression limits"},
        {KC_CODE_MISSING, {KC_PLOT_GREY, .marker = KC_MARKER_NONE}, "Missing a value, not drawn"},
    };
    frame(scatter);
    for (size_t i = 0; i < KC_COUNT_OF(groups); i++) {
        char label[160];
        size_t count = count_marks(scatter, (const unsigned char *)codes, groups[i].code);
        snprintf(label, sizeof label, "%s: %s", groups[i].reason,
                 kc_wording_count((int64_t)count, "sample").text);
        KC_CHECK(kc_scatter_add(scatter, codes, groups[i].code, groups[i].style, label, error));
    }
    return KC_OK;
}

kc_plot_panel kc_scatter_panel(const kc_scatter *scatter, const char *title)
{
    return (kc_plot_panel){.title = title,
                           .x_label = kc_names_get(&scatter->matrix->genes, scatter->x_gene),
                           .y_label = kc_names_get(&scatter->matrix->genes, scatter->y_gene),
                           .series = scatter->series,
                           .series_count = scatter->count};
}

void kc_scatter_free(kc_scatter *scatter)
{
    for (size_t i = 0; i < scatter->count; i++) {
        free((void *)scatter->series[i].label);
        free((void *)scatter->series[i].points);
    }
    free(scatter->series);
    *scatter = (kc_scatter){0};
}
