#include "config.h"

#include "engine/report.h"

#include "core/json.h"
#include "core/log.h"
#include "core/output.h"
#include "core/units.h"
#include "engine/paths.h"
#include "io/network/describe.h"

#include <string.h>

enum { REPORT_VERSION = 1, REPORT_DIGITS = 15 };

json_t *kc_report_seconds(double seconds)
{
    return json_real(round(seconds * 1e6) / 1e6);
}

json_t *kc_report_join(json_t *object, json_t *more)
{
    if (json_object_update_new(object, more) == 0)
        return object;
    json_decref(object);
    return NULL;
}

/* clang-format off */
json_t *kc_report_of_job(const char *command, const kc_run_job *job)
{
    kc_params params = kc_run_job_params(job);
    json_t *options = kc_network_options_as_json(&params, kc_run_job_selection(job));
    return json_pack("{si ss ss si si si so so}",
        "report_version", REPORT_VERSION, "command", command,
        "kincc", PACKAGE_VERSION, "spec_version", (int)job->spec_version,
        "genes", job->genes, "samples", job->samples, "options", options,
        "chunk", job->parts ? json_pack("[ii]", job->part, job->parts) : json_null());
}

json_t *kc_report_of_device(const kc_set_device *member)
{
    return json_pack("{so ss si si si sI}",
        "device", kc_json_text(member->info.name), "backend", kc_backend_names[member->info.backend],
        "rank", member->rank, "slots", member->plan.slots, "slices", member->plan.slices,
        "device_bytes", (json_int_t)member->plan.device_bytes);
}

static json_t *describe_worker(const kc_set_device *member, const kc_device_outcome *device)
{
    const kc_farewell *farewell = &device->farewell;
    json_t *worker = kc_report_join(kc_report_of_device(member), json_pack("{so sI sI so so sb so sI}",
        "host", kc_json_text(member->host.text),
        "pairs", (json_int_t)device->pairs, "chunks", (json_int_t)device->chunks,
        "busy_seconds", kc_report_seconds(device->busy_seconds),
        "useful_seconds", kc_report_seconds(device->useful_seconds),
        "dropped", device->fault != NULL, "fault", kc_json_text(device->fault),
        "peak_memory_bytes", (json_int_t)farewell->peak_memory));
    if (!farewell->has_totals)
        return worker;
    return kc_report_join(worker, json_pack("{sI so sI}",
        "audited_pairs", (json_int_t)farewell->totals.audited_pairs,
        "audit_seconds", kc_report_seconds(farewell->totals.audit_seconds),
        "screened_out", (json_int_t)farewell->totals.screened_out));
}

static json_t *describe_outcome(const char *command, const char *output, const kc_run_job *job,
                                const kc_outcome *outcome)
{
    return kc_report_join(kc_report_of_job(command, job), json_pack("{so sI sI s{sI sI} so sI sI so}",
        "output", kc_json_text(output),
        "pairs", (json_int_t)outcome->pairs, "edges", (json_int_t)outcome->file.edges,
        "borderline", "kept", (json_int_t)outcome->borderline.kept,
                      "dropped", (json_int_t)outcome->borderline.dropped,
        "digest", kc_json_text(outcome->file.digest[0] ? outcome->file.digest : NULL),
        "file_bytes", (json_int_t)outcome->file.file_bytes,
        "peak_memory_bytes", (json_int_t)outcome->peak_memory,
        "total_seconds", kc_report_seconds(outcome->total_seconds)));
}

static json_t *describe_run(const kc_engine *engine, const char *input, const kc_run_times *times,
                            const kc_outcome *outcome, json_t *workers)
{
    return json_pack("{so so so so so so si sI sI sI so}",
        "input", kc_json_text(input),
        "reading_seconds", kc_report_seconds(times->reading),
        "startup_seconds", kc_report_seconds(times->startup),
        "preparing_seconds", kc_report_seconds(outcome->preparing_seconds),
        "scoring_seconds", kc_report_seconds(outcome->preparing_seconds + outcome->busy_seconds),
        "finishing_seconds", kc_report_seconds(outcome->finishing_seconds),
        "ranks", engine->comm->ranks,
        "memory_limit_bytes", (json_int_t)engine->order.budget.limit.bytes,
        "resumed_pairs", (json_int_t)outcome->resumed_pairs,
        "redealt_chunks", (json_int_t)outcome->redealt_chunks,
        "workers", workers);
}
/* clang-format on */

void kc_report_print(const json_t *report, FILE *stream)
{
    json_dumpf(report, stream, JSON_INDENT(2) | JSON_REAL_PRECISION(REPORT_DIGITS));
    fputc('\n', stream);
}

static kc_status save(const char *output, const json_t *report, kc_error *error)
{
    kc_status status;
    kc_output file = {0};
    char *path = kc_memory_printf(error, "%s" KC_REPORT_SUFFIX, output);
    KC_TRY(path && report ? KC_OK : kc_fail(error, "out of memory"));
    KC_TRY(kc_output_open(&file, path, error));
    kc_report_print(report, file.stream);
    KC_TRY(kc_output_commit(&file, error));
cleanup:
    free(path);
    return status;
}

static void log_outcome(const char *title, const kc_outcome *outcome, bool has_edges)
{
    double rate = (double)(outcome->pairs - outcome->resumed_pairs) / outcome->total_seconds;
    char edges[64] = "";
    if (has_edges)
        snprintf(edges, sizeof edges, ", %s edges", kc_units_count(outcome->file.edges).text);
    kc_log_info("%s: %s pairs%s in %s, %.3g pairs/s, peak memory %s", title,
                kc_units_count(outcome->pairs).text, edges,
                kc_units_seconds(outcome->total_seconds).text, rate,
                kc_units_bytes((double)outcome->peak_memory).text);
}

void kc_report_outcome(const char *title, const kc_outcome *outcome)
{
    log_outcome(title, outcome, true);
}

/* Takes over the report. */
static void conclude(const char *output, json_t *report, const kc_outcome *outcome, bool has_edges)
{
    kc_error error;
    if (save(output, report, &error) != KC_OK)
        kc_log_warning("the output is whole, but has no run report: %s", error.message);
    json_decref(report);
    log_outcome(output, outcome, has_edges);
}

json_t *kc_report_of_workers(const kc_engine *engine)
{
    json_t *workers = json_array();
    for (int i = 0; i < engine->all.count; i++)
        json_array_append_new(workers,
                              describe_worker(&engine->all.members[i], &engine->outcomes[i]));
    return workers;
}

void kc_report_run(const kc_engine *engine, const char *input, const char *output,
                   const kc_run_times *times, const kc_outcome *outcome, json_t *workers)
{
    json_t *report =
        kc_report_join(describe_outcome("similarity", output, &engine->order.job, outcome),
                       describe_run(engine, input, times, outcome, json_incref(workers)));
    /* Such a part holds each gene's partners, of which the merge makes edges. */
    bool holds_partners = engine->order.job.parts && engine->order.pairs.kind == KC_PAIRS_BY_GENE;
    conclude(output, report, outcome, !holds_partners);
}

void kc_report_merge(const char *output, const kc_run_job *job, const kc_outcome *outcome)
{
    kc_run_job whole = *job;
    whole.parts = 0;
    json_t *report = kc_report_join(describe_outcome("merge", output, &whole, outcome),
                                    json_pack("{si}", "parts", job->parts));
    conclude(output, report, outcome, true);
}
