/* From the user's files to a matrix that is ready to score, and the options to score it with. */
#include "workflow/parts.h"

#include "analysis/prepare/diagnosis.h"
#include "analysis/threshold/t_test_validity.h"
#include "core/json.h"
#include "core/machine.h"
#include "core/units.h"
#include "core/wording.h"

enum { USUAL_MINSAMP = 25, LEAST_MINSAMP = 4 };
#define MOST_ZEROS 0.05

static int32_t minsamp_for(const kc_workflow *workflow)
{
    int32_t most = KC_MAX(2 * workflow->dataset.matrix.samples.count / 3, LEAST_MINSAMP);
    return workflow->settings.params.minsamp ? workflow->settings.params.minsamp
                                             : KC_MIN(USUAL_MINSAMP, most);
}

static kc_status record_input(kc_workflow *workflow, const kc_matrix_summary *summary,
                              kc_error *error)
{
    const kc_dataset *dataset = &workflow->dataset;
    /* clang-format off */
    return kc_workflow_set_fact(workflow->facts, "input", json_pack("{si si sI sI si si si so so}",
        "genes", dataset->matrix.genes.count, "samples", dataset->matrix.samples.count,
        "missing", (json_int_t)summary->missing, "zeros", (json_int_t)summary->zeros,
        "constant", summary->constant_genes, "empty", summary->empty_genes,
        "repeated", dataset->repeated_genes + dataset->repeated_samples,
        "least", kc_json_real(summary->least), "most", kc_json_real(summary->most)), error);
    /* clang-format on */
}

static kc_status merge_samples(kc_workflow *workflow, kc_error *error)
{
    const char *by = workflow->settings.prepare.merge_by;
    int32_t before = workflow->dataset.matrix.samples.count;
    KC_CHECK(kc_prepare(&workflow->dataset, &(kc_prepare_params){.merge_by = by},
                        workflow->settings.resources.threads, error));
    workflow->settings.prepare.merge_by = NULL;
    int32_t after = workflow->dataset.matrix.samples.count;
    if (by && strcmp(by, "auto") != 0)
        return kc_workflow_describe(workflow, error, "Samples were merged by %s, into %d.", by,
                                    after);
    if (after == before)
        return KC_OK;
    KC_CHECK(kc_workflow_describe(
        workflow, error, "Near copies of a sample were merged, which left %d samples.", after));
    return kc_workflow_explain(
        workflow, error,
        "Some samples are near copies of others, as lanes and reruns are, so "
        "they count once: %d remain of %d. --merge-by none keeps them.",
        after, before);
}

static kc_status choose_scale(kc_workflow *workflow, const kc_matrix_summary *summary,
                              kc_error *error)
{
    kc_prepare_params *steps = &workflow->settings.prepare;
    const kc_matrix *matrix = &workflow->dataset.matrix;
    kc_diagnosis diagnosis;
    char flags[256];
    if (steps->cpm || steps->log2)
        return KC_OK;
    KC_CHECK(kc_diagnose(&diagnosis, matrix, kc_values_kind_of(matrix, summary),
                         workflow->settings.resources.threads, error));
    kc_diagnosis_flags(&diagnosis, flags, sizeof flags);
    if (diagnosis.depth == KC_DEPTH_IN_DOUBT && !steps->remove_depth && !steps->quantile &&
        !steps->size_factors)
        return kc_fail(
            error,
            "%s: %.0f%% of the genes rise and fall together, and among so few that has two "
            "readings. If the samples were never scaled for depth, add --remove-depth; if "
            "the genes were chosen as one pathway or response, add --prepare none%s",
            workflow->settings.input, 100 * diagnosis.following, flags);
    kc_diagnosis_apply(&diagnosis, steps);
    return kc_workflow_explain(workflow, error, "The values %s, so they %s%s%s.",
                               kc_diagnosis_describe(&diagnosis),
                               *flags ? "are prepared as by" : "are used as they are", flags,
                               *flags ? ". --prepare none leaves them as they are" : "");
}

static kc_status choose_preparation(kc_workflow *workflow, const kc_matrix_summary *summary,
                                    kc_error *error)
{
    kc_prepare_params *steps = &workflow->settings.prepare;
    int32_t flat = summary->constant_genes + summary->empty_genes;
    if (workflow->settings.preparation == KC_WORKFLOW_PREPARE_NONE)
        return KC_OK;
    KC_CHECK(choose_scale(workflow, summary, error));
    if (flat == 0 || steps->filter_variance || flat > workflow->dataset.matrix.genes.count - 2)
        return KC_OK;
    steps->filter_variance = true;
    return kc_workflow_explain(workflow, error,
                               "Genes that do not vary can have no edge, and are left out.");
}

static kc_status describe_preparation(kc_workflow *workflow, kc_error *error)
{
    const kc_prepare_params *steps = &workflow->settings.prepare;
    if (steps->cpm)
        KC_CHECK(
            kc_workflow_describe(workflow, error, "Samples were scaled to counts per million."));
    if (steps->filter_expression)
        KC_CHECK(kc_workflow_describe(workflow, error, "Genes had to reach %g in %s.",
                                      steps->min_expression,
                                      kc_wording_count(steps->min_samples, "sample").text));
    if (steps->size_factors)
        KC_CHECK(kc_workflow_describe(workflow, error,
                                      "Counts were divided by each sample's size factor (the "
                                      "median of ratios or, for sparse counts, the total)."));
    if (steps->log2)
        KC_CHECK(kc_workflow_describe(workflow, error, "Values were transformed as log2(x + %g).",
                                      steps->log2_alpha));
    if (steps->kstest)
        KC_CHECK(kc_workflow_describe(workflow, error,
                                      "Samples at a Kolmogorov-Smirnov distance of %g or more from "
                                      "the pool were removed.",
                                      steps->ks_threshold));
    if (steps->filter_missing)
        KC_CHECK(kc_workflow_describe(workflow, error,
                                      "Genes missing in over %g%% of samples were removed.",
                                      100 * steps->max_missing));
    if (steps->quantile)
        KC_CHECK(kc_workflow_describe(workflow, error, "Samples were quantile-normalised."));
    if (steps->remove_depth)
        KC_CHECK(kc_workflow_describe(workflow, error, "Each sample's median offset was removed."));
    if (steps->batch)
        KC_CHECK(kc_workflow_describe(
            workflow, error, "The effect of %s was removed with a linear model%s%s.", steps->batch,
            steps->protect ? " that kept those of " : "", steps->protect ? steps->protect : ""));
    if (steps->filter_variance)
        KC_CHECK(kc_workflow_describe(workflow, error,
                                      "Genes with a variance of %g or less were removed.",
                                      steps->min_variance));
    if (steps->top_variance)
        KC_CHECK(kc_workflow_describe(workflow, error, "The %s most variable genes were kept.",
                                      kc_units_count(steps->top_variance).text));
    return KC_OK;
}

/* NULL if nothing speaks against them. */
static const char *objection_to_mixtures(const kc_workflow *workflow)
{
    const kc_params *params = &workflow->settings.params;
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

static kc_status choose_mixtures(kc_workflow *workflow, kc_error *error)
{
    const char *objection = objection_to_mixtures(workflow);
    workflow->settings.params.clusmethod = objection ? KC_CLUSTER_NONE : KC_CLUSTER_GMM;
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

static kc_status choose_q_values(kc_workflow *workflow, kc_error *error)
{
    const kc_params *params = &workflow->settings.params;
    const char *objection = kc_t_test_objection(params);
    if (workflow->settings.fdr.method == KC_FDR_BH && objection)
        return kc_fail_usage(
            error, "--fdr-method bh would state false q-values, as %s; leave it out", objection);
    if (workflow->settings.fdr.method != KC_FDR_AUTO || objection)
        return KC_OK;
    const char *doubt = params->minsamp < USUAL_MINSAMP
                            ? "an edge may have so few samples"
                            : kc_t_test_doubt(params, &workflow->dataset.matrix);
    if (!doubt)
        return KC_OK;
    workflow->settings.fdr.method = KC_FDR_SHUFFLE;
    return kc_workflow_explain(
        workflow, error,
        "The t test is unreliable, as %s, so q-values come from shuffled genes "
        "(--fdr-method).",
        doubt);
}

static kc_status choose_scoring(kc_workflow *workflow, kc_error *error)
{
    kc_params *params = &workflow->settings.params;
    const kc_matrix *matrix = &workflow->dataset.matrix;
    bool is_chosen = !params->minsamp;
    params->minsamp = minsamp_for(workflow);
    kc_status status =
        kc_params_check_shape(params, matrix->genes.count, matrix->samples.count, error);
    if (status != KC_OK)
        kc_error_prefix(error, "%s", workflow->settings.input);
    KC_CHECK(status);
    if (is_chosen && params->minsamp < USUAL_MINSAMP)
        KC_CHECK(
            kc_workflow_explain(workflow, error,
                                "With only %d samples, an edge needs %d of them and not the usual "
                                "%d (--minsamp). So few give little power.",
                                matrix->samples.count, params->minsamp, USUAL_MINSAMP));
    if (params->clusmethod == KC_WORKFLOW_CLUSTER_AUTO)
        KC_CHECK(choose_mixtures(workflow, error));
    KC_CHECK(choose_q_values(workflow, error));
    KC_CHECK(kc_params_check(params, error));
    kc_params_normalise(params);
    return kc_workflow_explain(
        workflow, error,
        "An edge needs %s |r| of %g or more over at least %d samples, and a "
        "q-value of %g or less (--corrmethod, --mincorr, --minsamp, --max-q).",
        kc_wording_method(params), params->mincorr, params->minsamp, workflow->settings.fdr.max_q);
}

kc_status kc_workflow_prepare(kc_workflow *workflow, kc_error *error)
{
    kc_workflow_settings *settings = &workflow->settings;
    kc_dataset *dataset = &workflow->dataset;
    settings->read.threads = settings->resources.threads;
    settings->read.max_memory = kc_machine_memory_limit(settings->resources.max_memory).bytes;
    KC_CHECK(kc_dataset_read(dataset, settings->input, &settings->read, &settings->join, error));
    kc_matrix_summary summary = kc_matrix_summarise(&dataset->matrix);
    KC_CHECK(record_input(workflow, &summary, error));
    KC_CHECK(kc_workflow_describe(workflow, error, "The expression matrix had %s and %s.",
                                  kc_wording_count(dataset->matrix.genes.count, "gene").text,
                                  kc_wording_count(dataset->matrix.samples.count, "sample").text));
    int32_t samples = dataset->matrix.samples.count;
    KC_CHECK(merge_samples(workflow, error));
    if (dataset->matrix.samples.count < samples)
        summary = kc_matrix_summarise(&dataset->matrix);
    KC_CHECK(choose_preparation(workflow, &summary, error));
    KC_CHECK(kc_prepare(dataset, &settings->prepare, settings->resources.threads, error));
    KC_CHECK(describe_preparation(workflow, error));
    KC_CHECK(kc_features_choose(&workflow->features, &dataset->annotations,
                                &dataset->matrix.samples, &settings->features, error));
    if (settings->join.path && workflow->features.count == 0)
        KC_CHECK(
            kc_workflow_explain(workflow, error,
                                "No annotation can be tested: one needs numbers that differ, or "
                                "labels that samples share."));
    return choose_scoring(workflow, error);
}
