/* An explanation as a picture: the samples by cluster, beside the criterion for each K. */
#include "analysis/inspect/explain/explain.h"
#include "analysis/inspect/scatter.h"
#include "core/model/exact.h"
#include "core/wording.h"

#include <math.h>

static kc_status add_cluster(kc_scatter *scatter, const kc_explanation *e, const uint8_t *groups,
                             int cluster, kc_error *error)
{
    static const char *const verdicts[] = {"too few",    "a gene is constant", "too weak",
                                           "too strong", "not selected",       "filtered out",
                                           "edge",       "not split"};
    const kc_cluster_outcome *outcome = &e->outcomes[cluster];
    char name[32] = "Used", r[32] = "", label[256];
    if (kc_explain_has_mixtures(e))
        snprintf(name, sizeof name, "Cluster %d", cluster);
    if (!isnan(outcome->exact_r))
        snprintf(r, sizeof r, ", r = %.20s", kc_wording_r(outcome->exact_r, &e->params).text);
    snprintf(label, sizeof label, "%s: %s%s (%s)", name,
             kc_wording_count(e->trace.size[cluster], "sample").text, r,
             verdicts[outcome->verdict]);
    kc_plot_style style = kc_plot_group_style(cluster - 1);
    style.hollow = outcome->verdict != KC_VERDICT_EDGE;
    return kc_scatter_add(scatter, groups, cluster, style, label, error);
}

kc_status kc_explain_fill_scatter(const kc_explanation *e, kc_scatter *scatter, kc_error *error)
{
    enum { LEFT_OUT = 255 };
    uint8_t groups[KC_MAX_SAMPLES];
    for (int32_t s = 0; s < e->matrix.samples.count; s++) {
        char code = e->trace.code[s];
        bool is_used = code == KC_CODE_MEMBER || code == KC_CODE_OTHER_CLUSTER;
        groups[s] = !is_used ? LEFT_OUT : e->trace.clusters ? e->trace.cluster_of[s] : 0;
    }
    for (int cluster = 1; cluster <= e->trace.clusters; cluster++)
        KC_CHECK(add_cluster(scatter, e, groups, cluster, error));
    char label[160];
    snprintf(label, sizeof label, "Usable: %s (%s)",
             kc_wording_count(e->trace.usable, "sample").text,
             e->trace.usable < e->params.minsamp ? "too few" : "no mixture fits");
    KC_CHECK(kc_scatter_add(scatter, groups, 0,
                            (kc_plot_style){KC_PLOT_GREY, KC_MARKER_CIRCLE, .hollow = true}, label,
                            error));
    return kc_scatter_add_left_out(scatter, e->trace.code, error);
}

static void write_rule(const kc_params *params, char *text, size_t capacity)
{
    char upper[48] = "";
    if (params->maxcorr < 1)
        snprintf(upper, sizeof upper, " and \u2264 %g", params->maxcorr);
    snprintf(text, capacity, "An edge needs %s |r| \u2265 %g%s over at least %d samples",
             kc_wording_method(params), params->mincorr, upper, params->minsamp);
}

kc_status kc_explain_plot(const kc_explanation *explanation, const char *path, kc_error *error)
{
    const kc_explanation *e = explanation->mixture && explanation->mixture->edges > 0
                                  ? explanation->mixture
                                  : explanation;
    const kc_params *params = &e->params;
    const kc_pair_trace *trace = &e->trace;
    char rule[160], chosen[64], criterion[48];
    if (e->has_score)
        snprintf(rule, sizeof rule,
                 "The score is %.4f, and an edge needs a rank of %d or better by it", e->score,
                 e->info->selection.top_k);
    else
        write_rule(params, rule, sizeof rule);
    snprintf(chosen, sizeof chosen, "Chosen: K = %d, margin %.1f", trace->clusters, trace->margin);
    snprintf(criterion, sizeof criterion, "%s (lower is better)", kc_wording_criterion(params));

    kc_canvas_point fits[KC_MAX_CLUSTERS + 1];
    for (int k = 0; k <= KC_MAX_CLUSTERS; k++)
        fits[k] = (kc_canvas_point){k, trace->criterion[k]};
    bool had_choice = kc_explain_has_mixtures(e) && trace->clusters > 0 && isfinite(trace->margin);
    kc_plot_series choice[] = {
        {NULL,
         {KC_PLOT_GREY, KC_MARKER_CIRCLE, KC_LINE_SOLID, false},
         fits + params->minclus,
         (size_t)(params->maxclus - params->minclus + 1)},
        {chosen, {KC_PLOT_INK, .marker = KC_MARKER_RING}, fits + trace->clusters, 1},
    };

    kc_scatter scatter = {.matrix = &e->matrix, .x_gene = 0, .y_gene = 1};
    char *title = kc_memory_printf(
        error, "%s and %s: %s", kc_names_get(&e->matrix.genes, 0),
        kc_names_get(&e->matrix.genes, 1),
        explanation->edges ? kc_wording_count(explanation->edges, "edge").text : "no edge");
    kc_status status = title ? kc_explain_fill_scatter(e, &scatter, error) : KC_FAILED;
    if (status == KC_OK) {
        kc_plot_panel panels[] = {
            kc_scatter_panel(&scatter, had_choice ? "Expression in each sample" : NULL),
            {"How many clusters?", "Clusters (K)", criterion, .whole_x = true, .narrow = true,
             .series = choice, .series_count = KC_COUNT_OF(choice)},
        };
        kc_plot_figure figure = {title, rule, panels, had_choice ? 2 : 1, .is_column = false};
        status = kc_plot_save(&figure, path, error);
    }
    kc_scatter_free(&scatter);
    free(title);
    return status;
}
