/* kincc fdr: q-values, and the edges within a false discovery rate. */
#include "workflow/step.h"

#include "analysis/threshold/fdr.h"
#include "analysis/threshold/shuffle.h"
#include "analysis/threshold/t_test_validity.h"
#include "core/log.h"
#include "core/units.h"
#include "core/wording.h"
#include "workflow/steps/mixtures.h"

#include <inttypes.h>

enum { SHOWN_BINS = 50, SPREAD_BINS = 40 };

/* For the spread of all r. Work is pairs times samples; these keep it brief. */
enum {
    SPREAD_GENES = 500,
    SPREAD_PAIRS = 20000,
    WORK_WITH_MIXTURES = 1000000,
    WORK_WITHOUT = 30000000
};

typedef struct {
    kc_fdr_options fdr;
    const char *log;
} fdr_settings;

#define FIELD(field) .offset = offsetof(fdr_settings, field)

/* clang-format off */
const kc_option kc_fdr_option_table[] = {
    {.name = "max-q", .kind = KC_OPTION_REAL, FIELD(fdr.max_q), .placeholder = "Q", .min = 1e-300,
     .max = 1, .initial = "0.05", .help = "the greatest q-value of an edge that stays; 1 keeps all"},
    {.name = "seed", .kind = KC_OPTION_LONG, FIELD(fdr.seed), .placeholder = "N", .max = INFINITY,
     .initial = "1", .help = "of the shuffles"},
    {.name = "shuffled-pairs", .kind = KC_OPTION_LONG, FIELD(fdr.shuffled_pairs),
     .placeholder = "N", .min = 1, .max = 1e15,
     .help = "score this many, or a few more (default: as many as the q-values need)"},
    {0},
};

static const kc_option own_options[] = {
    {.name = "method", .kind = KC_OPTION_CHOICE, FIELD(fdr.method), .choices = kc_fdr_method_names,
     .initial = "auto", .help = "auto takes Benjamini-Hochberg where it is valid, else shuffles"},
    {.name = "log", .kind = KC_OPTION_OUTPUT, FIELD(log), .placeholder = "FILE",
     .help = "also write a table of real against shuffled edges, by cluster size and |r|"},
    {0},
};

static const kc_option network_options[] = {
    {.name = "fdr-method", .kind = KC_OPTION_CHOICE, FIELD(fdr.method),
     .choices = kc_fdr_method_names, .initial = "auto", .help = "auto takes Benjamini-Hochberg where it is valid, else shuffles"},
    {0},
};
/* clang-format on */

static const kc_option_group groups[] = {
    {"False discovery rate", kc_fdr_option_table, .use = 0},
    {"False discovery rate", own_options, .use = KC_ONLY_ALONE},
    {"False discovery rate", network_options, .use = KC_ONLY_IN_NETWORK},
    {0},
};

static kc_status choose_method(kc_workflow *workflow, kc_fdr_options *fdr, kc_error *error)
{
    const kc_params *params = &workflow->params;
    const char *objection = kc_t_test_objection(params);
    if (fdr->method == KC_FDR_BH && objection)
        return kc_fail_usage(
            error, "--fdr-method bh would state false q-values, as %s; leave it out", objection);
    if (fdr->method != KC_FDR_AUTO || objection || kc_selection_is_set(workflow->selection))
        return KC_OK;
    const char *doubt = params->minsamp < KC_USUAL_MINSAMP
                            ? "an edge may have so few samples"
                            : kc_t_test_doubt(params, &workflow->dataset.matrix);
    if (!doubt)
        return KC_OK;
    fdr->method = KC_FDR_SHUFFLE;
    return kc_workflow_explain(
        workflow, error,
        "The t test is unreliable, as %s, so q-values come from shuffled genes "
        "(--fdr-method).",
        doubt);
}

static kc_status check(kc_step_call *call, kc_error *error)
{
    kc_fdr_options *fdr = call->settings;
    kc_workflow *workflow = call->workflow;
    const kc_params *params = &workflow->params;
    if (workflow->is_alone)
        return KC_OK;
    if (workflow->network.reader && kc_pass_find_column(&workflow->network, KC_FDR_COLUMN) >= 0) {
        call->is_left_out = true;
        for (const kc_option_group *group = groups; group->options; group++)
            KC_CHECK(kc_options_refuse_unless(false, group->options,
                                              "an --input that has not been through kincc fdr",
                                              workflow->arguments, error));
        return kc_workflow_explain(workflow, error,
                                   "The network has q-values already, and they stay.");
    }
    KC_CHECK(choose_method(workflow, fdr, error));
    char bound[48] = "";
    if (params->mincorr > 0)
        snprintf(bound, sizeof bound, ", |r| of %g or more", params->mincorr);
    /* A network as --input has already settled the others. */
    const char *flags = workflow->network.reader ? "" : "--corrmethod, --mincorr, --minsamp, ";
    return kc_workflow_explain(workflow, error,
                               "An edge needs at least %d samples%s, and a q-value of %g or less "
                               "for its %s r (%s--max-q).",
                               params->minsamp, bound, fdr->max_q, kc_wording_method(params),
                               flags);
}

/* [real, kept, by chance] over `count` cells of each of `strata` strata, from the bar up. */
static json_t *count_cells(const kc_fdr_outcome *outcome, int32_t first, int32_t count,
                           int32_t strata)
{
    const kc_strata *tallies[] = {outcome->real, outcome->kept, outcome->shuffled};
    int64_t sums[] = {0, 0, 0};
    int32_t skipped = KC_MIN(KC_MAX(outcome->first_bin - first % KC_STRATA_BINS, 0), count);
    for (size_t i = 0; i < KC_COUNT_OF(tallies); i++)
        for (int32_t stratum = 0; stratum < strata; stratum++)
            sums[i] += kc_strata_sum(tallies[i], first + skipped + stratum * KC_STRATA_BINS,
                                     count - skipped);
    return json_pack("[IIf]", (json_int_t)sums[0], (json_int_t)sums[1],
                     (double)sums[2] * (double)outcome->real->pairs /
                         (double)outcome->shuffled->pairs);
}

/* Each stratum is counted from its weakest kept edge up, and never from under the bar. */
static json_t *count_at_cut(const kc_fdr_outcome *outcome)
{
    int64_t kept = 0, shuffled = 0;
    int32_t weakest = KC_STRATA_BINS;
    for (int32_t first = 0; first < KC_STRATA_CELLS; first += KC_STRATA_BINS) {
        int32_t bin = outcome->first_bin;
        while (bin < KC_STRATA_BINS && outcome->kept->counts[first + bin] == 0)
            bin++;
        kept += kc_strata_sum(outcome->kept, first + bin, KC_STRATA_BINS - bin);
        shuffled += kc_strata_sum(outcome->shuffled, first + bin, KC_STRATA_BINS - bin);
        weakest = KC_MIN(weakest, bin);
    }
    double scale = (double)outcome->real->pairs / (double)KC_MAX(outcome->shuffled->pairs, 1);
    return json_pack("[Iff]", (json_int_t)kept, (double)shuffled * scale,
                     (double)weakest / KC_STRATA_BINS);
}

static kc_status record_comparison(const kc_fdr_outcome *outcome, int32_t samples, json_t *facts,
                                   kc_error *error)
{
    const int32_t width = KC_STRATA_BINS / SHOWN_BINS, *starts = outcome->real->band_starts;
    KC_CHECK(kc_workflow_set_fact(facts, "by_r", json_array(), error));
    KC_CHECK(kc_workflow_set_fact(facts, "by_size", json_array(), error));
    for (int32_t bin = 0; bin < SHOWN_BINS; bin++)
        KC_CHECK(kc_workflow_append(json_object_get(facts, "by_r"),
                                    count_cells(outcome, bin * width, width, KC_STRATA), error));
    for (int32_t band = 0; band < KC_STRATA_BANDS && starts[band] <= samples; band++)
        KC_CHECK(kc_workflow_append(
            json_object_get(facts, "by_size"),
            json_pack("[iio]", starts[band], KC_MIN(starts[band + 1] - 1, samples),
                      count_cells(outcome, 2 * band * KC_STRATA_BINS, KC_STRATA_BINS, 2)),
            error));
    KC_CHECK(kc_workflow_set_fact(facts, "at_cut", count_at_cut(outcome), error));
    KC_CHECK(kc_workflow_set_fact(facts, "by_shuffles",
                                  json_boolean(outcome->method == KC_FDR_SHUFFLE), error));
    KC_CHECK(kc_workflow_set_fact(facts, "untested", json_integer(outcome->untested), error));
    return kc_workflow_set_fact(facts, "shuffled_pairs", json_integer(outcome->shuffled->pairs),
                                error);
}

/* Takes the task's histogram down to SPREAD_BINS counts, for r from -1 to 1. */
static kc_status record_spread(kc_engine *engine, kc_task task, json_t *facts, const char *name,
                               kc_error *error)
{
    kc_status status;
    int64_t counts[SPREAD_BINS] = {0};
    KC_TRY(kc_strata_create(&task.histogram, task.params.minsamp, error));
    KC_TRY(kc_engine_run(engine, &task, NULL, error));
    for (int32_t cell = 0; cell < KC_STRATA_CELLS; cell++) {
        int32_t bin = cell % KC_STRATA_BINS * (SPREAD_BINS / 2) / KC_STRATA_BINS;
        counts[SPREAD_BINS / 2 + bin] +=
            task.histogram->counts[cell] - task.histogram->negative[cell];
        counts[SPREAD_BINS / 2 - 1 - bin] += task.histogram->negative[cell];
    }
    KC_TRY(kc_workflow_set_fact(facts, name, json_array(), error));
    for (int bin = 0; bin < SPREAD_BINS; bin++)
        KC_TRY(kc_workflow_append(json_object_get(facts, name), json_integer(counts[bin]), error));
cleanup:
    free(task.histogram);
    return status;
}

/* A network holds only the strong r, so a sample of pairs is scored afresh, and again shuffled. */
static kc_status record_spreads(const kc_workflow *workflow, uint64_t seed, json_t *facts,
                                kc_error *error)
{
    kc_status status;
    kc_matrix real = {0}, shuffled = {0};
    kc_task task = {&real, .params = workflow->params};
    int32_t work = task.params.clusmethod == KC_CLUSTER_GMM ? WORK_WITH_MIXTURES : WORK_WITHOUT;
    int64_t wanted = KC_MIN(work / workflow->dataset.matrix.samples.count, SPREAD_PAIRS);
    task.params.mincorr = 0;
    KC_TRY(kc_matrix_thin(&real, &workflow->dataset.matrix, SPREAD_GENES, error));
    KC_TRY(kc_shuffle_matrix(&shuffled, &real, &task.params, real.genes.count, 1, seed, error));
    if (kc_pair_count(real.genes.count) > wanted)
        task.pairs = (kc_pair_set){KC_PAIRS_SAMPLE, .count = wanted};
    KC_TRY(kc_workflow_set_fact(facts, "spread_pairs",
                                json_integer(kc_pair_set_size(task.pairs, real.genes.count)),
                                error));
    KC_TRY(record_spread(workflow->engine, task, facts, "real_spread", error));
    task.matrix = &shuffled;
    KC_TRY(record_spread(workflow->engine, task, facts, "shuffled_spread", error));
cleanup:
    kc_matrix_free(&real);
    kc_matrix_free(&shuffled);
    return status;
}

static void report(const kc_fdr_options *fdr, const kc_pass_input *input,
                   const kc_fdr_outcome *outcome)
{
    if (outcome->method == KC_FDR_BH)
        kc_log_info("Benjamini-Hochberg over all %s pairs",
                    kc_units_count(outcome->real->pairs).text);
    else
        kc_log_info("compared with %s shuffled pairs%s%s",
                    kc_units_count(outcome->shuffled->pairs).text,
                    outcome->doubt ? "; a textbook p-value would not hold, as " : "",
                    outcome->doubt ? outcome->doubt : "");
    kc_log_info("kept %s of %s edges at q <= %g; %s could not be tested",
                kc_units_count(outcome->file.edges).text, kc_units_count(input->info->edges).text,
                fdr->max_q, kc_units_count(outcome->untested).text);
}

static kc_status run(kc_step_call *call, kc_error *error)
{
    kc_status status;
    kc_workflow *workflow = call->workflow;
    kc_fdr_options *fdr = call->settings;
    kc_fdr_outcome outcome = {0};
    fdr->wants_comparison = call->files->stream != NULL;
    KC_TRY(kc_fdr(&workflow->network, call->network, fdr, workflow->engine, &outcome, error));
    if (fdr->wants_comparison)
        kc_fdr_print_counts(&outcome, call->files->stream);
    report(fdr, &workflow->network, &outcome);
    if (workflow->is_alone)
        goto cleanup;
    KC_TRY(kc_workflow_set_fact(call->facts, "max_q", json_real(fdr->max_q), error));
    KC_TRY(record_comparison(&outcome, workflow->network.info->samples.count, call->facts, error));
    KC_TRY(record_spreads(workflow, (uint64_t)fdr->seed, call->facts, error));
cleanup:
    kc_fdr_outcome_free(&outcome);
    return status;
}

static kc_status describe(kc_step_call *call, kc_error *error)
{
    kc_workflow *workflow = call->workflow;
    const kc_fdr_options *fdr = call->settings;
    KC_CHECK(
        kc_workflow_name_stage(workflow, error, "False discovery rate: q \u2264 %g", fdr->max_q));
    if (json_is_true(kc_workflow_fact(workflow, "fdr", "by_shuffles")))
        KC_CHECK(kc_workflow_describe(
            workflow, error,
            "q-values came from scoring %s pairs of independently shuffled genes in the same way "
            "(seed %" PRId64 "), comparing edges of like size%s.",
            kc_units_count(kc_workflow_count(workflow, "fdr", "shuffled_pairs")).text, fdr->seed,
            kc_selection_is_set(workflow->selection)
                ? ", and setting the chance pairs among all pairs against the edges kept"
                : ""));
    else
        KC_CHECK(
            kc_workflow_describe(workflow, error,
                                 "q-values came from the t test of r, by the Benjamini-Hochberg "
                                 "procedure over all pairs."));
    return kc_workflow_describe(workflow, error, "At q \u2264 %g, %s remained.", fdr->max_q,
                                kc_wording_count(workflow->network.info->edges, "edge").text);
}

const kc_step kc_fdr_step = {
    .name = "fdr",
    .summary = "keep the edges within a false discovery rate, with their q-values",
    .synopsis = "--input NET.h5 --output NET.h5 [--max-q Q] [OPTIONS]",
    .description =
        "Of the edges kept, a share of about Q or less is expected to be chance. Where a textbook "
        "p-value holds, q comes from Benjamini-Hochberg over all pairs. With mixtures, Pearson "
        "with outliers kept, Spearman on few samples, or many ties, it does not: the same pipeline "
        "is then run on shuffled genes, and "
        "each edge is compared with shuffled ones of like cluster size. So it is in a network of "
        "--top-k or --top-n, where the chance pairs among all pairs count against the edges kept. "
        "Under mpirun the ranks "
        "share the shuffles, and if it is stopped, the same command resumes them.",
    .traits = KC_READS_NETWORK | KC_SCORES_PAIRS | KC_WRITES_NETWORK,
    .groups = groups,
    .settings_size = sizeof(fdr_settings),
    .files = {{"fdr.tsv", "real and shuffled edges, by size and |r|", "log"}},
    .check = check,
    .run = run,
    .describe = describe,
    .section = {"chance", "Real against shuffled", kc_section_chance, 40},
};
