#include "workflow/steps/prepare_samples.h"

#include "analysis/prepare/single_cells.h"
#include "core/units.h"
#include "core/wording.h"
#include "io/matrix/samples.h"

#include <string.h>

static kc_status take_steps(kc_workflow *workflow, kc_prepare_params steps, kc_error *error)
{
    return kc_prepare(&workflow->dataset, &steps, workflow->settings->resources.threads, error);
}

static kc_status select_samples(kc_workflow *workflow, kc_option_texts samples, kc_error *error)
{
    KC_CHECK(take_steps(workflow, (kc_prepare_params){.samples = samples}, error));
    for (int i = 0; i < samples.count; i++)
        KC_CHECK(
            kc_workflow_describe(workflow, error, "Samples had to match %s.", samples.items[i]));
    return KC_OK;
}

static kc_status merge_samples(kc_workflow *workflow, const char *by, kc_error *error)
{
    int32_t before = workflow->dataset.matrix.samples.count;
    KC_CHECK(take_steps(workflow, (kc_prepare_params){.merge_by = by}, error));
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

static kc_status pool_cells(kc_workflow *workflow, const kc_prepare_params *asked, int32_t pool,
                            bool has_counts, kc_error *error)
{
    const kc_dataset *dataset = &workflow->dataset;
    kc_prepare_params steps = {.pool = pool,
                               .pool_within = asked->pool_within,
                               .donor = workflow->settings->features.donor,
                               .groups = asked->groups,
                               .batch = asked->batch,
                               .covariates = asked->covariates,
                               .protect = asked->protect};
    KC_CHECK(kc_prepare_until_pooled(&workflow->dataset, &steps,
                                     workflow->settings->resources.threads, error));
    if (!dataset->cells)
        return KC_OK;
    kc_phrase cells = kc_wording_count(dataset->cells->matrix.samples.count, "cell");
    kc_phrase pools = kc_wording_count(dataset->matrix.samples.count, "pool");
    bool is_bounded = steps.donor || steps.pool_within;
    KC_CHECK(kc_workflow_describe(
        workflow, error,
        "The %s were divided into %s of similar ones%s%s%s%s, by cutting them at gaps and halving "
        "them "
        "along "
        "their principal components above noise, and their %s.",
        cells.text, pools.text, is_bounded ? " within " : "", steps.donor ? steps.donor : "",
        steps.donor && steps.pool_within ? "," : "", steps.pool_within ? steps.pool_within : "",
        has_counts ? "counts were summed" : "values were averaged"));
    if (asked->pool > 0)
        return KC_OK;
    return kc_workflow_explain(workflow, error,
                               "The samples are %s, so similar ones are pooled: all that follows "
                               "works on %s, which pools.tsv lists. --pool N sets their size, and "
                               "--pool none keeps the cells.",
                               cells.text, pools.text);
}

/* Before they take up their memory. */
static kc_status check_count(const kc_workflow *workflow, kc_error *error)
{
    int32_t samples = workflow->dataset.matrix.samples.count;
    if (samples <= KC_MAX_SAMPLES)
        return KC_OK;
    return kc_fail(error,
                   "%s: too many samples: %s, and a network takes %s; if genes are in rows (else "
                   "use --transpose), take fewer with --samples, --merge-by or --pool",
                   workflow->settings->input, kc_units_count(samples).text,
                   kc_units_count(KC_MAX_SAMPLES).text);
}

/* Before the values are judged, as pools differ in depth far more than bulk samples may. */
static kc_status even_out_other_values(kc_workflow *workflow, bool has_zeros, kc_error *error)
{
    if (!has_zeros || workflow->dataset.matrix.samples.count < KC_LEAST_FOR_BANDS)
        return kc_workflow_explain(workflow, error,
                                   "These cells have no counts, and too few zeros or pools to tell "
                                   "depth by, so some edges may only measure it. Give the counts.");
    KC_CHECK(take_steps(workflow, (kc_prepare_params){.equal_depth = true}, error));
    KC_CHECK(kc_workflow_describe(workflow, error,
                                  "Each gene was given one distribution in all bands of the number "
                                  "of genes that a cell shows."));
    return kc_workflow_explain(
        workflow, error,
        "No counts can be had from these cells' values, so all that goes with "
        "the number of genes in a cell is removed as depth, also where it is "
        "biology. Give the counts if you have them.");
}

static kc_status take_cells(kc_workflow *workflow, const kc_prepare_options *options, bool is_auto,
                            kc_single_cells found, kc_error *error)
{
    bool has_counts = found.counts != KC_COUNTS_LOST;
    const kc_dataset *dataset = &workflow->dataset;
    const kc_prepare_params *asked = &options->params;
    bool are_pools =
        kc_annotations_mark_cells(&dataset->annotations, dataset->matrix.samples.count);
    int32_t pool = asked->pool ? asked->pool
                   : !options->pool && (asked->pool_within || (is_auto && !are_pools))
                       ? KC_POOL_AUTO
                       : 1;
    if (pool == 1)
        KC_CHECK(check_count(workflow, error));
    if (pool == 1 && !is_auto)
        return kc_single_cells_mark(&workflow->dataset, error);
    KC_CHECK(pool_cells(workflow, asked, pool, has_counts, error));
    return has_counts || !is_auto || asked->equal_depth
               ? KC_OK
               : even_out_other_values(workflow, found.has_zeros, error);
}

kc_status kc_prepare_samples(kc_workflow *workflow, kc_prepare_options *options, bool is_auto,
                             bool *has_cell_counts, kc_error *error)
{
    kc_prepare_params *asked = &options->params;
    kc_single_cells found;
    KC_CHECK(select_samples(workflow, asked->samples, error));
    KC_CHECK(kc_single_cells_examine(&found, &workflow->dataset, error));
    bool are_cells = found.are_cells || asked->pool || asked->pool_within;
    if (found.counts == KC_COUNTS_SCALED &&
        (asked->equal_depth || (are_cells && is_auto) || asked->pool > 1)) {
        KC_CHECK(take_steps(workflow, (kc_prepare_params){.recover_counts = true}, error));
        KC_CHECK(kc_workflow_describe(workflow, error,
                                      "Counts were recovered from the scaled values, taking each "
                                      "cell's least for a count of 1."));
    }
    are_cells &= !asked->merge_by || strcmp(asked->merge_by, "auto") == 0;
    *has_cell_counts = are_cells && found.counts != KC_COUNTS_LOST;
    if (are_cells) {
        KC_CHECK(take_cells(workflow, options, is_auto, found, error));
    } else {
        bool finds_copies = is_auto && !kc_options_given(workflow->arguments, "merge-by");
        if (!asked->merge_by)
            KC_CHECK(check_count(workflow, error));
        KC_CHECK(merge_samples(workflow, finds_copies ? "auto" : asked->merge_by, error));
    }
    asked->samples.count = 0;
    asked->merge_by = NULL;
    asked->pool = KC_POOL_NONE;
    KC_CHECK(check_count(workflow, error));
    return *has_cell_counts ? KC_OK : kc_dataset_make_dense(&workflow->dataset, error);
}
