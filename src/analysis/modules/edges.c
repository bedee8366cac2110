#include "analysis/modules/edges.h"

#include "analysis/conditions/catalogue.h"
#include "core/log.h"
#include "core/stats/elementary.h"
#include "core/wording.h"
#include "io/text/clean.h"

#include <stdatomic.h>

typedef struct {
    int32_t sign;
    bool has_condition, only_whole;
    double max_log10_q;
    atomic_bool has_negative;
} edge_rule;

static kc_status apply_rule(void *context, kc_pass_batch *batch, kc_error *error)
{
    edge_rule *rule = context;
    bool has_negative = false;
    (void)error;
    for (size_t i = 0; i < batch->edges.count; i++) {
        const kc_edge *edge = &batch->edges.items[i];
        int32_t sign = edge->r < 0 ? KC_MODULE_SIGN_NEGATIVE : KC_MODULE_SIGN_POSITIVE;
        batch->keep[i] = (rule->sign == KC_MODULE_SIGN_ANY || rule->sign == sign) &&
                         !(rule->only_whole && kc_edge_has_labels(edge)) &&
                         (!rule->has_condition || kc_pass_read(batch, 0)[i] <= rule->max_log10_q);
        has_negative |= batch->keep[i] && edge->r < 0;
    }
    if (has_negative)
        rule->has_negative = true;
    return KC_OK;
}

/* A cluster has neither rank nor score. */
static kc_status weigh_by_score(void *context, kc_pass_batch *batch, kc_error *error)
{
    const double *scores = kc_pass_read(batch, 0), *ranks = kc_pass_read(batch, 1);
    (void)error;
    for (size_t i = 0; i < batch->edges.count; i++) {
        kc_edge *edge = &batch->edges.items[i];
        batch->keep[i] = ranks[i] <= *(const int32_t *)context && scores[i] > 0 && edge->r > 0;
        edge->r = (float)scores[i];
    }
    return KC_OK;
}

static bool is_named(const kc_test *test, const char *typed)
{
    return strcmp(typed, test->name) == 0 ||
           kc_span_equals_pair(kc_span_of(typed), test->feature, test->label);
}

static kc_status find_q_column(const kc_pass_input *input, const char *condition, int32_t *column,
                               kc_error *error)
{
    kc_status status;
    kc_catalogue catalogue;
    kc_name_list known = {0};
    KC_TRY(kc_catalogue_read(&catalogue, &input->info->extras, error));
    KC_TRY(kc_catalogue_require_q_values(&input->info->history, input->path, error));
    for (int32_t t = 0; t < catalogue.count; t++) {
        *column = catalogue.tests[t].columns[KC_TEST_LOG10_Q];
        if (is_named(&catalogue.tests[t], condition))
            goto cleanup;
        kc_name_list_add(&known, kc_span_of(catalogue.tests[t].name));
    }
    status = catalogue.count
                 ? kc_fail_usage(error, "--condition: %s has no test '%s'; it has %s", input->path,
                                 condition, kc_name_list_text(&known))
                 : kc_fail_usage(error,
                                 "--condition: %s holds no tests; run kincc cond-test on it first",
                                 input->path);
cleanup:
    kc_catalogue_free(&catalogue);
    return status;
}

kc_status kc_module_edges_read(kc_modules *modules, kc_pass_input *input,
                               const kc_module_options *options, kc_error *error)
{
    int32_t column = 0;
    edge_rule rule = {options->sign, options->condition != NULL,
                      input->info->params.is_joined && !options->condition,
                      .max_log10_q = kc_stats_log(options->max_q) / KC_STATS_LN_10};
    kc_edge_pass pass = {
        .context = &rule, .visit = apply_rule, .reads = &column, .read_count = rule.has_condition};
    modules->is_by_score = options->method == KC_METHOD_NEAREST &&
                           rule.sign == KC_MODULE_SIGN_AUTO && !options->condition &&
                           kc_pass_find_column(input, KC_SCORE_COLUMN) >= 0 &&
                           kc_pass_find_column(input, KC_RANK_COLUMN) >= 0;
    if (rule.sign == KC_MODULE_SIGN_AUTO)
        rule.sign = options->method == KC_METHOD_LINKS || modules->is_by_score
                        ? KC_MODULE_SIGN_POSITIVE
                        : KC_MODULE_SIGN_ANY;
    if (options->condition)
        KC_CHECK(find_q_column(input, options->condition, &column, error));
    KC_CHECK(kc_graph_read(&modules->graph, input, &pass, 1, error));
    modules->has_negative_links = rule.has_negative;
    kc_log_info("%s, from edges of %s sign%s%s",
                kc_wording_count(modules->graph.links, "link").text,
                kc_module_sign_names[rule.sign], options->condition ? " that belong to " : "",
                options->condition ? options->condition : "");
    return KC_OK;
}

kc_status kc_module_edges_read_closest(kc_graph *closest, const kc_modules *modules,
                                       kc_pass_input *input, int32_t count, kc_error *error)
{
    int32_t columns[] = {kc_pass_find_column(input, KC_SCORE_COLUMN),
                         kc_pass_find_column(input, KC_RANK_COLUMN)};
    kc_edge_pass pass = {&count, weigh_by_score, .reads = columns, .read_count = 2};
    return modules->is_by_score ? kc_graph_read(closest, input, &pass, 1, error)
                                : kc_graph_keep_strongest(closest, &modules->graph, count, error);
}
