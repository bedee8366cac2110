#include "engine/similarity.h"

#include "core/clock.h"
#include "core/log.h"
#include "engine/partners.h"
#include "engine/paths.h"
#include "engine/plan.h"
#include "engine/report.h"

#include <unistd.h>

enum { LEAST_PAIRS_FOR_AN_EDGE = 64, MOST_BY_GENE = 1024 };

static kc_status read_matrix(const kc_engine *engine, const kc_similarity *similarity,
                             kc_matrix *matrix, kc_error *error)
{
    int64_t outgrown[2] = {0, 0};
    kc_read_options options = similarity->read;
    options.threads = engine->threads;
    options.outgrown = outgrown;
    options.max_memory = kc_machine_memory_limit(engine->resources.max_memory).bytes;
    kc_status status = kc_matrix_read(matrix, similarity->input, &options, error);
    if (status == KC_OK || outgrown[0] == 0)
        return status;
    /* The budget will refuse it, and can tell from its shape what would do. */
    matrix->genes.count = (int32_t)outgrown[0];
    matrix->samples.count = (int32_t)outgrown[1];
    return KC_OK;
}

/* For --top-n. The N strongest edges among some of the genes are no stronger than the N strongest
 * of all, so weaker ones need not be found, and the screen can rule them out. */
static kc_status raise_least_r(kc_engine *engine, kc_task *task, kc_error *error)
{
    kc_status status;
    const kc_matrix *matrix = task->matrix;
    double wanted = (double)task->selection.top_n;
    double pairs = (double)kc_pair_count(matrix->genes.count) / KC_MAX(task->parts, 1);
    if (wanted == 0 || pairs < LEAST_PAIRS_FOR_AN_EDGE * wanted || !matrix->values ||
        task->params.clusmethod != KC_CLUSTER_NONE || engine->resources.no_screen ||
        kc_gene_table_plan(&task->params, 2, matrix->samples.count, KC_GENE_TABLE_SCREENED)
            .job.at_levels)
        return KC_OK;
    /* A sample of p pairs leaves a share N / p of the rest to be scored. This balances the two. */
    int32_t genes = (int32_t)sqrt(2 * fmax(sqrt(wanted * pairs), 4 * wanted)) + 2;
    kc_matrix sample = {0};
    kc_task counting = {&sample, .params = task->params};
    KC_TRY(kc_matrix_thin(&sample, matrix, genes, error));
    KC_TRY(kc_strata_create(&counting.histogram, task->params.minsamp, error));
    KC_TRY(kc_engine_run(engine, &counting, NULL, error));
    int32_t bin = KC_STRATA_BINS;
    while (bin > 0 && wanted > 0) {
        bin--;
        for (int32_t stratum = 0; stratum < KC_STRATA; stratum++)
            wanted -= (double)counting.histogram->counts[stratum * KC_STRATA_BINS + bin];
    }
    /* Lower yet, so that no selected edge is near enough to be settled against the new bound. */
    task->least_r = (double)bin / KC_STRATA_BINS - 10 * KC_BORDERLINE_WIDTH;
cleanup:
    kc_matrix_free(&sample);
    free(counting.histogram);
    return status;
}

/* By r, the file is the same either way. Going by gene meets each pair twice, which pays only with
 * the screen. */
static bool goes_by_gene(const kc_engine *engine, const kc_task *task)
{
    char journal[PATH_MAX];
    snprintf(journal, sizeof journal, "%s" KC_JOURNAL_SUFFIX, task->output ? task->output : "");
    return task->selection.rank_by == KC_TOP_BY_SCORE ||
           (task->selection.top_k > 0 && task->selection.top_k <= MOST_BY_GENE &&
            task->parts == 0 && !engine->resources.no_screen && access(journal, F_OK) != 0 &&
            kc_gene_table_plan(&task->params, 2, task->matrix->samples.count,
                               KC_GENE_TABLE_FOR_BEST)
                .job.at_levels);
}

static kc_status make_network(kc_engine *engine, kc_task task, kc_outcome *outcome,
                              json_t **workers, kc_error *error)
{
    kc_status status;
    kc_journal_folder journals = {0};
    kc_nearest nearest = {0};
    task.title = task.output;
    if (task.pairs.kind == KC_PAIRS_BY_GENE && task.parts == 0) {
        KC_CHECK(kc_journal_folder_open(&journals, task.output, 0, error));
        task.journals = &journals;
        task.nearest = &nearest;
    }
    KC_TRY(kc_engine_run(engine, &task, outcome, error));
    *workers = kc_report_of_workers(engine);
    double start = kc_clock_now();
    if (task.nearest)
        KC_TRY(kc_partners_write(engine, &task, outcome, error));
    outcome->finishing_seconds += kc_clock_now() - start;
cleanup:
    kc_nearest_free(&nearest);
    return kc_journal_folder_close(&journals, status, error);
}

kc_status kc_similarity_run(kc_engine *engine, const kc_similarity *similarity, kc_error *error)
{
    kc_status status;
    kc_task task = similarity->task;
    kc_matrix own_matrix = {0};
    kc_run_times times = {.started_at = kc_clock_now()};
    kc_outcome outcome;
    json_t *workers = NULL;
    if (task.output)
        KC_CHECK(kc_paths_check_output(task.output, similarity->input, error));
    kc_engine_start_devices(engine);
    if (!task.matrix) {
        task.matrix = &own_matrix;
        KC_TRY(read_matrix(engine, similarity, &own_matrix, error));
        times.reading = kc_clock_now() - times.started_at;
    }
    status = kc_params_check_shape(&task.params, task.matrix->genes.count,
                                   task.matrix->samples.count, error);
    if (status != KC_OK && similarity->input)
        kc_error_prefix(error, "%s", similarity->input);
    KC_TRY(status);
    KC_TRY(kc_engine_await_devices(engine, error));
    times.startup = kc_clock_now() - times.started_at;
    if (goes_by_gene(engine, &task))
        task.pairs.kind = KC_PAIRS_BY_GENE;
    kc_error problem;
    bool is_unbounded = raise_least_r(engine, &task, &problem) != KC_OK;
    times.bounding = kc_clock_now() - times.started_at - times.startup;
    if (similarity->is_dry_run) {
        status = kc_plan_print(engine, task, &times, similarity->later, similarity->as_json, stdout,
                               error);
    } else {
        KC_TRY(make_network(engine, task, &outcome, &workers, error));
        outcome.preparing_seconds += times.bounding;
        outcome.total_seconds = kc_clock_now() - times.started_at;
        if (is_unbounded) /* only now, as the task itself has the better advice on memory */
            kc_log_warning("%s; so --top-n had no bound from a sample, and was slower",
                           problem.message);
        kc_report_run(engine, similarity->input, task.output, &times, &outcome, workers);
    }
cleanup:
    json_decref(workers);
    kc_matrix_free(&own_matrix);
    return status;
}
