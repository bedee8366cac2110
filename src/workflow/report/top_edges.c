/* Scatter plots of the strongest edges, and of the most significant for each leading condition. */
#include "workflow/report/sections.h"

#include "analysis/inspect/scatter.h"
#include "core/model/exact.h"
#include "core/stats/elementary.h"
#include "workflow/report/numbers.h"

#include <string.h>

enum { MOST_PLOTS = 3 };
#define NEAR_COPY 0.99

/* The marks of a sample in an edge, for a condition: those that have the label, or the lower half
 * of the number; and the rest. */
enum { MARK_FIRST = 'a', MARK_SECOND = 'b' };

/* A zeroed one may be released. */
typedef struct {
    kc_matrix genes; /* the two */
    kc_scatter scatter;
    char title[512];
} plot;

static kc_status find_codes(kc_pass_input *network, const kc_highlight *shown, plot *made,
                            char *codes, kc_error *error)
{
    kc_status status;
    kc_edges edges = {0};
    kc_gene_table *table = NULL;
    size_t offset = 0;
    KC_TRY(kc_network_reader_submatrix(network->reader,
                                       (int32_t[]){shown->edge.target, shown->edge.source}, 2,
                                       &made->genes, error));
    KC_TRY(kc_network_reader_rows(network->reader, shown->row, shown->row + 1, &edges, error));
    KC_TRY(kc_gene_table_create(&table, &made->genes, &network->info->params, KC_GENE_TABLE_PLAIN,
                                1, error));
    kc_exact_codes(table, (kc_pair){1, 0}, kc_edges_next_labels(&edges, edges.items, &offset),
                   codes);
    made->scatter = (kc_scatter){.matrix = &made->genes, .x_gene = 0, .y_gene = 1};
cleanup:
    kc_edges_free(&edges);
    free(table);
    return status;
}

/* The level of a numeric column that holds the median of the edge's samples. */
static kc_status find_middle(const kc_annotation *column, const char *codes, int32_t samples,
                             int32_t *middle, kc_error *error)
{
    int32_t *counts, all = 0, below = 0;
    KC_CHECK(KC_ALLOCATE(counts, column->levels.count + 1, error));
    for (int32_t s = 0; s < samples; s++)
        if (codes[s] == KC_CODE_MEMBER && column->codes[s] != KC_ANNOTATION_MISSING) {
            counts[column->codes[s]]++;
            all++;
        }
    /* The last level that keeps the halves nearest to equal. */
    for (*middle = 0; *middle + 1 < column->levels.count &&
                      2 * (below + counts[*middle]) + counts[*middle + 1] < all;)
        below += counts[(*middle)++];
    free(counts);
    return KC_OK;
}

static kc_status add_by_condition(const kc_workflow *workflow, const kc_test *test, char *codes,
                                  plot *made, kc_error *error)
{
    const kc_annotation *column;
    int32_t samples = made->genes.samples.count, middle = 0;
    char first[256], second[256];
    KC_CHECK(kc_annotations_find(&workflow->dataset.annotations, test->feature, &column, error));
    if (!test->label)
        KC_CHECK(find_middle(column, codes, samples, &middle, error));
    for (int32_t s = 0; s < samples; s++) {
        const char *text = kc_annotation_text(column, s);
        bool is_first =
            text && (test->label ? strcmp(text, test->label) == 0 : column->codes[s] <= middle);
        if (codes[s] == KC_CODE_MEMBER && (text || test->label))
            codes[s] = is_first ? MARK_FIRST : MARK_SECOND;
    }
    char level[200];
    if (test->label || !column->numbers)
        snprintf(level, sizeof level, "%s",
                 test->label ? test->label : kc_names_get(&column->levels, middle));
    else
        snprintf(level, sizeof level, "%g", column->numbers[middle]);
    snprintf(first, sizeof first, "In the edge, %s%s", test->label ? "" : "at or below ", level);
    snprintf(second, sizeof second, "In the edge, %s %s", test->label ? "not" : "above", level);
    KC_CHECK(
        kc_scatter_add(&made->scatter, codes, MARK_FIRST, kc_plot_group_style(0), first, error));
    return kc_scatter_add(&made->scatter, codes, MARK_SECOND, kc_plot_group_style(1), second,
                          error);
}

static kc_status make_plot(kc_report *report, const kc_highlight *shown, bool by_condition,
                           plot *made, kc_error *error)
{
    const kc_highlights *found = &report->highlights;
    const kc_plot_style other = {KC_PLOT_GREY, KC_MARKER_CIRCLE, .hollow = true};
    char codes[KC_MAX_SAMPLES];
    KC_CHECK(find_codes(&report->workflow->network, shown, made, codes, error));
    KC_CHECK(kc_scatter_add(&made->scatter, codes, KC_CODE_OTHER_CLUSTER, other,
                            "In other clusters", error));
    snprintf(made->title, sizeof made->title, "r = %.3f over %s", shown->edge.r,
             kc_wording_count(shown->edge.size, "sample").text);
    if (by_condition) {
        KC_CHECK(add_by_condition(report->workflow, kc_highlights_test(found, shown->test), codes,
                                  made, error));
        snprintf(made->title, sizeof made->title, "%s (q = %s): r = %s",
                 kc_highlights_title(found, shown->test).text,
                 kc_report_q(shown->log10_q * KC_STATS_LN_10).text,
                 kc_report_r(shown->edge.r).text);
    }
    KC_CHECK(kc_scatter_add(&made->scatter, codes, KC_CODE_MEMBER,
                            kc_plot_group_style(by_condition ? 2 : 0),
                            by_condition ? "In the edge, not annotated" : "In the edge", error));
    return kc_scatter_add_left_out(&made->scatter, codes, error);
}

static kc_status show(kc_report *report, const kc_highlight *shown, int32_t count,
                      bool by_condition, kc_error *error)
{
    kc_status status = KC_OK;
    plot plots[MOST_PLOTS];
    kc_plot_panel panels[MOST_PLOTS] = {{0}};
    memset(plots, 0, sizeof plots);
    for (int32_t i = 0; i < count; i++) {
        KC_TRY(make_plot(report, &shown[i], by_condition, &plots[i], error));
        panels[i] = kc_report_scatter(report, &plots[i].scatter, plots[i].title);
        if (plots[i].scatter.count == 1) { /* which needs no legend */
            free((void *)plots[i].scatter.series->label);
            plots[i].scatter.series->label = NULL;
        }
    }
    KC_TRY(kc_page_panels(report->page, by_condition ? "condition-edge" : "edge", panels,
                          (size_t)count, error));
cleanup:
    for (int32_t i = 0; i < count; i++) {
        kc_scatter_free(&plots[i].scatter);
        kc_matrix_free(&plots[i].genes);
    }
    return status;
}

/* Adds an edge unless one of its genes is shown already. */
static void pick(kc_highlight *shown, int32_t *count, const kc_highlight *candidate)
{
    const kc_edge *edge = &candidate->edge;
    for (const kc_highlight *taken = shown; taken < shown + *count; taken++)
        if (edge->source == taken->edge.source || edge->source == taken->edge.target ||
            edge->target == taken->edge.source || edge->target == taken->edge.target)
            return;
    if (edge->size > 0 && *count < MOST_PLOTS)
        shown[(*count)++] = *candidate;
}

kc_status kc_section_top_edges(kc_report *report, kc_error *error)
{
    const kc_highlights *found = &report->highlights;
    kc_highlight shown[MOST_PLOTS];
    int32_t count = 0;
    int32_t copies = 0;
    while (copies < found->linked_genes &&
           fabsf(found->of_gene[found->genes[copies]].edge.r) >= NEAR_COPY)
        copies++;
    if (copies > 0)
        kc_page_warning(report->page,
                        "%d genes have an edge with |r| of %g or more. Such pairs are often one "
                        "transcript counted twice, so others are drawn first.",
                        copies, NEAR_COPY);
    for (int32_t i = 0; i < found->linked_genes; i++)
        pick(shown, &count, &found->of_gene[found->genes[(copies + i) % found->linked_genes]]);
    kc_page_paragraph(report->page, "The strongest edges, with no gene twice. Each point is a "
                                    "sample; kincc explain draws any pair.");
    KC_CHECK(show(report, shown, count, false, error));
    count = 0;
    for (int32_t t = 0; t < found->leading; t++)
        pick(shown, &count, &found->of_test[t]);
    if (count == 0)
        return KC_OK;
    kc_page_heading(report->page, "The most significant edges of the leading conditions");
    return show(report, shown, count, true, error);
}
