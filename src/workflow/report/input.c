/* The input's quality: the matrix as it was read, and its samples as they were scored. */
#include "workflow/report/figures.h"

#include "core/parallel.h"
#include "core/stats/sort.h"
#include "core/units.h"
#include "core/wording.h"

enum { LOWER, MEDIAN, UPPER, MISSING, ZERO, MEASURES };
enum { MOST_DRAWN = 600, MOST_GENES_READ = 4000, MOST_NAMED = 8 };

static void write_facts(kc_report *report)
{
    static const char *const rows[][2] = {{"Missing values", "missing"},
                                          {"Zeros", "zeros"},
                                          {"Constant genes", "constant"},
                                          {"Genes with no value", "empty"},
                                          {"Repeated names", "repeated"}};
    const kc_workflow *workflow = report->workflow;
    kc_page *page = report->page;
    int64_t genes = kc_workflow_count(workflow, "input", "genes"),
            samples = kc_workflow_count(workflow, "input", "samples");
    double most = json_number_value(kc_workflow_fact(workflow, "input", "most"));
    if (!json_object_get(workflow->facts, "input")) /* the input was a network */
        return;
    kc_page_paragraph(page,
                      "The matrix has %s genes and %s samples, with values from %.4g to %.*g. "
                      "After preparation, %s genes and %s samples were scored.",
                      kc_units_count(genes).text, kc_units_count(samples).text,
                      json_number_value(kc_workflow_fact(workflow, "input", "least")),
                      most < 1e4 ? 4 : (int)fmin(log10(most) + 1, 9), most,
                      kc_units_count(workflow->dataset.matrix.genes.count).text,
                      kc_units_count(workflow->dataset.matrix.samples.count).text);
    bool has_rows = false;
    for (size_t i = 0; i < KC_COUNT_OF(rows); i++) {
        int64_t count = kc_workflow_count(workflow, "input", rows[i][1]);
        double share = 100.0 * (double)count / (double)(i < 2 ? genes * samples : genes);
        if (count == 0)
            continue;
        if (!has_rows)
            kc_page_table(page, "As read|>Count|>Share");
        has_rows = true;
        kc_page_cell(page, "%s", rows[i][0]);
        kc_page_count(page, count);
        kc_page_number(page, share < 0.05 ? "under 0.1%%" : "%.1f%%", share);
    }
    if (has_rows)
        kc_page_end_table(page);
}

static void list_untested(kc_report *report)
{
    const kc_names *untested = &report->workflow->features.untested;
    if (untested->count == 0)
        return;
    kc_page_markup(report->page, "<details>");
    kc_page_element(report->page, "summary", "Not tested: %s",
                    kc_wording_count(untested->count, "annotation").text);
    kc_page_markup(report->page, "<ul>");
    for (int32_t i = 0; i < untested->count; i++)
        kc_page_element(report->page, "li", "%s.", kc_names_get(untested, i));
    kc_page_markup(report->page, "</ul>");
    kc_page_caption(report->page, "--feat-tests tests the columns that it names all the same.");
    kc_page_markup(report->page, "</details>");
}

typedef struct {
    const kc_matrix *matrix;
    kc_canvas_point *const *series;
} measuring;

/* Over evenly spaced genes. */
static kc_status measure_sample(void *context, int64_t index, int thread, kc_error *error)
{
    (void)thread;
    const kc_matrix *matrix = ((const measuring *)context)->matrix;
    kc_canvas_point *const *series = ((const measuring *)context)->series;
    double values[MOST_GENES_READ];
    int32_t sample = (int32_t)index;
    int32_t stride = KC_DIVIDE_UP(matrix->genes.count, MOST_GENES_READ);
    size_t count = 0, seen = 0, zeros = 0;
    for (int32_t gene = 0; gene < matrix->genes.count; gene += stride, seen++) {
        float value = kc_matrix_row(matrix, gene)[sample];
        zeros += value == 0;
        if (!isnan(value))
            values[count++] = value;
    }
    KC_CHECK(kc_sort_doubles(values, count, error));
    for (size_t quartile = LOWER; quartile <= UPPER; quartile++)
        series[quartile][sample] =
            (kc_canvas_point){sample + 1, count ? values[(count - 1) * (quartile + 1) / 4] : NAN};
    series[MISSING][sample] =
        (kc_canvas_point){sample + 1, 100.0 * (double)(seen - count) / (double)seen};
    series[ZERO][sample] = (kc_canvas_point){sample + 1, 100.0 * (double)zeros / (double)seen};
    return KC_OK;
}

/* The median over samples of one measure. */
static kc_status typical(const kc_canvas_point *points, int32_t samples, double *values,
                         double *median, kc_error *error)
{
    size_t count = 0;
    for (int32_t s = 0; s < samples; s++)
        if (!isnan(points[s].y))
            values[count++] = points[s].y;
    KC_CHECK(kc_sort_doubles(values, count, error));
    *median = count ? values[count / 2] : NAN;
    return KC_OK;
}

static kc_status name_odd_samples(kc_report *report, kc_canvas_point *const *series, double *values,
                                  kc_error *error)
{
    const kc_names *samples = &report->workflow->dataset.matrix.samples;
    double usual[MEASURES];
    int32_t odd = 0;
    for (int measure = 0; measure < MEASURES; measure++)
        KC_CHECK(typical(series[measure], samples->count, values, &usual[measure], error));
    for (int32_t s = 0; s < samples->count; s++) {
        bool is_shifted = series[MEDIAN][s].y < usual[LOWER] || series[MEDIAN][s].y > usual[UPPER];
        bool is_sparse =
            series[MISSING][s].y + series[ZERO][s].y > usual[MISSING] + usual[ZERO] + 25;
        if ((!is_shifted && !is_sparse) || odd++ >= MOST_NAMED)
            continue;
        if (odd == 1) {
            kc_page_warning(
                report->page,
                "Some samples are unlike the rest, which can correlate genes that are unrelated. "
                "--kstest leaves such samples out, and --quantile evens them.");
            kc_page_table(report->page, "Sample|Why");
        }
        kc_page_cell(report->page, "%s", kc_names_get(samples, s));
        kc_page_cell(report->page, "%s",
                     is_sparse ? "far more of its values are missing or zero"
                               : "its median is outside the usual quartiles");
    }
    if (odd)
        kc_page_end_table(report->page);
    if (odd > MOST_NAMED)
        kc_page_caption(report->page, "And %d more.", odd - MOST_NAMED);
    return KC_OK;
}

static kc_status draw_samples(kc_report *report, kc_canvas_point *const *series, int32_t samples,
                              kc_error *error)
{
    int32_t stride = KC_DIVIDE_UP(samples, MOST_DRAWN);
    size_t count = (size_t)KC_DIVIDE_UP(samples, stride);
    for (int measure = 0; measure < MEASURES; measure++)
        for (size_t i = 0; i < count; i++)
            series[measure][i] = series[measure][i * (size_t)stride];
    const kc_plot_style pale = kc_report_line(0x9ec7e0, KC_LINE_SOLID);
    const kc_plot_series levels[] = {
        {"Quartiles", pale, series[LOWER], count},
        {NULL, pale, series[UPPER], count},
        {"Median", kc_report_line(KC_REPORT_BLUE, KC_LINE_SOLID), series[MEDIAN], count}};
    const kc_plot_series gaps[] = {{"Missing", kc_plot_group_style(1), series[MISSING], count},
                                   {"Zero", kc_plot_group_style(2), series[ZERO], count}};
    bool has_missing = false, has_zeros = false;
    for (size_t i = 0; i < count; i++) {
        has_missing |= series[MISSING][i].y >= 1;
        has_zeros |= series[ZERO][i].y >= 1;
    }
    const char *axis = stride > 1 ? "Sample (an evenly spaced selection)" : "Sample";
    const kc_plot_panel panels[] = {
        {"Expression in each sample, as scored", axis, "Value", true, .series = levels,
         .series_count = KC_COUNT_OF(levels)},
        {"Gaps in each sample", axis, "Share of genes (%)", true, .series = gaps + !has_missing,
         .series_count = (size_t)has_missing + has_zeros},
    };
    kc_page_begin_figures(report->page, false);
    KC_CHECK(kc_figure_sample_components(report, error));
    KC_CHECK(kc_page_panel(report->page, "sample-values", 0, &panels[0], error));
    if (has_missing || has_zeros)
        KC_CHECK(kc_page_panel(report->page, "sample-gaps", 0, &panels[1], error));
    kc_page_end_figures(report->page);
    kc_page_caption(report->page, "The components are those of the genes that vary most, up to "
                                  "500, after preparation. Samples far from the rest are named.");
    return KC_OK;
}

kc_status kc_section_input(kc_report *report, kc_error *error)
{
    const kc_matrix *matrix = &report->workflow->dataset.matrix;
    int32_t samples = matrix->samples.count;
    kc_status status;
    kc_canvas_point *points = NULL, *series[MEASURES];
    double *values = NULL;
    write_facts(report);
    KC_TRY(KC_ALLOCATE(points, MEASURES * samples, error));
    KC_TRY(KC_ALLOCATE(values, samples, error));
    for (int measure = 0; measure < MEASURES; measure++)
        series[measure] = points + measure * samples;
    KC_TRY(kc_parallel_for(report->workflow->network.threads, samples, measure_sample,
                           &(measuring){matrix, series}, error));
    KC_TRY(name_odd_samples(report, series, values, error));
    KC_TRY(draw_samples(report, series, samples, error));
    list_untested(report);
cleanup:
    free(points);
    free(values);
    return status;
}
