/* A task, on the master, from its budget to its reducer. */
#include "core/log.h"
#include "core/model/balance.h"
#include "core/stop.h"
#include "core/units.h"
#include "core/wait.h"
#include "engine/master.h"
#include "engine/ranks.h"
#include "engine/report.h"

static const double writer_poll_seconds = 0.05;
enum { LIST_BLOCK_BYTES = 64 << 10 };

/* Whatever is not a network gets a job of its own, so that no other work resumes its journal. */
static kc_status describe_job(kc_run_job *job, const kc_task *task, const kc_params *params,
                              kc_error *error)
{
    *job = kc_run_job_describe(task->matrix, params, task->selection, task->part, task->parts);
    if (task->pairs.kind == job->pair_set && !task->histogram)
        return KC_OK;
    int64_t kind[] = {task->pairs.count, task->pairs.period, task->histogram != NULL};
    job->pair_set = (uint8_t)task->pairs.kind;
    kc_run_job_vary(job, &task->least_r, sizeof task->least_r);
    kc_run_job_vary(job, kind, sizeof kind);
    for (int64_t done = 0; task->list && done < task->list->length; done += LIST_BLOCK_BYTES) {
        char block[LIST_BLOCK_BYTES];
        size_t length = (size_t)KC_MIN(task->list->length - done, LIST_BLOCK_BYTES);
        KC_CHECK(kc_scratch_read(task->list, done, block, length, error));
        kc_run_job_vary(job, block, length);
    }
    return KC_OK;
}

static kc_gene_table_kind table_kind(const kc_engine *engine, const kc_task *task)
{
    if (engine->resources.no_screen || !kc_pair_set_is_whole(task->pairs))
        return KC_GENE_TABLE_PLAIN;
    if (task->pairs.kind == KC_PAIRS_BY_GENE)
        return KC_GENE_TABLE_FOR_BEST;
    return task->histogram && task->least_r > 0 ? KC_GENE_TABLE_FOR_TAIL : KC_GENE_TABLE_SCREENED;
}

static bool is_balanced(const kc_task *task)
{
    return task->pairs.kind == KC_PAIRS_BY_GENE && task->selection.rank_by == KC_TOP_BY_SCORE;
}

static kc_params table_params(const kc_store *store)
{
    kc_params params = store->header.params;
    params.mincorr = fmax(params.mincorr, store->task->least_r);
    return is_balanced(store->task) ? kc_balance_params() : params;
}

/* What the master holds besides the table: first the balanced genes, and later the partners. */
static size_t held_bytes(const kc_task *task)
{
    bool holds_partners = task->pairs.kind == KC_PAIRS_BY_GENE && task->parts == 0;
    return KC_MAX(is_balanced(task) ? kc_balance_bytes(task->matrix) : 0,
                  holds_partners ? kc_nearest_bytes(task->selection, task->matrix->genes.count)
                                 : 0);
}

static kc_status fill_table(const kc_engine *engine, const kc_store *store, kc_gene_table *table,
                            kc_error *error)
{
    kc_status status;
    const kc_task *task = store->task;
    kc_params params = table_params(store);
    kc_matrix balanced = {0};
    if (is_balanced(task))
        KC_TRY(kc_balance(&balanced, task->matrix, &task->params, engine->threads, error));
    KC_TRY(kc_gene_table_fill(table, is_balanced(task) ? &balanced : task->matrix, &params,
                              table_kind(engine, task), engine->threads, error));
cleanup:
    free(balanced.values);
    return status;
}

static kc_status make_order(kc_engine *engine, const kc_store *store, kc_error *error)
{
    const kc_task *task = store->task;
    kc_order *order = &engine->order;
    kc_params params = table_params(store);
    kc_gene_table_kind kind = table_kind(engine, task);
    /* With the memory that a refusal names, --top-n may find a bound to screen by. */
    if (kind == KC_GENE_TABLE_SCREENED && task->selection.top_n > 0)
        kind = KC_GENE_TABLE_FOR_TAIL;
    kc_gene_table bare =
        kc_gene_table_plan(&params, task->matrix->genes.count, task->matrix->samples.count, kind);
    /* The kind of screen that takes the most memory. */
    bare.screen = bare.job.at_levels ? KC_SCREEN_MASKED : KC_SCREEN_OFF;
    *order = (kc_order){order->number + 1, task->histogram != NULL, .pairs = task->pairs,
                        .table_bytes = kc_gene_table_size(&bare)};
    for (int i = 0; i < engine->all.count; i++)
        engine->outcomes[i] = (kc_device_outcome){.fault = engine->outcomes[i].fault};
    KC_CHECK(kc_budget_make(&order->budget, engine, &bare, &store->header, held_bytes(task),
                            !task->histogram && task->parts == 0, error));
    if (!task->matrix->values)
        return kc_fail(error, "the matrix does not fit in memory; raise --max-memory");
    if (!engine->is_announced)
        kc_device_set_announce(&engine->all, &engine->backends, engine->comm->ranks);
    engine->is_announced = true;
    return describe_job(&order->job, task, &store->header.params, error);
}

static kc_status score(kc_engine *engine, kc_store *store, const kc_ranges *work,
                       const kc_ranges *done, kc_progress *progress, kc_outcome *outcome,
                       kc_error *error)
{
    kc_status status;
    kc_segment *table = NULL;
    double start = kc_clock_now();
    KC_TRY(
        kc_segment_create(&table, engine->order.table_bytes, engine->comm->node_ranks > 1, error));
    KC_TRY(fill_table(engine, store, table->data, error));
    engine->screen = ((const kc_gene_table *)table->data)->screen;
    outcome->preparing_seconds += kc_clock_now() - start;
    KC_TRY(kc_master_score(engine, store, table, work, done, progress, outcome, error));
cleanup:
    kc_segment_leave(table);
    return status;
}

static kc_status finish_output(kc_store *store, int64_t pairs, kc_progress *progress,
                               kc_error *error)
{
    for (;;) {
        KC_CHECK(kc_store_finish(store, writer_poll_seconds, error));
        if (store->written.is_finished)
            return KC_OK;
        /* Once the index is being built, the quickest way out is through. */
        if (store->written.pairs < pairs)
            KC_CHECK(kc_stop_check(error));
        kc_progress_update(progress, pairs, store->written.pairs, store->edges, kc_clock_now());
    }
}

static kc_status carry_out(kc_engine *engine, kc_store *store, kc_outcome *outcome, kc_error *error)
{
    kc_status status;
    const kc_task *task = store->task;
    kc_ranges work = {0}, done = {0};
    double start = kc_clock_now();
    KC_TRY(make_order(engine, store, error));
    outcome->preparing_seconds = kc_clock_now() - start;
    KC_TRY(
        kc_pair_set_is_whole(task->pairs)
            ? kc_ranges_add_part(&work, task->matrix->genes.count, task->part, task->parts, error)
            : kc_ranges_add(&work, (kc_pair_range){0, task->pairs.count}, error));
    KC_TRY(kc_store_open(store, &done, error));
    kc_progress progress =
        kc_progress_start(task->title ? engine->resources.progress : KC_PROGRESS_NONE, work.pairs,
                          done.pairs, kc_clock_now());
    outcome->pairs = outcome->resumed_pairs = done.pairs;
    if (done.pairs > 0)
        kc_log_info("resuming from %s: %s of %s pairs are done", store->journal.path,
                    kc_units_count(done.pairs).text, kc_units_count(work.pairs).text);
    if (done.pairs < work.pairs)
        KC_TRY(score(engine, store, &work, &done, &progress, outcome, error));
    start = kc_clock_now();
    KC_TRY(finish_output(store, work.pairs, &progress, error));
    outcome->finishing_seconds = kc_clock_now() - start;
cleanup:
    kc_ranges_free(&work);
    kc_ranges_free(&done);
    return status;
}

static void note_farewells(kc_engine *engine, bool has_succeeded, kc_outcome *outcome)
{
    outcome->peak_memory = kc_machine_memory_use().peak;
    for (int i = 0; i < engine->all.count; i++) {
        const kc_set_device *member = &engine->all.members[i];
        kc_device_outcome *device = &engine->outcomes[i];
        outcome->peak_memory = KC_MAX(outcome->peak_memory, device->farewell.peak_memory);
        if (!device->farewell.has_failed || device->fault)
            continue;
        device->fault = strdup("it failed as a task ended");
        if (has_succeeded)
            kc_log_warning("%s on %s failed as the run ended, too late for its %s pairs to be "
                           "scored again; to be sure of them, run again without it",
                           member->info.name, member->host.text,
                           kc_units_count(device->pairs).text);
    }
}

kc_status kc_engine_run(kc_engine *engine, const kc_task *task, kc_outcome *outcome,
                        kc_error *error)
{
    kc_outcome unused;
    kc_store store = {engine, task,
                      .header = {.matrix = task->matrix,
                                 .params = task->params,
                                 .selection = task->selection,
                                 .is_selected = task->pairs.kind != KC_PAIRS_ALL}};
    double start = kc_clock_now();
    outcome = outcome ? outcome : &unused;
    *outcome = (kc_outcome){0};
    KC_CHECK(kc_params_check(&task->params, error));
    KC_CHECK(kc_params_check_shape(&task->params, task->matrix->genes.count,
                                   task->matrix->samples.count, error));
    kc_params_normalise(&store.header.params);
    KC_CHECK(kc_engine_await_devices(engine, error));
    KC_CHECK(kc_stop_check(error));
    outcome->waiting_seconds = kc_clock_now() - start;

    kc_stop_on_signals(KC_STOP_AT_A_CHECK);
    kc_status status = carry_out(engine, &store, outcome, error);
    if (status != KC_OK && !task->journals && kc_journal_holds_work(&store.journal))
        kc_journal_advise(store.journal.path, error);
    outcome->borderline = store.borderline;
    outcome->file = store.written.summary;
    outcome->journal_edges = store.edges;
    outcome->journal_bytes = store.journal.length;
    kc_store_close(&store);
    kc_ranks_await(engine);
    if (kc_stop_check(&(kc_error){""}) == KC_OK)
        kc_stop_on_signals(KC_STOP_AT_ONCE);
    note_farewells(engine, status == KC_OK, outcome);
    outcome->total_seconds = kc_clock_now() - start;
    if (status == KC_OK && task->title && !task->output)
        kc_report_outcome(task->title, outcome);
    return status;
}
