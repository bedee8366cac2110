/* The steps that relate edges to the samples' conditions. */
#include "workflow/parts.h"

#include "analysis/conditions/cond_test.h"
#include "analysis/conditions/groups.h"
#include "core/log.h"
#include "core/units.h"
#include "core/wording.h"
#include "io/text/escape.h"

#include <inttypes.h>

static kc_status run_bias(kc_workflow *workflow, const char *network, json_t *facts,
                          kc_error *error)
{
    kc_bias_outcome outcome;
    (void)facts;
    KC_CHECK(kc_filter_bias(&workflow->network, network, &workflow->settings.bias,
                            &workflow->dataset.annotations, &outcome, error));
    kc_log_info("filter-bias: kept %s of %s edges", kc_units_count(outcome.file.edges).text,
                kc_units_count(workflow->network.info->edges).text);
    return KC_OK;
}

kc_status kc_workflow_check_base(kc_workflow *workflow, kc_error *error)
{
    kc_groups groups;
    const char *base = workflow->settings.bias.base;
    kc_status status =
        base ? kc_groups_parse(&groups, &workflow->dataset.annotations, base, 1, error) : KC_OK;
    if (status != KC_OK)
        kc_error_prefix(error, "--base");
    return status;
}

kc_status kc_workflow_filter_bias(kc_workflow *workflow, kc_error *error)
{
    const kc_bias_options *bias = &workflow->settings.bias;
    if (!workflow->settings.filter_bias)
        return KC_OK;
    char *options = kc_memory_printf(error, "%a %a %a %" PRIx64 " %s", bias->max_shift_p,
                                     bias->min_missing_p, bias->max_mismatch,
                                     bias->base ? kc_workflow_digest_annotations(workflow) : 0,
                                     bias->base ? bias->base : "");
    if (!options)
        return KC_FAILED;
    kc_status status = kc_workflow_do(
        workflow,
        &(kc_workflow_step){"filter-bias", options, "Not due to one gene alone", .run = run_bias},
        error);
    free(options);
    KC_CHECK(status);
    return kc_workflow_describe(workflow, error,
                                "Clusters in which only one gene shifted (p > %g), and pairs with "
                                "unlike missing values, were removed, leaving %s.",
                                bias->max_shift_p,
                                kc_wording_count(workflow->network.info->edges, "edge").text);
}

static kc_status print_tests(const kc_cond_outcome *outcome, FILE *stream, kc_error *error)
{
    kc_status status = KC_OK;
    kc_bytes names = {0};
    fputs("test\tfeature\tlabel\tsignificant_edges\tuntested_edges\n", stream);
    for (int32_t t = 0; t < outcome->catalogue.count; t++) {
        const kc_test *test = &outcome->catalogue.tests[t];
        const char *cells[] = {test->name, test->feature, test->label ? test->label : ""};
        names.length = 0;
        for (size_t i = 0; i < KC_COUNT_OF(cells); i++) {
            KC_TRY(kc_escape_append(&names, cells[i], KC_ESCAPE_TSV, true, error));
            KC_TRY(kc_bytes_append(&names, "\t", 1, error));
        }
        fprintf(stream, "%.*s%" PRId64 "\t%" PRId64 "\n", (int)names.length,
                (const char *)names.data, outcome->counts[t].significant,
                outcome->counts[t].untested);
    }
cleanup:
    kc_bytes_free(&names);
    return status;
}

static kc_status run_tests(kc_workflow *workflow, const char *network, json_t *facts,
                           kc_error *error)
{
    kc_status status;
    kc_output table = {0};
    kc_cond_outcome outcome = {0};
    KC_TRY(kc_workflow_open_output(workflow, "conditions.tsv", &table, error));
    KC_TRY(kc_cond_test(&workflow->network, network, &workflow->features, &outcome, error));
    KC_TRY(print_tests(&outcome, table.stream, error));
    KC_TRY(kc_output_commit(&table, error));
    KC_TRY(kc_workflow_set_fact(facts, "significant", json_integer(outcome.significant), error));
    KC_TRY(kc_workflow_set_fact(facts, "tests", json_array(), error));
    for (int32_t t = 0; t < outcome.catalogue.count; t++)
        KC_TRY(kc_workflow_append(json_object_get(facts, "tests"),
                                  json_pack("[II]", (json_int_t)outcome.counts[t].significant,
                                            (json_int_t)outcome.counts[t].untested),
                                  error));
    kc_log_info("cond-test: %s edges have q <= %g in any of %s",
                kc_units_count(outcome.significant).text, KC_COND_TEST_LEVEL,
                kc_wording_count(outcome.catalogue.count, "test").text);
cleanup:
    kc_output_discard(&table);
    kc_cond_outcome_free(&outcome);
    return status;
}

kc_status kc_workflow_test_conditions(kc_workflow *workflow, kc_error *error)
{
    if (workflow->features.count == 0)
        return KC_OK;
    char *options = kc_features_describe(&workflow->features, error);
    if (!options)
        return KC_FAILED;
    kc_workflow_step step = {
        "cond-test",
        options,
        "Tests of conditions, which drop none",
        {{"conditions.tsv", "each test, with its number of significant edges"}},
        run_tests};
    kc_status status = kc_workflow_do(workflow, &step, error);
    free(options);
    KC_CHECK(status);
    return kc_workflow_describe(
        workflow, error,
        "Each edge was tested against %s: a number by a test of whether the correlation changes "
        "with it%s. In some test, %s had q \u2264 %g.",
        kc_wording_count(workflow->features.count, "sample annotation").text,
        kc_network_has_mixtures(workflow->network.info)
            ? ", and a label by an exact test of its enrichment in the edge's cluster"
            : "; without clusters, no label could be enriched",
        kc_wording_count(kc_workflow_count(workflow, "cond-test", "significant"), "edge").text,
        KC_COND_TEST_LEVEL);
}
