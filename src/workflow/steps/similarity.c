/* kincc similarity: from a matrix to a network, or to one part of it. */
#include "workflow/steps/similarity_options.h"

#include "analysis/prepare/summary.h"
#include "core/wording.h"
#include "engine/similarity.h"

enum { LEAST_MINSAMP = 4 };
#define MOST_ZEROS 0.05

/* NULL if nothing speaks against them. */
static const char *objection_to_mixtures(const kc_workflow *workflow, const kc_params *params)
{
    const kc_matrix *matrix = &workflow->dataset.matrix;
    double cells = (double)matrix->genes.count * matrix->samples.count;
    bool has_labels = false;
    for (int32_t i = 0; i < workflow->features.count; i++)
        has_labels |= workflow->features.items[i].type == KC_FEATURE_CATEGORICAL;
    if (!has_labels)
        return "there are no labels to relate clusters to (--amx)";
    if (matrix->samples.count / 2 < params->minsamp)
        return "they are too few for two clusters";
    if (params->minexpr <= 0 && (double)kc_matrix_summarise(matrix).zeros > MOST_ZEROS * cells)
        return "over 5% of the values are zero, and clusters then form around the zeros, which "
               "hides real edges among false ones";
    return NULL;
}

static kc_status choose_mixtures(kc_workflow *workflow, kc_params *params, kc_error *error)
{
    const char *objection = objection_to_mixtures(workflow, params);
    params->clusmethod = objection ? KC_CLUSTER_NONE : KC_CLUSTER_GMM;
    if (objection)
        return kc_workflow_explain(
            workflow, error,
            "Each pair is correlated over all its samples, since %s. --clusmethod "
            "gmm splits them into clusters.",
            objection);
    return kc_workflow_explain(workflow, error,
                               "The samples have labels, so each pair is split into clusters, to "
                               "find edges that hold in some conditions only. --clusmethod none is "
                               "much faster.");
}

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
    if (params->clusmethod == KC_CLUSTER_AUTO)
        KC_CHECK(choose_mixtures(workflow, params, error));
    KC_CHECK(kc_params_check(params, error));
    kc_params_normalise(params);
    workflow->params = *params;
    return KC_OK;
}

static kc_status run(kc_step_call *call, kc_error *error)
{
    const kc_similarity_settings *settings = call->settings;
    const kc_workflow *workflow = call->workflow;
    kc_similarity similarity = {settings->task, workflow->settings->input, workflow->settings->read,
                                settings->dry_run, settings->json};
    similarity.task.matrix = workflow->is_alone ? NULL : &workflow->dataset.matrix;
    similarity.task.output = call->network;
    return kc_similarity_run(workflow->engine, &similarity, error);
}

static kc_status describe(kc_step_call *call, kc_error *error)
{
    kc_workflow *workflow = call->workflow;
    const kc_params *params = &workflow->params;
    const kc_matrix *matrix = &workflow->dataset.matrix;
    bool is_split = params->clusmethod == KC_CLUSTER_GMM;
    KC_CHECK(
        kc_workflow_name_stage(workflow, error, "Correlation: |r| \u2265 %g", params->mincorr));
    KC_CHECK(kc_workflow_describe(
        workflow, error, "All %s of %s were scored over %s%s.",
        kc_wording_count(kc_pair_count(matrix->genes.count), "pair").text,
        kc_wording_count(matrix->genes.count, "gene").text,
        kc_wording_count(matrix->samples.count, "sample").text,
        params->preout ? ", without each pair's outliers by Tukey's fences" : ""));
    if (isfinite(params->minexpr) || isfinite(params->maxexpr))
        KC_CHECK(kc_workflow_describe(workflow, error, "Only values from %g to %g were used.",
                                      params->minexpr, params->maxexpr));
    if (is_split)
        KC_CHECK(kc_workflow_describe(
            workflow, error,
            "Each pair's samples were split into %d to %d clusters by a Gaussian "
            "mixture (model \"%s\", chosen by %s)%s.",
            params->minclus, params->maxclus, kc_gmm_model_names[params->gmm_model],
            kc_wording_criterion(params),
            params->postout ? ", and outliers were removed within each" : ""));
    return kc_workflow_describe(
        workflow, error, "%s of at least %d samples with %s |r| from %g to %g gave %s.",
        is_split ? "Clusters" : "Pairs", params->minsamp, kc_wording_method(params),
        params->mincorr, params->maxcorr,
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
    .traits = KC_READS_MATRIX | KC_SCORES_PAIRS | KC_WRITES_NETWORK,
    .groups = kc_similarity_groups,
    .settings_size = sizeof(kc_similarity_settings),
    .settle = kc_similarity_settle,
    .check = check,
    .run = run,
    .describe = describe,
};
