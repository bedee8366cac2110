#include "../suites.h"

#include "core/random.h"
#include "io/plot/axis.h"
#include "io/plot/label.h"
#include "io/plot/plot.h"

#include <math.h>
#include <string.h>

static double read_label(const char *label)
{
    return label[0] == '\xe2' ? -strtod(label + 3, NULL) : strtod(label, NULL);
}

START_TEST(ticks_are_round_numbers)
{
    kc_axis axis = kc_axis_make(-0.23, 1.02, false);
    ck_assert_int_eq(axis.tick_count, 7);
    ck_assert_str_eq(axis.labels[0], "\u22120.2");
    ck_assert_str_eq(axis.labels[1], "0.0");
    ck_assert_str_eq(axis.labels[6], "1.0");
    axis = kc_axis_make(1, 2, true);
    ck_assert_int_eq(axis.tick_count, 2);
    ck_assert_str_eq(axis.labels[1], "2");
}
END_TEST

START_TEST(any_float_range_gets_true_labels)
{
    kc_random random = {1};
    for (int trial = 0; trial < 5000; trial++) {
        double scale = pow(10, 74 * kc_random_unit(&random) - 37);
        float least = (float)(scale * (kc_random_unit(&random) - 0.5));
        float greatest = least + (float)(scale * pow(10, -10 * kc_random_unit(&random)));
        kc_axis axis = kc_axis_make(least, greatest, false);
        ck_assert(axis.low < least && greatest < axis.high && axis.tick_count >= 3);
        for (int i = 0; i < axis.tick_count; i++)
            ck_assert_double_eq_tol(read_label(axis.labels[i]), axis.ticks[i],
                                    1e-4 * (axis.high - axis.low));
    }
}
END_TEST

START_TEST(long_labels_keep_their_ends)
{
    kc_label label =
        kc_label_fit("start_\u00e9\u00e9\u00e9\u00e9_of_a_very_long_gene_name_end", 10, 100);
    ck_assert_double_le(kc_label_width(label.text, label.size), 100);
    ck_assert_double_ge(label.size, 9);
    ck_assert_int_eq(strncmp(label.text, "start", 5), 0);
    ck_assert_str_eq(label.text + strlen(label.text) - 4, "_end");
    ck_assert_str_eq(kc_label_fit("a\x01\xff\u03b2", 10, 0).text, "a\ufffd\ufffd\u03b2");
}
END_TEST

START_TEST(text_stays_text_and_gaps_are_skipped)
{
    kc_error error;
    kc_bytes image = {0};
    kc_canvas_point points[] = {{1, 1}, {NAN, 2}, {3, INFINITY}, {4, 4}};
    kc_plot_series series = {NULL, kc_plot_group_style(0), points, KC_COUNT_OF(points)};
    kc_plot_panel panel = {.x_label = "<b>&", .series = &series, .series_count = 1};
    kc_plot_figure figure = {.panels = &panel, .panel_count = 1};
    ASSERT_OK(kc_plot_render(&figure, KC_PLOT_SVG, &image, &error));
    ASSERT_OK(kc_bytes_append(&image, "", 1, &error));
    const char *svg = (const char *)image.data;
    ck_assert_ptr_nonnull(strstr(svg, ">&#60;b&#62;&#38;</text>"));
    int circles = 0;
    for (const char *at = svg; (at = strstr(at, "<circle")); at++)
        circles++;
    ck_assert_int_eq(circles, 2);
    kc_bytes_free(&image);
}
END_TEST

KC_SUITE(plot)
{
    tcase_add_test(tests, ticks_are_round_numbers);
    tcase_add_test(tests, any_float_range_gets_true_labels);
    tcase_add_test(tests, long_labels_keep_their_ends);
    tcase_add_test(tests, text_stays_text_and_gaps_are_skipped);
}
