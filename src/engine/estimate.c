#include "engine/estimate.h"

#include "core/clock.h"
#include "core/model/ranges.h"
#include "core/output.h"
#include "core/scratch.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

/* One thread reads the journal and feeds the writer, however many compress. */
static const double serial_share_of_writing = 0.25;
/* For when the sample has too few to measure. */
static const double usual_edge_bytes = 8, usual_edge_seconds = 1e-7;
static const double usual_score_bytes = 4; /* with its rank */
/* Between every selected edge being chosen by both of its genes, and by one. */
static const double edges_per_choice = 0.75;
static const double timing_seconds = 1, drawing_seconds = 0.6;
enum { FEW_EDGES = 1000, TOO_FEW_EDGES = 25, FEW_DRAWN_EDGES = 100, MOST_SAMPLE_BYTES = 4 << 20 };

typedef struct {
    kc_engine *engine;
    const kc_task *task;
    kc_edges edges; /* in order, from whole stretches, so that they compress like the real ones */
    kc_outcome timed, drawn;
} trials;

typedef struct {
    double bytes, cpu_seconds;
} cost;

/* The costs of a network apart from its edges, and of each edge. */
typedef struct {
    cost fixed, edge;
} writing_costs;

static double cpu_clock(void)
{
    return kc_clock_read(CLOCK_PROCESS_CPUTIME_ID);
}

/* `edges_cost` leaves out the time that the matrix takes. */
static kc_status write_trial(const trials *self, const char *path, const kc_edges *edges,
                             cost *edges_cost, double *opening_seconds, kc_error *error)
{
    kc_status status;
    kc_network_header header = {.matrix = self->task->matrix,
                                .params = kc_run_job_params(&self->engine->order.job)};
    kc_network_resources resources = {
        self->engine->threads,
        KC_MAX(self->engine->order.budget.writer_bytes, kc_network_writer_least_memory(&header))};
    kc_network_writer *writer = NULL;
    kc_network_summary summary;
    double start = cpu_clock();
    KC_TRY(kc_network_writer_open(&writer, path, &header, resources, error));
    *opening_seconds = cpu_clock() - start;
    KC_TRY(kc_network_writer_append(writer, edges, error));
    KC_TRY(kc_network_writer_commit(writer, &summary, error));
    *edges_cost = (cost){(double)summary.file_bytes, cpu_clock() - start - *opening_seconds};
cleanup:
    kc_network_writer_close(writer);
    return status;
}

/* The first edges pay for structures that the later ones share, so it compares few with all. */
static kc_status compare_trials(const trials *self, const char *path, const kc_edges *sample,
                                writing_costs *costs, kc_error *error)
{
    kc_edges few = *sample;
    few.count = KC_MIN(sample->count / 4, FEW_EDGES);
    few.labels.length = 0;
    for (size_t i = 0; i < few.count; i++)
        few.labels.length += kc_edge_has_labels(&few.items[i]) ? few.label_bytes : 0;
    cost with_few, with_all;
    double opening_seconds;
    KC_CHECK(write_trial(self, path, &few, &with_few, &opening_seconds, error));
    costs->edge = (cost){usual_edge_bytes, usual_edge_seconds};
    if (few.count > TOO_FEW_EDGES) {
        KC_CHECK(write_trial(self, path, sample, &with_all, &opening_seconds, error));
        double further = (double)(sample->count - few.count);
        costs->edge = (cost){(with_all.bytes - with_few.bytes) / further,
                             fmax(0, with_all.cpu_seconds - with_few.cpu_seconds) / further};
    }
    costs->fixed = (cost){with_few.bytes - (double)few.count * costs->edge.bytes,
                          with_few.cpu_seconds + opening_seconds};
    return KC_OK;
}

static kc_status measure_writing(const trials *self, writing_costs *costs, kc_error *error)
{
    kc_status status;
    char *path = kc_memory_printf(error, "%s/kincc-trial-XXXXXX", kc_scratch_folder());
    if (!path)
        return KC_FAILED;
    int file = mkstemp(path);
    if (file >= 0) {
        close(file);
        status = compare_trials(self, path, &self->edges, costs, error);
        unlink(path);
    } else {
        status = kc_output_fail(path, errno, error);
    }
    if (status != KC_OK)
        kc_error_prefix(error, "a dry run writes a small trial network in TMPDIR");
    free(path);
    return status;
}

static double selected_edges(const kc_run_job *job, double edges)
{
    if (job->top_n > 0)
        return fmin(edges, (double)job->top_n);
    return job->top_k > 0
               ? fmin(edges, edges_per_choice * job->top_k * job->genes * (1 + job->sign))
               : edges;
}

static void estimate_disk(kc_estimate *estimate, const trials *self)
{
    const kc_run_job *job = &self->engine->order.job;
    const kc_outcome *timed = &self->timed, *seen = &self->drawn;
    /* Edges crowd in some rows, so single pairs tell more, unless the stretches had many more. */
    if (job->pair_set == KC_PAIRS_ALL &&
        (timed->pairs == estimate->pairs ||
         (seen->found_edges < FEW_DRAWN_EDGES && timed->pairs > 4 * seen->pairs)))
        seen = timed;
    estimate->sampled_pairs = seen->pairs;
    double found =
        (double)seen->found_edges / (double)KC_MAX(seen->pairs, 1) * (double)estimate->pairs;
    /* Of n edges in random order, k (1 + ln(n / k)) are among the best k when they come. */
    double kept = selected_edges(job, found), devices = self->engine->all.count;
    double journalled =
        found / devices > kept ? devices * kept * (1 + log(found / devices / kept)) : found;
    int64_t heads = (int64_t)sizeof *job;
    for (int i = 0; i < self->engine->all.count; i++)
        heads += self->engine->outcomes[i].chunks * (int64_t)sizeof(kc_journal_record);
    estimate->edges = job->parts > 0 ? journalled : kept;
    if (job->pair_set == KC_PAIRS_BY_GENE) {
        kc_places places = kc_nearest_places(kc_run_job_selection(job), job->genes);
        estimate->journal_bytes =
            2.0 * (double)estimate->pairs / (job->genes - 1) * (double)kc_places_bytes(places);
        return;
    }
    estimate->journal_bytes =
        journalled * (timed->journal_edges > 0
                          ? (double)(timed->journal_bytes - heads) / (double)timed->journal_edges
                          : usual_edge_bytes);
}

static kc_status conclude(kc_estimate *estimate, const trials *self, const kc_run_times *times,
                          kc_error *error)
{
    const kc_engine *engine = self->engine;
    const kc_run_job *job = &engine->order.job;
    double rate = 0, local_host_rate = 0;
    estimate_disk(estimate, self);
    for (int i = 0; i < engine->all.count; i++) {
        rate += engine->outcomes[i].rate;
        if (i < engine->local.count && engine->all.members[i].info.is_host_cpu)
            local_host_rate += engine->outcomes[i].rate;
    }
    double scoring = estimate->pairs > 0 ? (double)estimate->pairs / rate : 0;
    estimate->scoring_seconds = times->bounding + self->timed.preparing_seconds + scoring;
    estimate->total_seconds = times->startup + estimate->scoring_seconds;
    if (job->parts > 0) {
        estimate->output_bytes =
            estimate->journal_bytes + sizeof *job +
            (job->part == 0 ? (double)engine->order.budget.parts[KC_MEMORY_MATRIX] : 0);
        estimate->journal_bytes = 0;
        return KC_OK;
    }
    writing_costs costs = {0};
    KC_CHECK(measure_writing(self, &costs, error));
    if (job->rank_by == KC_TOP_BY_SCORE) { /* the partners' r is found last */
        costs.edge.bytes += usual_score_bytes;
        costs.edge.cpu_seconds +=
            self->drawn.busy_seconds * engine->threads / (double)KC_MAX(self->drawn.pairs, 1);
        costs.fixed.cpu_seconds += self->drawn.preparing_seconds * engine->threads;
    }
    estimate->output_bytes = costs.fixed.bytes + estimate->edges * costs.edge.bytes;
    double writing = costs.fixed.cpu_seconds + estimate->edges * costs.edge.cpu_seconds;
    /* The writer runs alongside, on cores that it takes from the master's own CPU workers. */
    double sharing_cores = scoring + writing / engine->threads * local_host_rate / rate;
    double writer_alone = writing * fmax(1.0 / engine->threads, serial_share_of_writing);
    estimate->total_seconds += fmax(sharing_cores, writer_alone) - scoring;
    return KC_OK;
}

static kc_status keep_edges(void *context, const kc_edges *edges, kc_error *error)
{
    kc_edges *kept = context;
    return kept->count * sizeof(kc_edge) + kept->labels.length < MOST_SAMPLE_BYTES
               ? kc_edges_append(kept, edges, error)
               : KC_OK;
}

kc_status kc_estimate_make(kc_estimate *estimate, kc_engine *engine, kc_task task,
                           const kc_run_times *times, kc_error *error)
{
    kc_status status;
    int32_t genes = task.matrix->genes.count;
    trials self = {engine, &task, .edges = kc_edges_empty(task.matrix->samples.count)};
    kc_ranges work = {0};
    kc_task drawing = {task.matrix, task.params, task.least_r,
                       .pairs = {KC_PAIRS_SAMPLE, .count = kc_pair_count(genes)},
                       .trial_seconds = drawing_seconds};
    task.output = NULL;
    task.trial_seconds = timing_seconds;
    kc_edge_sink keeper = {.append = keep_edges, .context = &self.edges};
    kc_nearest nearest = {0};
    task.nearest = task.pairs.kind == KC_PAIRS_BY_GENE ? &nearest : NULL;
    task.sink = task.nearest ? NULL : &keeper;
    KC_TRY(kc_ranges_add_part(&work, genes, task.part, task.parts, error));
    *estimate = (kc_estimate){.pairs = work.pairs};
    KC_TRY(kc_strata_create(&drawing.histogram, task.params.minsamp, error));
    /* If memory is what failed, the next trial will say how much the task needs. */
    if (kc_engine_run(engine, &drawing, &self.drawn, error) != KC_OK)
        self.drawn = (kc_outcome){0};
    free(drawing.histogram);
    KC_TRY(kc_engine_run(engine, &task, &self.timed, error));
    KC_TRY(conclude(estimate, &self, times, error));
cleanup:
    kc_ranges_free(&work);
    kc_nearest_free(&nearest);
    kc_edges_free(&self.edges);
    return status;
}
