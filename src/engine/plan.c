#include "engine/plan.h"

#include "core/units.h"
#include "engine/estimate.h"

static const char *const screen_names[] = {"none", "complete", "masked"};

static int64_t count_missing(const kc_matrix *matrix)
{
    int64_t missing = 0;
    for (size_t i = 0; i < (size_t)matrix->genes.count * (size_t)matrix->samples.count; i++)
        missing += isnan(matrix->values[i]) != 0;
    return missing;
}

static void print_devices(FILE *stream, const kc_engine *engine)
{
    fputs("Devices\n", stream);
    for (int i = 0; i < engine->all.count; i++) {
        const kc_set_device *member = &engine->all.members[i];
        fputs("  ", stream);
        if (engine->comm->ranks > 1)
            fprintf(stream, "rank %d: ", member->rank);
        fprintf(stream, "%s: %d %s%s, %d slice%s", member->info.name, member->plan.slots,
                member->info.backend == KC_BACKEND_CPU ? "thread" : "slot",
                member->plan.slots == 1 ? "" : "s", member->plan.slices,
                member->plan.slices == 1 ? "" : "s");
        if (member->plan.device_bytes > 0)
            fprintf(stream, ", %s on the device",
                    kc_units_bytes((double)member->plan.device_bytes).text);
        fprintf(stream, ", %.3g pairs/s\n", engine->outcomes[i].rate);
    }
}

static void print_text(FILE *stream, const kc_engine *engine, const kc_matrix *matrix,
                       const kc_estimate *estimate)
{
    const kc_budget *budget = &engine->order.budget;
    fprintf(stream, "Job\n  matrix    %s genes by %s samples, with %s missing values\n",
            kc_units_count(engine->order.job.genes).text,
            kc_units_count(engine->order.job.samples).text,
            kc_units_count(count_missing(matrix)).text);
    fprintf(stream, "  pairs     %s", kc_units_count(estimate->pairs).text);
    if (engine->order.job.parts > 0)
        fprintf(stream, " in chunk %d/%d", engine->order.job.part, engine->order.job.parts);
    fprintf(stream, "\n  screen    %s\n", screen_names[engine->screen]);
    print_devices(stream, engine);
    fprintf(stream, "Memory%s\n", engine->comm->ranks > 1 ? " on the machine of rank 0" : "");
    for (int part = 0; part < KC_MEMORY_PARTS; part++)
        fprintf(stream, "  %-10s%s\n", kc_memory_part_names[part],
                kc_units_bytes((double)budget->parts[part]).text);
    fprintf(stream, "  total     at most %s, of the %s that %s allows\n",
            kc_units_bytes((double)budget->total).text,
            kc_units_bytes((double)budget->limit.bytes).text, budget->limit.source);
    fprintf(stream, "  least     --max-memory %zuM\n", budget->least >> 20);
    fprintf(stream, "Estimates, from %s pairs\n", kc_units_count(estimate->sampled_pairs).text);
    fprintf(stream, "  time      %s, of which scoring %s\n",
            kc_units_seconds(estimate->total_seconds).text,
            kc_units_seconds(estimate->scoring_seconds).text);
    if (estimate->edges == 0 && estimate->sampled_pairs < estimate->pairs)
        fprintf(stream, "  edges     none in the sample, so probably under %s\n",
                kc_units_count(3 * estimate->pairs / KC_MAX(estimate->sampled_pairs, 1)).text);
    else
        fprintf(stream, "  edges     %s\n", kc_units_count(llround(estimate->edges)).text);
    fprintf(stream, "  disk      %s", kc_units_bytes(estimate->output_bytes).text);
    if (estimate->journal_bytes > 0)
        fprintf(stream, ", and %s for the journal until the end",
                kc_units_bytes(estimate->journal_bytes).text);
    fputc('\n', stream);
}

static json_t *whole(double value)
{
    return json_integer(llround(value));
}

/* clang-format off */
static json_t *describe(const kc_engine *engine, const kc_matrix *matrix, const kc_estimate *estimate)
{
    const kc_budget *budget = &engine->order.budget;
    const kc_run_job *job = &engine->order.job;
    json_t *workers = json_array(), *parts = json_object();
    for (int i = 0; i < engine->all.count; i++)
        json_array_append_new(workers, kc_report_join(kc_report_of_device(&engine->all.members[i]),
            json_pack("{so}", "pairs_per_second", whole(engine->outcomes[i].rate))));
    for (int part = 0; part < KC_MEMORY_PARTS; part++)
        json_object_set_new(parts, kc_memory_part_names[part], whole((double)budget->parts[part]));
    json_t *memory = json_pack("{so sI sI sI ss}",
        "part_bytes", parts, "total_bytes", (json_int_t)budget->total,
        "least_bytes", (json_int_t)budget->least,
        "limit_bytes", (json_int_t)budget->limit.bytes, "limit_source", budget->limit.source);
    json_t *figures = json_pack("{sI so so so so so}",
        "sampled_pairs", (json_int_t)estimate->sampled_pairs, "edges", whole(estimate->edges),
        "scoring_seconds", kc_report_seconds(estimate->scoring_seconds),
        "total_seconds", kc_report_seconds(estimate->total_seconds),
        "file_bytes", whole(estimate->output_bytes),
        "journal_bytes", whole(estimate->journal_bytes));
    return kc_report_join(kc_report_of_job("similarity --dry-run", job),
        json_pack("{sI sI ss si so so so}",
            "missing_values", (json_int_t)count_missing(matrix),
            "pairs", (json_int_t)estimate->pairs, "screen", screen_names[engine->screen],
            "ranks", engine->comm->ranks, "workers", workers,
            "memory", memory, "estimate", figures));
}
/* clang-format on */

kc_status kc_plan_print(kc_engine *engine, kc_task task, const kc_run_times *times,
                        const kc_later_work *later, bool as_json, FILE *stream, kc_error *error)
{
    kc_estimate estimate;
    KC_CHECK(kc_estimate_make(&estimate, engine, task, times, error));
    if (later) {
        estimate.total_seconds += later->seconds;
        estimate.output_bytes += later->bytes;
        estimate.edges = later->edges;
    }
    if (!as_json) {
        print_text(stream, engine, task.matrix, &estimate);
        return KC_OK;
    }
    json_t *plan = describe(engine, task.matrix, &estimate);
    if (!plan)
        return kc_fail(error, "out of memory");
    kc_report_print(plan, stream);
    json_decref(plan);
    return KC_OK;
}
