/* In kincc network: the edges of clusters of samples, which join those of whole pairs. */
#include "workflow/steps/mixtures.h"

#include "analysis/edge_pass/join.h"
#include "analysis/prepare/ties.h"
#include "analysis/threshold/fdr.h"
#include "core/wording.h"
#include "engine/similarity.h"

#include <unistd.h>

#define MOST_TIED 0.05

const char *const kc_clustering_names[] = {"none", "gmm", "auto", NULL};

#define PARAM(field) .offset = offsetof(kc_params, field)

/* clang-format off */
static const kc_option options[] = {
    {.name = "clusmethod", .kind = KC_OPTION_CHOICE, PARAM(clusmethod),
     .choices = kc_clustering_names, .initial = "auto",
     .help = "gmm adds the edges of clusters of samples; auto adds those that are tied to a "
             "condition, where the samples allow it"},
    {.name = "gmm-model", .kind = KC_OPTION_CHOICE, PARAM(gmm_model),
     .choices = kc_gmm_model_names, .initial = "split", .help = "kinc reproduces KINC's clusters"},
    {.name = "gmm-search", .kind = KC_OPTION_CHOICE, PARAM(gmm_search),
     .choices = kc_gmm_search_names, .initial = "quick",
     .help = "quick tries no more clusters once the criterion has clearly turned"},
    {.name = "maxclus", .kind = KC_OPTION_INT, PARAM(maxclus), .placeholder = "K", .min = 1,
     .max = KC_MAX_CLUSTERS, .initial = "5", .help = "most clusters to try"},
    {0},
};
/* clang-format on */

/* The second is in no command. It gives the other fields their defaults, and puts them in the key.
 */
static const kc_option_group groups[] = {
    {"Edges in clusters of samples", options, .use = KC_ONLY_IN_NETWORK},
    {NULL, kc_params_options, .use = KC_ONLY_ALONE},
    {0},
};

static bool has_two_large_labels(const kc_features *features, int32_t least)
{
    for (const kc_feature *feature = features->items; feature < features->items + features->count;
         feature++) {
        int32_t large = 0;
        for (int32_t label = 0; label < feature->labels.count; label++) {
            int32_t size = 0;
            for (int32_t s = 0; s < features->samples; s++)
                size += feature->codes[s] == label;
            large += size >= least;
        }
        if (large >= 2)
            return true;
    }
    return false;
}

static kc_status decide(kc_workflow *workflow, kc_params *params, kc_error *error)
{
    double tied = 0;
    params->clusmethod = KC_CLUSTER_NONE;
    if (workflow->features.count == 0)
        return KC_OK;
    if (kc_annotations_mark_cells(&workflow->dataset.annotations, workflow->features.samples))
        return kc_workflow_explain(workflow, error,
                                   "Pairs are not split into clusters, as those would form around "
                                   "the small counts of cells (--clusmethod).");
    if (!has_two_large_labels(&workflow->features, params->minsamp))
        return kc_workflow_explain(workflow, error,
                                   "Pairs are not split into clusters, as no annotation has two "
                                   "labels of %d samples each (--clusmethod, --minsamp).",
                                   params->minsamp);
    KC_CHECK(kc_ties_measure(&tied, &workflow->dataset.matrix, params, error));
    if (tied > MOST_TIED)
        return kc_workflow_explain(
            workflow, error,
            "Pairs are not split into clusters, as %.0f%% of the values are tied, like zeros, and "
            "clusters would form around those (--clusmethod).",
            100 * tied);
    params->clusmethod = KC_CLUSTER_GMM;
    return kc_workflow_explain(
        workflow, error,
        "The samples have labels, so each pair is also split into clusters, to add the edges that "
        "hold in some conditions only. --clusmethod none is much faster.");
}

static kc_status check(kc_step_call *call, kc_error *error)
{
    kc_workflow *workflow = call->workflow;
    kc_params *params = call->settings;
    const kc_params *whole = &workflow->params;
    const kc_network_info *given = workflow->network.info;
    params->corrmethod = whole->corrmethod;
    params->minsamp = whole->minsamp;
    params->minexpr = whole->minexpr;
    params->maxexpr = whole->maxexpr;
    params->maxcorr = whole->maxcorr;
    if (params->gmm_model == KC_MODEL_KINC && !kc_options_given(workflow->arguments, "gmm-search"))
        params->gmm_search =
            KC_SEARCH_ALL; /* each K has its own start, so one says little of the next */
    if (kc_options_given(workflow->arguments, "preout"))
        params->preout = whole->preout;
    if (kc_options_given(workflow->arguments, "mincorr"))
        params->mincorr = whole->mincorr;
    if (given && (kc_network_has_mixtures(given) || given->origin == KC_ORIGIN_IMPORTED ||
                  params->mincorr > params->maxcorr)) {
        KC_CHECK(kc_options_refuse_unless(
            false, options, "a matrix, or a network of whole pairs by kincc, as --input",
            workflow->arguments, error));
        params->clusmethod = KC_CLUSTER_NONE;
    }
    if (params->clusmethod == KC_CLUSTER_AUTO)
        KC_CHECK(decide(workflow, params, error));
    call->is_left_out = params->clusmethod == KC_CLUSTER_NONE;
    return KC_OK;
}

static kc_status choose(kc_step_call *call, kc_error *error)
{
    kc_params *params = call->settings;
    params->mincorr = fmax(params->mincorr, call->workflow->network.info->params.mincorr);
    return kc_workflow_set_aside(call->workflow, error);
}

static kc_status run(kc_step_call *call, kc_error *error)
{
    const kc_workflow *workflow = call->workflow;
    kc_similarity similarity = {
        {&workflow->dataset.matrix, *(const kc_params *)call->settings, .output = call->network},
        .input = workflow->settings->input};
    return kc_similarity_run(workflow->engine, &similarity, error);
}

static kc_status describe(kc_step_call *call, kc_error *error)
{
    const kc_params *params = call->settings;
    return kc_workflow_describe(
        call->workflow, error,
        "Each pair's samples%s were also split into up to %d clusters by a Gaussian mixture (model "
        "\"%s\", "
        "chosen by %s%s), and outliers were removed within each. A cluster of at least %d samples "
        "with |r| of %g or more was a further candidate.",
        params->preout ? ", without outliers by Tukey's fences," : "", params->maxclus,
        kc_gmm_model_names[params->gmm_model], kc_wording_criterion(params),
        params->gmm_search == KC_SEARCH_QUICK ? " with the quick search" : "", params->minsamp,
        params->mincorr);
}

const kc_step kc_mixtures_step = {
    .name = "mixtures",
    .traits = KC_READS_MATRIX | KC_SCORES_PAIRS | KC_WRITES_NETWORK | KC_GROWS_WITH_PAIRS,
    .groups = groups,
    .settings_size = sizeof(kc_params),
    .check = check,
    .choose = choose,
    .run = run,
    .describe = describe,
};

static kc_status choose_join(kc_step_call *call, kc_error *error)
{
    (void)error;
    call->is_left_out = !call->workflow->whole.reader;
    return KC_OK;
}

static kc_status run_join(kc_step_call *call, kc_error *error)
{
    kc_status status;
    kc_workflow *workflow = call->workflow;
    kc_workflow_path path = kc_workflow_path_of(workflow, "steps/clusters.h5");
    kc_fdr_options fdr = *(const kc_fdr_options *)call->settings;
    kc_fdr_outcome outcome = {0};
    kc_pass_input clusters = {0};
    kc_network_summary joined;
    fdr.only_clusters = true;
    if (workflow->trial_of_pairs > 0) {
        int64_t pairs = workflow->trial_of_pairs;
        double wanted = fdr.shuffled_pairs ? (double)fdr.shuffled_pairs
                                           : kc_fdr_likely_shuffles(pairs, fdr.max_q);
        fdr.shuffled_pairs = (int64_t)ceil(
            wanted / (double)pairs * (double)kc_pair_count(workflow->dataset.matrix.genes.count));
    }
    KC_TRY(kc_fdr(&workflow->network, path.text, &fdr, workflow->engine, &outcome, error));
    KC_TRY(kc_pass_open(&clusters, path.text, workflow->network.threads, error));
    KC_TRY(kc_pass_join(&workflow->whole, &clusters, call->network, &joined, error));
    KC_TRY(kc_workflow_set_fact(call->facts, "clusters", json_integer(outcome.file.edges), error));
    KC_TRY(kc_workflow_set_fact(call->facts, "shuffled_pairs",
                                json_integer(outcome.shuffled->pairs), error));
cleanup:
    kc_pass_close(&clusters);
    kc_fdr_outcome_free(&outcome);
    unlink(path.text);
    return status;
}

static kc_status describe_join(kc_step_call *call, kc_error *error)
{
    kc_workflow *workflow = call->workflow;
    double max_q = ((const kc_fdr_options *)call->settings)->max_q;
    kc_pass_close(&workflow->whole);
    KC_CHECK(kc_workflow_name_stage(workflow, error, "With the clusters at q \u2264 %g", max_q));
    return kc_workflow_describe(
        workflow, error,
        "Against clusters of like size in %s of shuffled genes, %s passed at q \u2264 %g.",
        kc_wording_count(kc_workflow_count(workflow, "join", "shuffled_pairs"), "pair").text,
        kc_wording_count(kc_workflow_count(workflow, "join", "clusters"), "cluster").text, max_q);
}

const kc_step kc_join_step = {
    .name = "join",
    .traits = KC_READS_NETWORK | KC_READS_WHOLE | KC_SCORES_PAIRS | KC_WRITES_NETWORK |
              KC_GROWS_WITH_PAIRS,
    .groups =
        (const kc_option_group[]){{NULL, kc_fdr_option_table, .use = KC_ONLY_IN_NETWORK}, {0}},
    .settings_size = sizeof(kc_fdr_options),
    .choose = choose_join,
    .run = run_join,
    .describe = describe_join,
};
