/* kincc cond-test: which conditions each edge belongs to. */
#include "workflow/step.h"

#include "analysis/conditions/cond_test.h"
#include "core/log.h"
#include "core/units.h"
#include "core/wording.h"
#include "io/text/table.h"
#include "workflow/steps/mixtures.h"

#include <inttypes.h>

typedef struct {
    int32_t clusmethod;
} cond_settings;

static const kc_option network_options[] = {
    {"clusmethod", KC_OPTION_CHOICE, offsetof(cond_settings, clusmethod),
     .choices = kc_clustering_names},
    {0},
};

static const kc_option_group groups[] = {{NULL, network_options, .use = KC_ONLY_IN_NETWORK}, {0}};

static kc_cond_options options_of(const kc_step_call *call)
{
    const kc_workflow *workflow = call->workflow;
    bool is_auto = ((const cond_settings *)call->settings)->clusmethod == KC_CLUSTER_AUTO;
    return (kc_cond_options){!workflow->is_alone,
                             is_auto && workflow->network.info->params.is_joined};
}

static kc_status choose(kc_step_call *call, kc_error *error)
{
    (void)error;
    call->is_left_out = !kc_cond_test_is_possible(call->workflow->network.info,
                                                  &call->workflow->features, options_of(call));
    return KC_OK;
}

static kc_status settle(kc_step_call *call, kc_error *error)
{
    if (call->workflow->is_alone && !call->workflow->settings->join.path)
        return kc_fail_usage(error, "--amx is required; see kincc cond-test --help");
    return KC_OK;
}

static void warn_without_mixtures(const kc_pass_input *input, const kc_features *features)
{
    for (int32_t i = 0; i < features->count && !kc_network_has_mixtures(input->info); i++)
        if (features->items[i].type == KC_FEATURE_CATEGORICAL) {
            kc_log_warning("%s was made without mixtures, so every edge has all its samples and no "
                           "label can be enriched; use similarity --clusmethod gmm, or compare two "
                           "groups with kincc contrast",
                           input->path);
            return;
        }
}

static kc_status check(kc_step_call *call, kc_error *error)
{
    const kc_workflow *workflow = call->workflow;
    call->is_left_out = workflow->features.count == 0;
    if (!workflow->is_alone)
        return KC_OK;
    if (call->is_left_out)
        return kc_fail(error,
                       "%s: no column can be tested; one needs numbers that differ, or labels "
                       "that samples share",
                       workflow->settings->join.path);
    warn_without_mixtures(&workflow->network, &workflow->features);
    return KC_OK;
}

static void print_tests(const kc_cond_outcome *outcome, kc_table *table)
{
    kc_table_put(table, "test\tfeature\tlabel\tsignificant_edges\tuntested_edges\n");
    for (int32_t t = 0; t < outcome->catalogue.count; t++) {
        const kc_test *test = &outcome->catalogue.tests[t];
        KC_TABLE_ROW(table, KC_CELL_TEXT(test->name), KC_CELL_TEXT(test->feature),
                     KC_CELL_TEXT(test->label ? test->label : ""),
                     KC_CELL_COUNT(outcome->counts[t].significant),
                     KC_CELL_COUNT(outcome->counts[t].untested));
    }
}

static kc_status run(kc_step_call *call, kc_error *error)
{
    kc_status status;
    kc_workflow *workflow = call->workflow;
    kc_cond_outcome outcome = {0};
    KC_TRY(kc_cond_test(&workflow->network, call->network, &workflow->features, options_of(call),
                        &outcome, error));
    if (!workflow->is_alone)
        print_tests(&outcome, &(kc_table){.stream = call->files->stream});
    KC_TRY(
        kc_workflow_set_fact(call->facts, "significant", json_integer(outcome.significant), error));
    KC_TRY(kc_workflow_set_fact(call->facts, "tests", json_array(), error));
    for (int32_t t = 0; t < outcome.catalogue.count; t++) {
        int64_t significant = outcome.counts[t].significant, untested = outcome.counts[t].untested;
        KC_TRY(kc_workflow_append(json_object_get(call->facts, "tests"),
                                  json_pack("[II]", (json_int_t)significant, (json_int_t)untested),
                                  error));
        if (workflow->is_alone)
            kc_log_info("%s: %s edges at q <= %g; %s could not be tested (NA)",
                        outcome.catalogue.tests[t].name, kc_units_count(significant).text,
                        KC_COND_TEST_LEVEL, kc_units_count(untested).text);
    }
    if (!workflow->features.donors.are_unknown)
        kc_log_info("tested %s edges; %s have q <= %g in some test",
                    kc_units_count(workflow->network.info->edges).text,
                    kc_units_count(outcome.significant).text, KC_COND_TEST_LEVEL);
cleanup:
    kc_cond_outcome_free(&outcome);
    return status;
}

static kc_status describe(kc_step_call *call, kc_error *error)
{
    kc_workflow *workflow = call->workflow;
    bool drops = options_of(call).drops_untied;
    KC_CHECK(kc_workflow_name_stage(workflow, error,
                                    drops ? "Only clusters that are tied to a condition"
                                          : "Tests of conditions, which drop none"));
    if (workflow->features.donors.are_unknown)
        return kc_workflow_describe(
            workflow, error,
            "Each edge's change with the annotations was measured, but not tested.");
    return kc_workflow_describe(
        workflow, error,
        "Each edge was tested for a change of its correlation with each numeric annotation%s. In "
        "some test, %s had q \u2264 %g%s.",
        kc_network_has_mixtures(workflow->network.info)
            ? ", and each cluster for enrichment in each label, by an exact test"
            : "",
        kc_wording_count(kc_workflow_count(workflow, "cond-test", "significant"), "edge").text,
        KC_COND_TEST_LEVEL, drops ? "; the other clusters were dropped" : "");
}

const kc_step kc_cond_test_step = {
    .name = "cond-test",
    .summary = "test each edge against the samples' annotations",
    .synopsis = "--input NET.h5 --amx TABLE --output NET.h5 [OPTIONS]",
    .description =
        "For each label, tests exactly whether an edge's cluster is enriched in it. For each "
        "number, tests whether the two genes' correlation changes with it. Every edge is kept, "
        "with a p-value, a q-value and an effect for each test; kincc extract writes them and "
        "filters on them.",
    .traits = KC_READS_NETWORK | KC_READS_FEATURES | KC_WRITES_NETWORK,
    .groups = groups,
    .settings_size = sizeof(cond_settings),
    .files = {{"conditions.tsv", "each test, with its number of significant edges", NULL}},
    .settle = settle,
    .check = check,
    .choose = choose,
    .run = run,
    .describe = describe,
    .section = {"conditions", "Edges by condition", kc_section_conditions, 20},
};
