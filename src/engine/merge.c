#include "engine/merge.h"

#include "core/clock.h"
#include "core/output.h"
#include "core/parallel.h"
#include "core/stop.h"
#include "engine/partners.h"
#include "engine/parts.h"
#include "engine/paths.h"
#include "engine/progress.h"
#include "engine/report.h"

#include <unistd.h>

static kc_status naming(const kc_part_file *file, kc_status status, kc_error *error)
{
    if (status != KC_OK)
        kc_error_prefix(error, "%s", file->path);
    return status;
}

static kc_status read_matrix(const kc_part_file *file, kc_matrix *matrix, kc_error *error)
{
    int descriptor;
    KC_CHECK(kc_parts_open(file, &descriptor, error));
    kc_status status =
        kc_scan_matrix(descriptor, &file->job, file->contents.matrix_offset, matrix, error);
    close(descriptor);
    return status;
}

/* Parts interleave, and there may be more of them than descriptors, so none stays open. Without
 * `edges`, it is a record of data. */
static kc_status read_record(const kc_parts *parts, const kc_part_record *record, kc_bytes *data,
                             kc_edges *edges, kc_error *error)
{
    const kc_part_file *file = &parts->files[record->file];
    int descriptor;
    KC_CHECK(kc_stop_check(error));
    KC_CHECK(naming(file, kc_parts_open(file, &descriptor, error), error));
    kc_status status =
        edges ? kc_scan_edges(descriptor, &file->job, record->offset, data, edges, error)
              : kc_scan_data(descriptor, &file->job, record->offset, data, error);
    close(descriptor);
    return naming(file, status, error);
}

static kc_status copy_edges(const kc_merge_request *request, const kc_parts *parts,
                            kc_edge_sink sink, kc_error *error)
{
    kc_status status = KC_OK;
    int64_t pairs = kc_pair_count(parts->first->job.genes), copied = 0;
    kc_progress progress = kc_progress_start(request->progress, pairs, pairs, kc_clock_now());
    kc_edges edges = kc_edges_empty(parts->first->job.samples);
    kc_bytes scratch = {0};
    for (size_t i = 0; i < parts->record_count; i++) {
        const kc_part_record *record = &parts->records[i];
        KC_TRY(read_record(parts, record, &scratch, &edges, error));
        KC_TRY(sink.append(sink.context, &edges, error));
        copied += (int64_t)edges.count;
        kc_progress_update(&progress, pairs, record->range.end, copied, kc_clock_now());
    }
cleanup:
    kc_edges_free(&edges);
    kc_bytes_free(&scratch);
    return status;
}

static kc_status write_network(const kc_merge_request *request, const kc_parts *parts, int threads,
                               kc_network_summary *summary, kc_error *error)
{
    kc_status status;
    const kc_run_job *job = &parts->first->job;
    kc_matrix matrix = {0};
    kc_file_sink file = {.path = request->output};
    kc_edge_sink sink = kc_sink_choose(request->sink, &file);
    kc_network_resources resources = {.threads = threads};
    kc_network_header header = {.matrix = &matrix,
                                .params = kc_run_job_params(job),
                                .selection = kc_run_job_selection(job),
                                .spec_version = (int32_t)job->spec_version};
    KC_TRY(naming(parts->first, read_matrix(parts->first, &matrix, error), error));
    KC_TRY(kc_budget_for_writing(&resources.memory, &header, threads, request->max_memory, error));
    KC_TRY(sink.open(sink.context, &header, resources, error));
    KC_TRY(copy_edges(request, parts, sink, error));
    KC_TRY(sink.commit(sink.context, summary, error));
cleanup:
    kc_network_writer_close(file.writer);
    kc_matrix_free(&matrix);
    return status;
}

typedef struct {
    const char *output;
    const kc_parts *parts;
    kc_outcome *outcome;
} partner_merge;

static kc_status merge_partners(kc_engine *engine, void *context, kc_error *error)
{
    kc_status status;
    const partner_merge *self = context;
    const kc_parts *parts = self->parts;
    const kc_run_job *job = &parts->first->job;
    kc_matrix matrix = {0};
    kc_nearest nearest = {0};
    kc_bytes data = {0};
    kc_task task = {&matrix, kc_run_job_params(job), .nearest = &nearest,
                    .selection = kc_run_job_selection(job), .output = self->output};
    if (job->spec_version != KC_SPEC_VERSION)
        return kc_fail(
            error, "%s: made by a kincc with another numeric spec; merge the parts with that one",
            parts->first->path);
    KC_TRY(naming(parts->first, read_matrix(parts->first, &matrix, error), error));
    KC_TRY(kc_nearest_create(&nearest, task.selection, job->genes, error));
    for (const kc_part_record *record = parts->records;
         record < parts->records + parts->record_count; record++) {
        KC_TRY(read_record(parts, record, &data, NULL, error));
        KC_TRY(naming(&parts->files[record->file],
                      kc_nearest_fill(&nearest, record->range, &data, error), error));
    }
    KC_TRY(kc_partners_write(engine, &task, self->outcome, error));
cleanup:
    kc_bytes_free(&data);
    kc_nearest_free(&nearest);
    kc_matrix_free(&matrix);
    return status;
}

kc_status kc_merge_run(const kc_merge_request *request, kc_outcome *outcome, kc_error *error)
{
    kc_status status;
    kc_parts parts;
    double started_at = kc_clock_now();
    int threads = request->threads > 0 ? request->threads : kc_parallel_cores();
    *outcome = (kc_outcome){0};
    for (int32_t i = 0; i < request->part_count; i++)
        KC_CHECK(kc_output_check_not_input(request->output, request->parts[i], error));
    KC_CHECK(kc_paths_check_output(request->output, NULL, error));
    kc_stop_on_signals(KC_STOP_AT_A_CHECK);
    KC_TRY(kc_parts_check(&parts, request->parts, request->part_count, threads, error));
    outcome->pairs = kc_pair_count(parts.first->job.genes);
    outcome->borderline = parts.borderline;
    kc_run_resources resources = {"cpu", .threads = threads, .max_memory = request->max_memory,
                                  .audit = true, .is_solo = true};
    KC_TRY(parts.first->job.pair_set == KC_PAIRS_BY_GENE
               ? kc_engine_launch(&resources, 0, merge_partners,
                                  &(partner_merge){request->output, &parts, outcome}, error)
               : write_network(request, &parts, threads, &outcome->file, error));
    outcome->peak_memory = kc_machine_memory_use().peak;
    outcome->total_seconds = kc_clock_now() - started_at;
    kc_report_merge(request->output, &parts.first->job, outcome);
cleanup:
    if (status != KC_OK && kc_stop_check(&(kc_error){""}) != KC_OK)
        kc_error_set(error, "%s; the parts are as they were: run the same command again",
                     error->message);
    kc_parts_free(&parts);
    return status;
}
