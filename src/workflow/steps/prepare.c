/* kincc prepare, and in kincc network the way from the user's files to a matrix to score. */
#include "workflow/steps/matrix_output.h"

#include "analysis/prepare/diagnosis.h"
#include "core/json.h"
#include "core/units.h"
#include "core/wording.h"
#include "workflow/steps/prepare_options.h"

#include <string.h>

typedef struct {
    kc_matrix_output output;
    kc_prepare_params params;
    int32_t preparation;
} prepare_settings;

enum { PREPARE_AUTO, PREPARE_NONE };
static const char *const preparations[] = {"auto", "none", NULL};

#define FIELD(field) .offset = offsetof(prepare_settings, field)

/* clang-format off */
static const kc_option network_options[] = {
    {.name = "prepare", .kind = KC_OPTION_CHOICE, FIELD(preparation), .choices = preparations,
     .initial = "auto", .help = "auto merges near copies, filters genes, and scales and logs "
                                "values that need it; none does only the steps that are named"},
    {0},
};
/* clang-format on */

static const kc_option_group groups[] = {
    {"Options", kc_matrix_output_table, .use = KC_ONLY_ALONE},
    {"Options", network_options, .use = KC_ONLY_IN_NETWORK},
    {"Preparation, in the order in which it is done", kc_prepare_option_table, FIELD(params)},
    {0},
};

static kc_status settle(kc_step_call *call, kc_error *error)
{
    prepare_settings *settings = call->settings;
    const kc_arguments *arguments = call->workflow->arguments;
    KC_CHECK(kc_prepare_options_settle(&settings->params, arguments, error));
    if (!call->workflow->is_alone) {
        if (settings->preparation == PREPARE_AUTO && !kc_options_given(arguments, "merge-by"))
            settings->params.merge_by = "auto";
        return KC_OK;
    }
    for (const kc_option *step = kc_prepare_option_table; step->name; step++)
        if (kc_options_given(arguments, step->name))
            return kc_matrix_output_settle(call, error);
    return kc_fail_usage(error, "name at least one step, such as --log2 --kstest --quantile; "
                                "kincc convert copies a matrix as it is");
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

static kc_status merge_samples(kc_workflow *workflow, prepare_settings *settings, kc_error *error)
{
    const char *by = settings->params.merge_by;
    int32_t before = workflow->dataset.matrix.samples.count;
    KC_CHECK(kc_prepare(&workflow->dataset, &(kc_prepare_params){.merge_by = by},
                        workflow->settings->resources.threads, error));
    settings->params.merge_by = NULL;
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

static kc_status choose_scale(kc_workflow *workflow, prepare_settings *settings,
                              const kc_matrix_summary *summary, kc_error *error)
{
    kc_prepare_params *steps = &settings->params;
    const kc_matrix *matrix = &workflow->dataset.matrix;
    kc_diagnosis diagnosis;
    char flags[256];
    if (steps->cpm || steps->log2)
        return KC_OK;
    KC_CHECK(kc_diagnose(&diagnosis, matrix, kc_values_kind_of(matrix, summary),
                         workflow->settings->resources.threads, error));
    kc_diagnosis_flags(&diagnosis, flags, sizeof flags);
    if (diagnosis.kind == KC_VALUES_STRAY_NEGATIVE)
        return kc_fail(error,
                       "%s: the values are not logged, yet some are negative, down to %g. If those "
                       "stand for missing values, add --missing-value %g; if they are noise around "
                       "0, add%s; --prepare none leaves all as they are",
                       workflow->settings->input, summary->least, summary->least, flags);
    if (diagnosis.depth == KC_DEPTH_IN_DOUBT && !steps->remove_depth && !steps->quantile &&
        !steps->size_factors)
        return kc_fail(
            error,
            "%s: %.0f%% of the genes rise and fall together, and among so few that has two "
            "readings. If the samples were never scaled for depth, add --remove-depth; if "
            "the genes were chosen as one pathway or response, add --prepare none%s",
            workflow->settings->input, 100 * diagnosis.following, flags);
    kc_diagnosis_apply(&diagnosis, steps);
    return kc_workflow_explain(workflow, error, "The values %s, so they %s%s%s.",
                               kc_diagnosis_describe(&diagnosis),
                               *flags ? "are prepared as by" : "are used as they are", flags,
                               *flags ? ". --prepare none leaves them as they are" : "");
}

static kc_status choose_preparation(kc_workflow *workflow, prepare_settings *settings,
                                    const kc_matrix_summary *summary, kc_error *error)
{
    kc_prepare_params *steps = &settings->params;
    int32_t flat = summary->constant_genes + summary->empty_genes;
    if (settings->preparation == PREPARE_NONE)
        return KC_OK;
    KC_CHECK(choose_scale(workflow, settings, summary, error));
    if (flat == 0 || steps->filter_variance || flat > workflow->dataset.matrix.genes.count - 2)
        return KC_OK;
    steps->filter_variance = true;
    return kc_workflow_explain(workflow, error,
                               "Genes that do not vary can have no edge, and are left out.");
}

static kc_status describe_preparation(kc_workflow *workflow, prepare_settings *settings,
                                      kc_error *error)
{
    const kc_prepare_params *steps = &settings->params;
    if (steps->cpm)
        KC_CHECK(
            kc_workflow_describe(workflow, error, "Samples were scaled to counts per million."));
    if (steps->filter_expression)
        KC_CHECK(kc_workflow_describe(workflow, error, "Genes had to reach %g in %s.",
                                      steps->min_expression,
                                      kc_wording_count(steps->min_samples, "sample").text));
    if (steps->min_peak > 0)
        KC_CHECK(kc_workflow_describe(workflow, error, "Those that reach %g in two were kept too.",
                                      steps->min_peak));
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

/* In kincc network all its work is done here, as the other steps' checks need the matrix. */
static kc_status check(kc_step_call *call, kc_error *error)
{
    prepare_settings *settings = call->settings;
    kc_workflow *workflow = call->workflow;
    kc_dataset *dataset = &workflow->dataset;
    if (workflow->is_alone)
        return kc_prepare(dataset, &settings->params, workflow->settings->resources.threads, error);
    call->is_left_out = true;
    KC_CHECK(kc_workflow_read(workflow, error));
    kc_matrix_summary summary = kc_matrix_summarise(&dataset->matrix);
    KC_CHECK(record_input(workflow, &summary, error));
    KC_CHECK(kc_workflow_describe(workflow, error, "The expression matrix had %s and %s.",
                                  kc_wording_count(dataset->matrix.genes.count, "gene").text,
                                  kc_wording_count(dataset->matrix.samples.count, "sample").text));
    int32_t samples = dataset->matrix.samples.count;
    KC_CHECK(merge_samples(workflow, settings, error));
    if (dataset->matrix.samples.count < samples)
        summary = kc_matrix_summarise(&dataset->matrix);
    KC_CHECK(choose_preparation(workflow, settings, &summary, error));
    KC_CHECK(kc_prepare(dataset, &settings->params, workflow->settings->resources.threads, error));
    KC_CHECK(describe_preparation(workflow, settings, error));
    KC_CHECK(kc_features_choose(&workflow->features, &dataset->annotations,
                                &dataset->matrix.samples, &workflow->settings->features, error));
    if (workflow->settings->join.path && workflow->features.count == 0)
        KC_CHECK(
            kc_workflow_explain(workflow, error,
                                "No annotation can be tested: one needs numbers that differ, or "
                                "labels that samples share."));
    return KC_OK;
}

const kc_step kc_prepare_step = {
    .name = "prepare",
    .summary = "filter, log, normalise and correct a matrix",
    .synopsis = "--input MATRIX --output FILE STEP... [OPTIONS]",
    .description = "Does the steps that are named, always in the order below, and says what each "
                   "did. One input gives the same bytes on any machine.",
    .traits = KC_READS_MATRIX | KC_READS_ANNOTATIONS | KC_STARTS_FROM_MATRIX,
    .groups = groups,
    .settings_size = sizeof(prepare_settings),
    .files = KC_MATRIX_OUTPUT_FILES,
    .settle = settle,
    .check = check,
    .run = kc_matrix_output_write,
};
