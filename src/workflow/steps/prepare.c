/* kincc prepare, and in kincc network the way from the user's files to a matrix to score. */
#include "workflow/steps/matrix_output.h"

#include "analysis/prepare/diagnosis.h"
#include "core/json.h"
#include "core/units.h"
#include "core/wording.h"
#include "io/matrix/samples.h"
#include "workflow/steps/prepare_samples.h"

#include <malloc.h>

typedef struct {
    kc_matrix_output output;
    kc_prepare_options steps;
    int32_t preparation;
} prepare_settings;

enum { PREPARE_AUTO, PREPARE_NONE };
static const char *const preparations[] = {"auto", "none", NULL};

#define FIELD(field) .offset = offsetof(prepare_settings, field)

/* clang-format off */
static const kc_option network_options[] = {
    {.name = "prepare", .kind = KC_OPTION_CHOICE, FIELD(preparation), .choices = preparations,
     .initial = "auto", .help = "auto merges near copies, pools cells, filters genes, and scales and "
                                "logs values that need it; none does only the steps that are named"},
    {0},
};

static const kc_option donor_option[] = {
    {.name = "donor", .kind = KC_OPTION_TEXT, FIELD(steps.params.donor), .placeholder = "COLUMN",
     .help = "the annotation that tells whose each cell is; pools keep within it"},
    {0},
};

/* It reaches the later steps' keys through the pools. */
static const kc_option borrowed_options[] = {
    {.name = "groups", .kind = KC_OPTION_TEXT, FIELD(steps.params.groups)},
    {0},
};
/* clang-format on */

static const kc_option_group groups[] = {
    {"Options", kc_matrix_output_table, .use = KC_ONLY_ALONE},
    {"Options", network_options, .use = KC_ONLY_IN_NETWORK},
    {"Preparation, in the order in which it is done", kc_prepare_option_table, FIELD(steps)},
    {"Preparation, in the order in which it is done", donor_option, .use = KC_ONLY_ALONE},
    {NULL, borrowed_options, .use = KC_ONLY_IN_NETWORK | KC_NO_EFFECT},
    {0},
};

static kc_status settle(kc_step_call *call, kc_error *error)
{
    prepare_settings *settings = call->settings;
    const kc_arguments *arguments = call->workflow->arguments;
    const kc_prepare_params *params = &settings->steps.params;
    kc_read_options *read = &call->workflow->settings->read;
    KC_CHECK(kc_prepare_options_settle(&settings->steps, arguments, error));
    read->streams = true;
    read->seeks_counts = !call->workflow->is_alone && settings->preparation == PREPARE_AUTO;
    if ((params->pool_within || params->donor) && !params->pool &&
        (call->workflow->is_alone || settings->steps.pool))
        return kc_fail_usage(error, "--%s needs --pool N or --pool auto",
                             params->donor ? "donor" : "pool-within");
    if (!call->workflow->is_alone)
        return KC_OK;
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

static kc_status explain_scale(kc_workflow *workflow, kc_prepare_params *steps,
                               const kc_diagnosis *diagnosis, kc_error *error)
{
    char flags[256];
    kc_diagnosis_flags(diagnosis, flags, sizeof flags);
    kc_diagnosis_apply(diagnosis, steps);
    return kc_workflow_explain(workflow, error, "The values %s, so they %s%s%s.",
                               kc_diagnosis_describe(diagnosis),
                               *flags ? "are prepared as by" : "are used as they are", flags,
                               *flags ? ". --prepare none leaves them as they are" : "");
}

static kc_status choose_scale(kc_workflow *workflow, prepare_settings *settings,
                              const kc_matrix_summary *summary, kc_error *error)
{
    kc_prepare_params *steps = &settings->steps.params;
    const kc_matrix *matrix = &workflow->dataset.matrix;
    kc_diagnosis diagnosis;
    char flags[256];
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
    return explain_scale(workflow, steps, &diagnosis, error);
}

static kc_status choose_preparation(kc_workflow *workflow, prepare_settings *settings,
                                    const kc_matrix_summary *summary, bool has_cell_counts,
                                    kc_error *error)
{
    kc_prepare_params *steps = &settings->steps.params;
    kc_diagnosis of_cells = kc_diagnose_cells(workflow->dataset.matrix.samples.count, false);
    int32_t flat = summary->constant_genes + summary->empty_genes;
    if (!steps->cpm && !steps->log2)
        KC_CHECK(has_cell_counts ? explain_scale(workflow, steps, &of_cells, error)
                                 : choose_scale(workflow, settings, summary, error));
    if (flat == 0 || steps->filter_variance || flat > workflow->dataset.matrix.genes.count - 2)
        return KC_OK;
    steps->filter_variance = true;
    return kc_workflow_explain(workflow, error,
                               "Genes that do not vary can have no edge, and are left out.");
}

static kc_status describe_preparation(kc_workflow *workflow, prepare_settings *settings,
                                      kc_error *error)
{
    const kc_prepare_params *steps = &settings->steps.params;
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
    if (steps->equal_depth)
        KC_CHECK(kc_workflow_describe(workflow, error,
                                      "Each count was moved to the same quantile of its gene's "
                                      "negative binomial law at one common depth."));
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
    if (steps->batch || steps->covariates)
        KC_CHECK(kc_workflow_describe(
            workflow, error, "The effect of %s%s%s was removed with a linear model%s%s.",
            steps->batch ? steps->batch : "", steps->batch && steps->covariates ? "," : "",
            steps->covariates ? steps->covariates : "",
            steps->protect ? " that kept those of " : "", steps->protect ? steps->protect : ""));
    if (steps->filter_variance)
        KC_CHECK(steps->min_variance > 0
                     ? kc_workflow_describe(workflow, error,
                                            "Genes with a variance of %g or less were removed.",
                                            steps->min_variance)
                     : kc_workflow_describe(workflow, error, "Constant genes were removed."));
    if (steps->top_variance)
        KC_CHECK(kc_workflow_describe(workflow, error, "The %s most variable genes were kept.",
                                      kc_units_count(steps->top_variance).text));
    return KC_OK;
}

static kc_status read_matrix(kc_workflow *workflow, kc_matrix_summary *summary, kc_error *error)
{
    const kc_dataset *dataset = &workflow->dataset;
    KC_CHECK(kc_workflow_read(workflow, error));
    if (*dataset->choice)
        KC_CHECK(kc_workflow_explain(workflow, error,
                                     "Of the file's matrices, %s are taken. --layer names another, "
                                     "or X.",
                                     dataset->choice));
    KC_CHECK(kc_dataset_summarise(dataset, summary, error));
    KC_CHECK(record_input(workflow, summary, error));
    return kc_workflow_describe(workflow, error, "The expression matrix had %s and %s.",
                                kc_wording_count(dataset->matrix.genes.count, "gene").text,
                                kc_wording_count(dataset->matrix.samples.count, "sample").text);
}

static kc_status take_steps(kc_workflow *workflow, const prepare_settings *settings,
                            kc_error *error)
{
    KC_CHECK(kc_prepare(&workflow->dataset, &settings->steps.params,
                        workflow->settings->resources.threads, error));
    return kc_dataset_make_dense(&workflow->dataset, error);
}

/* In kincc network all its work is done here, as the other steps' checks need the matrix. */
static kc_status check(kc_step_call *call, kc_error *error)
{
    prepare_settings *settings = call->settings;
    kc_workflow *workflow = call->workflow;
    kc_dataset *dataset = &workflow->dataset;
    kc_matrix_summary summary;
    bool is_auto = settings->preparation == PREPARE_AUTO, has_cell_counts;
    if (workflow->is_alone)
        return take_steps(workflow, settings, error);
    call->is_left_out = true;
    KC_CHECK(read_matrix(workflow, &summary, error));
    int32_t samples = dataset->matrix.samples.count;
    KC_CHECK(kc_prepare_samples(workflow, &settings->steps, is_auto, &has_cell_counts, error));
    if (dataset->matrix.samples.count < samples || settings->steps.params.equal_depth)
        KC_CHECK(kc_dataset_summarise(dataset, &summary, error));
    if (is_auto)
        KC_CHECK(choose_preparation(workflow, settings, &summary, has_cell_counts, error));
    KC_CHECK(take_steps(workflow, settings, error));
    malloc_trim(0);
    KC_CHECK(describe_preparation(workflow, settings, error));
    KC_CHECK(kc_workflow_choose_features(workflow, &dataset->matrix.samples, error));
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
