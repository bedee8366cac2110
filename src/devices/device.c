/* A device: a back end, with a pipeline and an auditor for each of its slots. */
#include "core/clock.h"
#include "devices/best.h"
#include "devices/known_answer.h"
#include "devices/pipeline.h"
#include "devices/registry.h"

#include <stdatomic.h>
#include <unistd.h>

typedef struct {
    kc_pipeline pipeline;
    kc_auditor auditor;
} device_slot;

struct kc_device {
    kc_device_info info;
    const kc_backend_ops *calls;
    void *backend;
    kc_gene_table *test_table;
    bool tested; /* until then, errors are reported as a failed test */
    kc_fault fault;

    kc_backend_plan plan;
    bool audit;
    kc_canary_pairs canaries;
    int slot_count;
    device_slot *slots;
    atomic_int_fast64_t chunks;
};

static kc_status named(const kc_device *device, kc_status status, kc_error *error)
{
    if (status != KC_OK && device->tested)
        kc_error_prefix(error, "%s", device->info.name);
    return status;
}

static kc_device_plan whole_plan(const kc_backend_plan *plan, const kc_gene_table *table,
                                 bool audit)
{
    kc_device_plan whole = plan->device;
    size_t list_bytes = ((size_t)plan->list_pairs + KC_CANARY_PAIRS) * sizeof(kc_pair);
    whole.host_bytes += (size_t)whole.slots * (list_bytes + (audit ? kc_auditor_bytes(table) : 0));
    return whole;
}

kc_status kc_device_make_plan(const kc_device_info *info, const kc_gene_table *table,
                              const kc_device_options *options, kc_device_plan *plan,
                              kc_error *error)
{
    const kc_backend_ops *calls;
    kc_backend_plan backend_plan;
    KC_CHECK(kc_registry_ops(info->backend, &calls, error));
    if (calls->make_plan(info, table, options, &backend_plan, error) != KC_OK) {
        kc_error_prefix(error, "%s", info->name);
        return KC_FAILED;
    }
    *plan = whole_plan(&backend_plan, table, options->audit);
    return KC_OK;
}

static kc_status start(kc_device *device, kc_error *error)
{
    static atomic_bool has_passed[KC_BACKEND_OPENCL + 1][KC_ISA_AVX512 + 1][KC_MAX_DEVICES];
    const kc_device_info *info = &device->info;
    atomic_bool *is_known_good = &has_passed[info->backend][info->isa][info->index];
    kc_error cause;
    KC_CHECK(kc_fault_read(info->backend, &device->fault, error));
    KC_CHECK(kc_registry_ops(info->backend, &device->calls, error));
    KC_CHECK(device->calls->open(&device->backend, info, error));
    if (!*is_known_good && kc_known_answer_test(device, &device->test_table, &cause) != KC_OK)
        return kc_fail(error,
                       "it failed the known-answer test: %.1500s; update its driver, or leave it "
                       "out with --backend",
                       cause.message);
    *is_known_good = device->tested = true;
    return KC_OK;
}

kc_status kc_device_open(kc_device **device, const kc_device_info *info, kc_error *error)
{
    KC_CHECK(KC_ALLOCATE(*device, 1, error));
    (*device)->info = *info;
    if (start(*device, error) == KC_OK)
        return KC_OK;
    kc_error_prefix(error, "%s", info->name);
    kc_device_close(*device);
    *device = NULL;
    return KC_FAILED;
}

kc_status kc_device_open_cpu(kc_device **device, kc_isa isa, kc_error *error)
{
    kc_device_list found;
    KC_CHECK(kc_device_find(KC_BACKEND_CPU, isa, &found, error));
    return kc_device_open(device, found.items, error);
}

static void close_slots(kc_device *device)
{
    for (int s = 0; s < device->slot_count; s++) {
        free(device->slots[s].pipeline.list);
        kc_edges_free(&device->slots[s].pipeline.by_slice);
        kc_auditor_close(&device->slots[s].auditor);
    }
    free(device->slots);
    kc_edges_free(&device->canaries.edges);
    device->slots = NULL;
    device->slot_count = device->canaries.count = 0;
}

static kc_status open_slots(kc_device *device, const kc_gene_table *table, kc_error *error)
{
    KC_CHECK(KC_ALLOCATE(device->slots, device->plan.device.slots, error));
    device->slot_count = device->plan.device.slots;
    for (int s = 0; s < device->slot_count; s++) {
        device_slot *slot = &device->slots[s];
        slot->pipeline = (kc_pipeline){.calls = device->calls,
                                       .backend = device->backend,
                                       .slot = s,
                                       .table = table,
                                       .plan = &device->plan,
                                       .canaries = &device->canaries,
                                       .by_slice = kc_edges_empty(table->job.samples)};
        KC_CHECK(
            KC_ALLOCATE(slot->pipeline.list, device->plan.list_pairs + KC_CANARY_PAIRS, error));
        if (device->audit)
            KC_CHECK(kc_auditor_open(&slot->auditor, &device->info, table, error));
    }
    return device->audit
               ? kc_auditor_choose_canaries(&device->slots[0].auditor, &device->canaries, error)
               : KC_OK;
}

kc_status kc_device_load(kc_device *device, const kc_gene_table *table,
                         const kc_device_options *options, kc_device_plan *plan, kc_error *error)
{
    close_slots(device);
    device->audit = options->audit;
    device->chunks = 0;
    kc_status status = device->calls->load(device->backend, table, options, &device->plan, error);
    if (status == KC_OK)
        status = open_slots(device, table, error);
    if (status == KC_OK)
        *plan = whole_plan(&device->plan, table, options->audit);
    return named(device, status, error);
}

static kc_status begin_chunk(kc_device *device, kc_pipeline *pipeline, kc_edges *edges,
                             kc_error *error)
{
    bool due = device->tested && device->chunks++ >= device->fault.from_chunk;
    pipeline->fault =
        due || device->fault.kind == KC_FAULT_START ? device->fault.kind : KC_FAULT_NONE;
    kc_edges_clear(edges);
    edges->label_bytes = pipeline->by_slice.label_bytes;
    while (pipeline->fault == KC_FAULT_STALL)
        pause();
    return pipeline->fault == KC_FAULT_ERROR
               ? kc_fail(error, "an error was injected through KINCC_FAULT")
               : KC_OK;
}

kc_status kc_device_score_some(kc_device *device, int slot, kc_pair_range *range, size_t most_bytes,
                               kc_edges *edges, kc_error *error)
{
    kc_status status;
    device_slot *own = &device->slots[slot];
    double start_time = kc_clock_now();
    KC_TRY(begin_chunk(device, &own->pipeline, edges, error));
    KC_TRY(kc_pipeline_score(&own->pipeline, range, most_bytes, edges, error));
    if (device->audit)
        KC_TRY(kc_auditor_check(&own->auditor, NULL, *range, edges, kc_clock_now() - start_time,
                                error));
cleanup:
    return named(device, status, error);
}

kc_status kc_device_score(kc_device *device, int slot, kc_pair_range range, kc_edges *edges,
                          kc_error *error)
{
    return kc_device_score_some(device, slot, &range, SIZE_MAX, edges, error);
}

kc_status kc_device_score_pairs(kc_device *device, int slot, const kc_pair *pairs, size_t count,
                                kc_edges *edges, kc_error *error)
{
    kc_status status;
    device_slot *own = &device->slots[slot];
    double start_time = kc_clock_now();
    KC_TRY(begin_chunk(device, &own->pipeline, edges, error));
    KC_TRY(kc_pipeline_score_pairs(&own->pipeline, pairs, count, edges, error));
    if (device->audit)
        KC_TRY(kc_auditor_check(&own->auditor, pairs, (kc_pair_range){0, (int64_t)count}, edges,
                                kc_clock_now() - start_time, error));
cleanup:
    return named(device, status, error);
}

kc_status kc_device_find_best(kc_device *device, int slot, kc_best_request request,
                              kc_partner *best, kc_error *error)
{
    kc_status status;
    device_slot *own = &device->slots[slot];
    double start_time = kc_clock_now();
    KC_TRY(begin_chunk(device, &own->pipeline, &own->pipeline.by_slice, error));
    KC_TRY(kc_best_find(&own->pipeline, request, best, error));
    if (device->audit)
        KC_TRY(kc_auditor_check_best(&own->auditor, request, best, kc_clock_now() - start_time,
                                     error));
cleanup:
    return named(device, status, error);
}

kc_device_totals kc_device_get_totals(const kc_device *device)
{
    kc_device_totals totals = {0};
    for (int s = 0; s < device->slot_count; s++) {
        totals.audited_pairs += device->slots[s].auditor.audited_pairs;
        totals.audit_seconds += device->slots[s].auditor.seconds;
        totals.screened_out += device->slots[s].pipeline.screened_out;
    }
    return totals;
}

void kc_device_close(kc_device *device)
{
    if (!device)
        return;
    close_slots(device);
    if (device->backend)
        device->calls->close(device->backend);
    free(device->test_table);
    free(device);
}
