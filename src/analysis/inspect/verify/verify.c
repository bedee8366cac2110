#include "analysis/inspect/verify/verify.h"

#include "analysis/edge_pass/input.h"
#include "analysis/inspect/recompute.h"
#include "analysis/inspect/standings.h"
#include "analysis/inspect/verify/sample.h"
#include "core/clock.h"
#include "core/log.h"
#include "core/model/exact.h"
#include "core/parallel.h"

#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

enum { TASK_BYTES = 32 << 20, TASKS_A_WORKER = 16, SAMPLED_PAIRS_A_TASK = 64 };

/* One slot of one device. */
typedef struct {
    kc_device *device;
    int slot;
    kc_network_reader *reader;
    kc_edges stored, computed, scratch;
    int64_t stored_pairs;
    kc_findings findings;
} worker;

typedef struct {
    kc_network_reader *reader;
    const kc_network_info *info;
    bool of_clusters; /* in a joined network */
    kc_params params;
    kc_cutoffs *cutoffs;
    kc_standings standings; /* if the pairs were selected by score */
    kc_pair_sample sample;  /* empty when every pair is recomputed */
    kc_gene_table *table;
    kc_device *devices[KC_MAX_DEVICES];
    worker *workers;
    size_t worker_count, worker_capacity;
    int64_t pairs, task_pairs;
    atomic_llong pairs_done;
    double started, last_report;
} job;

static kc_status add_workers(job *j, kc_device *device, int slots, kc_error *error)
{
    for (int slot = 0; slot < slots; slot++) {
        KC_CHECK(kc_memory_reserve(&j->workers, &j->worker_capacity, j->worker_count + 1,
                                   sizeof *j->workers, error));
        kc_edges empty = kc_edges_empty(j->info->samples.count);
        worker *w = &j->workers[j->worker_count++];
        *w = (worker){device, slot, .stored = empty, .computed = empty, .scratch = empty};
        w->findings.allow_missing = kc_recompute_is_filtered(j->info);
        KC_CHECK(kc_network_reader_clone(&w->reader, j->reader, error));
    }
    return KC_OK;
}

/* Also raises the size of a task to what keeps every device busy. */
static kc_status start_devices(job *j, const kc_device_list *found, int threads, kc_error *error)
{
    for (int i = 0; i < found->count; i++) {
        kc_device_plan plan;
        kc_device_options options = {.threads = threads};
        KC_CHECK(kc_device_open(&j->devices[i], &found->items[i], error));
        KC_CHECK(kc_device_load(j->devices[i], j->table, &options, &plan, error));
        KC_CHECK(add_workers(j, j->devices[i], plan.slots, error));
        j->task_pairs = KC_MAX(j->task_pairs, plan.batch_pairs);
        kc_log_info("recomputing on %s", found->items[i].name);
    }
    return KC_OK;
}

static void release(job *j)
{
    for (size_t i = 0; i < j->worker_count; i++) {
        kc_network_reader_close(j->workers[i].reader);
        kc_edges_free(&j->workers[i].stored);
        kc_edges_free(&j->workers[i].computed);
        kc_edges_free(&j->workers[i].scratch);
    }
    for (int i = 0; i < KC_MAX_DEVICES; i++)
        kc_device_close(j->devices[i]);
    free(j->workers);
    free(j->table);
    kc_pair_sample_free(&j->sample);
    kc_cutoffs_free(j->cutoffs);
    kc_standings_free(&j->standings);
}

/* Turns the device's edges, in `scratch`, into those that the file should hold. */
static kc_status finish_edges(const job *j, worker *w, kc_error *error)
{
    kc_borderline_counts borderline = {0};
    kc_exact_settle(j->table, &w->scratch, &borderline);
    kc_edges_clear(&w->computed);
    size_t offset = 0;
    for (size_t i = 0; i < w->scratch.count; i++) {
        kc_edge edge = w->scratch.items[i];
        const uint8_t *labels = kc_edges_next_labels(&w->scratch, &edge, &offset);
        if (j->sample.count > 0) {
            kc_pair pair = kc_pair_sample_restore(&j->sample, edge.source, edge.target);
            edge.source = pair.source;
            edge.target = pair.target;
        }
        if (j->standings.lists
                ? kc_standings_of_pair(&j->standings, (kc_pair){edge.source, edge.target}).place > 0
                : kc_cutoffs_admit(j->cutoffs, &edge))
            KC_CHECK(kc_edges_add(&w->computed, &edge, labels, error));
    }
    return KC_OK;
}

static kc_status fetch_sampled(const job *j, worker *w, kc_pair_range range, kc_error *error)
{
    const kc_pair *pairs = j->sample.pairs + range.begin;
    size_t count = (size_t)(range.end - range.begin);
    kc_edges_clear(&w->stored);
    for (size_t i = 0; i < count; i++) {
        kc_pair pair = kc_pair_sample_restore(&j->sample, pairs[i].source, pairs[i].target);
        KC_CHECK(kc_network_reader_pair(w->reader, pair, &w->scratch, error));
        KC_CHECK(kc_edges_append(&w->stored, &w->scratch, error));
    }
    return kc_device_score_pairs(w->device, w->slot, pairs, count, &w->scratch, error);
}

static kc_status fetch_range(const job *j, worker *w, kc_pair_range range, kc_error *error)
{
    int64_t begin = 0, end = j->info->edges;
    if (range.begin > 0)
        KC_CHECK(kc_network_reader_locate(w->reader, kc_pair_at(range.begin), &begin, error));
    if (range.end < j->pairs)
        KC_CHECK(kc_network_reader_locate(w->reader, kc_pair_at(range.end), &end, error));
    KC_CHECK(kc_network_reader_rows(w->reader, begin, end, &w->stored, error));
    return kc_device_score(w->device, w->slot, range, &w->scratch, error);
}

static void report_progress(job *j, int64_t done)
{
    bool on_terminal = isatty(STDERR_FILENO);
    double now = kc_clock_now();
    if (now - j->last_report < (on_terminal ? 1 : 30))
        return;
    j->last_report = now;
    double share = (double)done / (double)j->pairs;
    (on_terminal ? kc_log_status : kc_log_info)("recomputed %.1f%%; about %.0f s left", 100 * share,
                                                (now - j->started) * (1 - share) / share);
}

static kc_status check_scores(const job *j, worker *w, kc_error *error)
{
    kc_pass_input input = kc_pass_borrow(w->reader, 1);
    int32_t columns[] = {kc_pass_find_column(&input, KC_SCORE_COLUMN),
                         kc_pass_find_column(&input, KC_RANK_COLUMN)};
    for (const kc_edge *edge = w->stored.items; edge < w->stored.items + w->stored.count; edge++) {
        kc_pair pair = {edge->source, edge->target};
        kc_standing right = kc_standings_of_pair(&j->standings, pair);
        double stored[] = {NAN, NAN};
        int64_t row;
        KC_CHECK(kc_network_reader_locate(w->reader, pair, &row, error));
        for (size_t c = 0; c < KC_COUNT_OF(columns) && columns[c] >= 0; c++)
            KC_CHECK(
                kc_network_reader_extra(w->reader, columns[c], row, row + 1, &stored[c], error));
        if (right.place > 0 && (stored[0] != right.score || stored[1] != right.place))
            kc_findings_add(&w->findings, KC_FINDING_SCORE, edge, &(kc_edge){.r = right.score});
    }
    return KC_OK;
}

static kc_status check_task(void *context, int64_t index, int thread, kc_error *error)
{
    job *j = context;
    worker *w = &j->workers[thread];
    kc_pair_range range = {index * j->task_pairs, KC_MIN((index + 1) * j->task_pairs, j->pairs)};
    KC_CHECK((j->sample.count > 0 ? fetch_sampled : fetch_range)(j, w, range, error));
    KC_CHECK(finish_edges(j, w, error));
    const kc_edge *edges = w->stored.items;
    for (size_t i = 0; i < w->stored.count; i++)
        w->stored_pairs += i == 0 || edges[i].source != edges[i - 1].source ||
                           edges[i].target != edges[i - 1].target;
    kc_recompute_keep_part(j->info, j->of_clusters, &w->stored);
    kc_findings_compare(&w->findings, &w->stored, &w->computed);
    if (j->standings.lists)
        KC_CHECK(check_scores(j, w, error));
    int64_t done = atomic_fetch_add(&j->pairs_done, range.end - range.begin);
    if (thread == 0)
        report_progress(j, done + range.end - range.begin);
    return KC_OK;
}

static kc_status prepare_every_pair(job *j, int threads, kc_error *error)
{
    kc_matrix matrix = {0};
    KC_CHECK(kc_network_reader_matrix(j->reader, threads, &matrix, error));
    kc_status status = kc_gene_table_create(&j->table, &matrix, &j->params, KC_GENE_TABLE_SCREENED,
                                            threads, error);
    kc_matrix_free(&matrix);

    size_t edge_bytes = sizeof(kc_edge);
    if (j->params.clusmethod != KC_CLUSTER_NONE)
        edge_bytes += kc_edges_label_bytes(j->info->samples.count);
    j->pairs = kc_pair_count(j->info->genes.count);
    j->task_pairs =
        KC_MIN(j->pairs / (TASKS_A_WORKER * threads) + 1, (int64_t)(TASK_BYTES / edge_bytes));
    return status;
}

static kc_status prepare_sample(job *j, int64_t wanted, uint64_t seed, int threads, kc_error *error)
{
    KC_CHECK(kc_pair_sample_draw(&j->sample, j->reader, wanted, seed, error));
    j->pairs = (int64_t)j->sample.count;
    j->task_pairs = KC_MAX(j->pairs / (TASKS_A_WORKER * threads), SAMPLED_PAIRS_A_TASK);
    return kc_gene_table_create(&j->table, &j->sample.matrix, &j->params, KC_GENE_TABLE_PLAIN,
                                threads, error);
}

/* A pair's cost grows with its samples. The count is no matter of speed, so a seed repeats. */
static int64_t default_pairs(const kc_network_info *info)
{
    int64_t pairs = KC_MIN(10000, 2000000 / info->samples.count);
    if (info->selection.rank_by == KC_TOP_BY_SCORE) /* each of its genes meets all others */
        pairs = KC_MIN(pairs, 50000000000 / info->genes.count / info->samples.count);
    return KC_MAX(128, pairs);
}

static kc_status recompute(kc_network_reader *reader, const kc_verify_options *options,
                           const kc_device_list *found, int threads, bool of_clusters,
                           kc_verify_result *result, kc_error *error)
{
    kc_status status;
    job j = {.reader = reader, .info = kc_network_reader_info(reader), .of_clusters = of_clusters};
    j.params = kc_recompute_params(j.info, of_clusters);
    int64_t wanted = options->pairs ? options->pairs : default_pairs(j.info);
    result->every_pair = options->full || kc_pair_count(j.info->genes.count) <= 2 * wanted;
    KC_TRY(kc_network_reader_cutoffs(reader, &j.cutoffs, error));
    KC_TRY(result->every_pair
               ? prepare_every_pair(&j, threads, error)
               : prepare_sample(&j, wanted, (uint64_t)options->seed, threads, error));
    if (j.info->selection.rank_by == KC_TOP_BY_SCORE && !of_clusters)
        KC_TRY(kc_standings_find(&j.standings, reader, j.sample.genes, j.sample.matrix.genes.count,
                                 j.info->selection.top_k, found->items, threads, error));
    KC_TRY(start_devices(&j, found, threads, error));

    j.started = j.last_report = kc_clock_now();
    KC_TRY(kc_parallel_for((int)j.worker_count, KC_DIVIDE_UP(j.pairs, j.task_pairs), check_task, &j,
                           error));
    result->stored_pairs = 0; /* both parts have the same pairs */
    for (size_t i = 0; i < j.worker_count; i++) {
        result->stored_pairs += j.workers[i].stored_pairs;
        kc_findings_merge(&result->findings, &j.workers[i].findings);
    }
    result->absent_pairs = j.pairs - result->stored_pairs;
    result->recomputed = true;
cleanup:
    release(&j);
    return status;
}

kc_status kc_verify_run(kc_network_reader *reader, const char *path,
                        const kc_verify_options *options, kc_verify_result *result, kc_error *error)
{
    kc_device_list found;
    int threads = options->threads > 0 ? options->threads : kc_parallel_cores();
    *result = (kc_verify_result){.whole_file = options->full};
    KC_CHECK(
        kc_device_find((kc_backend_kind)options->backend, (kc_isa)options->isa, &found, error));

    kc_status status =
        options->full ? kc_network_reader_check(reader, threads, &result->damage)
                      : kc_network_reader_check_quickly(reader, threads, (uint64_t)options->seed,
                                                        &result->whole_file, &result->damage);
    result->damaged = status != KC_OK;

    if (kc_network_reader_info(reader)->origin == KC_ORIGIN_IMPORTED)
        return KC_OK;

    /* An edited file is often still readable, and then recomputing names the edges. */
    status = kc_recompute_check(kc_network_reader_info(reader), path, error);
    if (status == KC_OK)
        status = recompute(reader, options, &found, threads, false, result, error);
    if (status == KC_OK && kc_network_reader_info(reader)->params.is_joined)
        status = recompute(reader, options, &found, threads, true, result, error);
    if (status == KC_OK || !result->damaged)
        return status;
    if (strcmp(error->message, result->damage.message) != 0)
        kc_log_warning("%s", error->message);
    return KC_OK;
}
