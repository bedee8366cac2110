/* kincc similarity: from a matrix to a network, or to one part of it. */
#include "workflow/steps/similarity_options.h"

#include "core/wording.h"
#include "engine/similarity.h"

enum { LEAST_MINSAMP = 4 };

static kc_status check(kc_step_call *call, kc_error *error)
{
    kc_workflow *workflow = call->workflow;
    kc_params *params = &((kc_similarity_settings *)call->settings)->task.params;
    const kc_matrix *matrix = &workflow->dataset.matrix;
    bool is_chosen = !params->minsamp;
    if (workflow->is_alone)
        return KC_OK;
    if (is_chosen)
        params->minsamp =
            KC_MIN(KC_USUAL_MINSAMP, KC_MAX(2 * matrix->samples.count / 3, LEAST_MINSAMP));
    kc_status status =
        kc_params_check_shape(params, matrix->genes.count, matrix->samples.count, error);
    if (status != KC_OK)
        kc_error_prefix(error, "%s", workflow->settings->input);
    KC_CHECK(status);
    if (is_chosen && params->minsamp < KC_USUAL_MINSAMP)
        KC_CHECK(
            kc_workflow_explain(workflow, error,
                                "With only %d samples, an edge needs %d of them and not the usual "
                                "%d (--minsamp). So few give little power.",
                                matrix->samples.count, params->minsamp, KC_USUAL_MINSAMP));
    KC_CHECK(kc_params_check(params, error));
    kc_params_normalise(params);
    workflow->params = *params;
    workflow->selection = ((kc_similarity_settings *)call->settings)->task.selection;
    return KC_OK;
}

static kc_status run(kc_step_call *call, kc_error *error)
{
    const kc_similarity_settings *settings = call->settings;
    const kc_workflow *workflow = call->workflow;
    kc_similarity similarity = {
        settings->task,           workflow->settings->input,
        workflow->settings->read, workflow->is_dry_run && !workflow->trial_of_pairs,
        settings->json,           &workflow->later};
    if (workflow->is_alone)
        similarity.later = NULL;
    similarity.task.matrix = workflow->is_alone ? NULL : &workflow->dataset.matrix;
    similarity.task.output = call->network;
    return kc_similarity_run(workflow->engine, &similarity, error);
}

static kc_status describe(kc_step_call *call, kc_error *error)
{
    kc_workflow *workflow = call->workflow;
    const kc_params *params = &workflow->params;
    const kc_matrix *matrix = &workflow->dataset.matrix;
    char bound[48] = "";
    KC_CHECK(kc_workflow_describe(workflow, error, "All %s of %s were compared over %s.",
                                  kc_wording_count(kc_pair_count(matrix->genes.count), "pair").text,
                                  kc_wording_count(matrix->genes.count, "gene").text,
                                  kc_wording_count(matrix->samples.count, "sample").text));
    if (isfinite(params->minexpr))
        KC_CHECK(kc_workflow_describe(workflow, error, "Only values from %g up were used.",
                                      params->minexpr));
    KC_CHECK(workflow->selection.top_k
                 ? kc_workflow_name_stage(workflow, error, "Each gene's %d nearest, by score",
                                          workflow->selection.top_k)
                 : kc_workflow_name_stage(workflow, error, "Correlation: |r| \u2265 %g",
                                          params->mincorr));
    KC_CHECK(kc_similarity_describe_selection(workflow, error));
    if (params->mincorr > 0)
        snprintf(bound, sizeof bound, " and |r| of %g or more", params->mincorr);
    return kc_workflow_describe(
        workflow, error,
        "%s r was taken over the samples that both genes have%s. With at least %d samples%s, there "
        "were %s.",
        kc_wording_method(params), params->preout ? ", without outliers by Tukey's fences" : "",
        params->minsamp, bound,
        kc_wording_count(workflow->network.info->edges, "candidate edge").text);
}

const kc_step kc_similarity_step = {
    .name = "similarity",
    .summary = "score every gene pair of a matrix, and write the network",
    .synopsis = "--input MATRIX --output NET.h5 [OPTIONS]",
    .description =
        "Correlates every pair of genes, whole or in each of its clusters of samples, and stores "
        "the edges whose |r| lies within the bounds. Alone it uses the whole machine; under mpirun "
        "the ranks share the work. The file is the same either way, byte for byte.\n"
        "If a run is stopped or killed, the same command resumes it. Devices and times go into "
        "NET.h5.run.json.",
    .traits = KC_READS_MATRIX | KC_SCORES_PAIRS | KC_WRITES_NETWORK | KC_STARTS_FROM_MATRIX,
    .groups = kc_similarity_groups,
    .settings_size = sizeof(kc_similarity_settings),
    .settle = kc_similarity_settle,
    .check = check,
    .run = run,
    .describe = describe,
};
