/* The two steps that every rank takes part in: scoring the pairs, and scoring shuffles. */
#include "workflow/parts.h"

#include "analysis/edge_pass/derive.h"
#include "core/log.h"
#include "core/stop.h"
#include "core/units.h"
#include "core/wording.h"
#include "engine/plan.h"
#include "engine/similarity.h"
#include "io/journal/job.h"

#include <inttypes.h>
#include <signal.h>

enum { SHOWN_BINS = 50 };

/* From the first rank to the others. */
typedef struct {
    bool is_wanted;
    kc_params params;
} call_to_score;

static kc_status call_others(kc_workflow *workflow, bool is_wanted, kc_error *error)
{
    call_to_score call = {is_wanted, workflow->settings.params};
    workflow->others_wait_to_score = false;
    return kc_comm_broadcast(workflow->chance.comm, &call, sizeof call, error);
}

/* Scoring stops tidily at a signal. The other steps lose nothing by dying of one. */
static kc_status score_on_this_rank(kc_workflow *workflow, kc_error *error)
{
    static const int signals[] = {SIGTERM, SIGINT, SIGUSR1, SIGUSR2};
    struct sigaction before[KC_COUNT_OF(signals)];
    const kc_workflow_settings *settings = &workflow->settings;
    kc_workflow_path output = kc_workflow_path_of(workflow, "steps/similarity.h5");
    kc_outcome outcome;
    for (size_t i = 0; i < KC_COUNT_OF(signals); i++)
        sigaction(signals[i], NULL, &before[i]);
    kc_run_request request = {.input = settings->input,
                              .matrix = &workflow->dataset.matrix,
                              .output = settings->dry_run ? NULL : output.text,
                              .params = settings->params,
                              .resources = settings->resources,
                              .progress = settings->progress,
                              .stop_signal = kc_stop_on_signals(),
                              .comm = workflow->chance.comm};
    KC_CHECK(settings->dry_run ? kc_plan_print(&request, settings->json, stdout, error)
                               : kc_similarity_run(&request, &outcome, error));
    for (size_t i = 0; i < KC_COUNT_OF(signals); i++)
        sigaction(signals[i], &before[i], NULL);
    return request.comm->rank == 0 ? kc_stop_check(request.stop_signal, error) : KC_OK;
}

static kc_status run_similarity(kc_workflow *workflow, const char *network, json_t *facts,
                                kc_error *error)
{
    (void)network, (void)facts;
    KC_CHECK(call_others(workflow, true, error));
    kc_status status = score_on_this_rank(workflow, error);
    if (workflow->chance.comm->has_lost_ranks)
        workflow->chance.comm = kc_comm_solo();
    return status;
}

static kc_status describe_scoring(kc_workflow *workflow, kc_error *error)
{
    const kc_params *params = &workflow->settings.params;
    const kc_matrix *matrix = &workflow->dataset.matrix;
    bool is_split = params->clusmethod == KC_CLUSTER_GMM;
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

kc_status kc_workflow_score(kc_workflow *workflow, kc_error *error)
{
    if (workflow->settings.dry_run)
        return run_similarity(workflow, NULL, NULL, error);
    char options[32], stage[64];
    kc_run_job job = kc_run_job_describe(&workflow->dataset.matrix, &workflow->settings.params,
                                         (kc_selection){0, 0}, 0, 0);
    snprintf(options, sizeof options, "%" PRIx64, job.checksum);
    snprintf(stage, sizeof stage, "Correlation: |r| \u2265 %g", workflow->settings.params.mincorr);
    KC_CHECK(kc_workflow_do(
        workflow, &(kc_workflow_step){"similarity", options, stage, .run = run_similarity}, error));
    if (workflow->others_wait_to_score)
        KC_CHECK(call_others(workflow, false, error));
    return describe_scoring(workflow, error);
}

/* [real, kept, by chance] over `count` cells of each of `strata` strata. */
static json_t *count_cells(const kc_fdr_outcome *outcome, int32_t first, int32_t count,
                           int32_t strata)
{
    const kc_strata *tallies[] = {outcome->real, outcome->kept, outcome->shuffled};
    int64_t sums[] = {0, 0, 0};
    for (size_t i = 0; i < KC_COUNT_OF(tallies); i++)
        for (int32_t stratum = 0; stratum < strata; stratum++)
            sums[i] += kc_strata_sum(tallies[i], first + stratum * KC_STRATA_BINS, count);
    return json_pack("[IIf]", (json_int_t)sums[0], (json_int_t)sums[1],
                     (double)sums[2] * (double)outcome->real->pairs /
                         (double)outcome->shuffled->pairs);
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
    KC_CHECK(kc_workflow_set_fact(facts, "by_shuffles",
                                  json_boolean(outcome->method == KC_FDR_SHUFFLE), error));
    KC_CHECK(kc_workflow_set_fact(facts, "untested", json_integer(outcome->untested), error));
    return kc_workflow_set_fact(facts, "shuffled_pairs", json_integer(outcome->shuffled->pairs),
                                error);
}

static kc_status run_fdr(kc_workflow *workflow, const char *network, json_t *facts, kc_error *error)
{
    kc_status status;
    kc_output table = {0};
    kc_fdr_outcome outcome = {0};
    kc_fdr_options options = workflow->settings.fdr;
    options.wants_comparison = true;
    KC_TRY(kc_workflow_open_output(workflow, "fdr.tsv", &table, error));
    KC_TRY(kc_fdr(&workflow->network, network, &options, &workflow->chance, &outcome, error));
    kc_fdr_print_counts(&outcome, table.stream);
    KC_TRY(kc_output_commit(&table, error));
    KC_TRY(record_comparison(&outcome, workflow->network.info->samples.count, facts, error));
    kc_log_info("fdr: kept %s of %s edges", kc_units_count(outcome.file.edges).text,
                kc_units_count(workflow->network.info->edges).text);
cleanup:
    kc_output_discard(&table);
    kc_fdr_outcome_free(&outcome);
    return status;
}

kc_status kc_workflow_control_errors(kc_workflow *workflow, kc_error *error)
{
    const kc_fdr_options *fdr = &workflow->settings.fdr;
    char options[128], stage[64], number[32];
    snprintf(options, sizeof options, "%s %d %" PRId64 " %" PRId64,
             kc_pass_number(fdr->max_q, number), fdr->method, fdr->seed, fdr->shuffled_pairs);
    snprintf(stage, sizeof stage, "False discovery rate: q \u2264 %g", fdr->max_q);
    kc_workflow_step step = {
        "fdr", options, stage, {{"fdr.tsv", "real and shuffled edges, by size and |r|"}}, run_fdr};
    KC_CHECK(kc_workflow_do(workflow, &step, error));
    if (json_is_true(kc_workflow_fact(workflow, "fdr", "by_shuffles")))
        KC_CHECK(kc_workflow_describe(
            workflow, error,
            "q-values came from scoring %s pairs of independently shuffled genes in the same way "
            "(seed %" PRId64 "), comparing edges of like cluster size.",
            kc_units_count(kc_workflow_count(workflow, "fdr", "shuffled_pairs")).text, fdr->seed));
    else
        KC_CHECK(
            kc_workflow_describe(workflow, error,
                                 "q-values came from the t test of r, by the Benjamini-Hochberg "
                                 "procedure over all pairs."));
    return kc_workflow_describe(workflow, error, "At q \u2264 %g, %s remained.", fdr->max_q,
                                kc_wording_count(workflow->network.info->edges, "edge").text);
}

kc_status kc_workflow_dismiss(kc_workflow *workflow, kc_error *error)
{
    if (workflow->others_wait_to_score)
        KC_CHECK(call_others(workflow, false, error));
    if (!workflow->others_wait_to_shuffle)
        return KC_OK;
    workflow->others_wait_to_shuffle = false;
    return kc_permutation_null_finish(&workflow->chance, error);
}

kc_status kc_workflow_follow(kc_workflow *workflow, kc_error *error)
{
    kc_error late;
    call_to_score call = {0};
    KC_CHECK(kc_comm_broadcast(workflow->chance.comm, &call, sizeof call, error));
    workflow->settings.params = call.params;
    kc_status status = call.is_wanted ? score_on_this_rank(workflow, error) : KC_OK;
    if (workflow->chance.comm->has_lost_ranks)
        return status;
    kc_status finished =
        kc_permutation_null_finish(&workflow->chance, status == KC_OK ? error : &late);
    return status == KC_OK ? finished : status;
}
