#include "devices/gpu/backend.h"

#include "core/parallel.h"
#include "devices/gpu/slot.h"

typedef struct {
    const kc_gpu_driver *driver;
    kc_gpu *gpu;
    const kc_gene_table *table;
    kc_gpu_plan plan;
    kc_gpu_memory whole_table;
    kc_gpu_slot slots[KC_GPU_SLOTS];
} gpu_backend;

kc_status kc_gpu_plan_backend(const kc_gpu_driver *driver, const kc_device_info *info,
                              const kc_gene_table *table, const kc_device_options *options,
                              kc_backend_plan *plan, kc_error *error)
{
    kc_gpu_plan whole;
    KC_CHECK(kc_gpu_make_plan(driver, kc_gpu_usable_memory(info->memory), table, options, &whole,
                              error));
    *plan = whole.backend;
    return KC_OK;
}

kc_status kc_gpu_open(const kc_gpu_driver *driver, void **opened, const kc_device_info *info,
                      kc_error *error)
{
    gpu_backend *backend;
    KC_CHECK(KC_ALLOCATE(backend, 1, error));
    backend->driver = driver;
    *opened = backend;
    return driver->open(&backend->gpu, info, error);
}

static void release(gpu_backend *backend, kc_gpu_memory memory)
{
    if (memory)
        backend->driver->release(backend->gpu, memory);
}

static void unload(gpu_backend *backend)
{
    for (kc_gpu_slot *slot = backend->slots; slot < backend->slots + KC_GPU_SLOTS; slot++) {
        release(backend, slot->arena);
        release(backend, backend->whole_table ? 0 : slot->genes);
        free(slot->place_of);
        free(slot->placed_pairs);
        free(slot->survivors);
        kc_bytes_free(&slot->shortlists);
        *slot = (kc_gpu_slot){0};
    }
    release(backend, backend->whole_table);
    backend->whole_table = 0;
}

static kc_status open_window(kc_gpu_slot *slot, kc_error *error)
{
    size_t bytes = (size_t)slot->plan->window_genes * kc_gene_table_record_bytes(slot->table);
    KC_CHECK(KC_ALLOCATE(slot->place_of, slot->table->genes, error));
    KC_CHECK(
        KC_ALLOCATE(slot->placed_pairs, slot->plan->backend.list_pairs + KC_CANARY_PAIRS, error));
    kc_gpu_window_clear(slot);
    return slot->driver->allocate(slot->gpu, bytes, &slot->genes, error);
}

/* One thread cannot fill the bus, so each slot sends a share of the table. */
static kc_status send_share(kc_gpu_slot *slot, kc_error *error)
{
    int64_t genes = slot->table->genes;
    int64_t first = genes * slot->queue / KC_GPU_SLOTS,
            end = genes * (slot->queue + 1) / KC_GPU_SLOTS;
    size_t record_bytes = kc_gene_table_record_bytes(slot->table);
    if (first == end)
        return KC_OK;
    return slot->driver->upload(slot->gpu, slot->queue, slot->genes, (size_t)first * record_bytes,
                                kc_gene_table_gene(slot->table, (int32_t)first),
                                (size_t)(end - first) * record_bytes, error);
}

static kc_status open_slot(void *context, int64_t queue, int thread, kc_error *error)
{
    gpu_backend *backend = context;
    const kc_gene_table *table = backend->table;
    kc_gpu_slot *slot = &backend->slots[queue];
    *slot = (kc_gpu_slot){.driver = backend->driver,
                          .gpu = backend->gpu,
                          .queue = (int)queue,
                          .table = table,
                          .plan = &backend->plan,
                          .genes = backend->whole_table};
    KC_CHECK(slot->driver->allocate(slot->gpu, backend->plan.arena_bytes, &slot->arena, error));
    KC_CHECK(slot->driver->upload(
        slot->gpu, slot->queue, slot->arena, (size_t)backend->plan.arena.places * sizeof(kc_word),
        kc_gene_table_places(table), (size_t)table->job.samples * sizeof(unsigned short), error));
    KC_CHECK(backend->whole_table ? send_share(slot, error) : open_window(slot, error));
    (void)thread;
    return slot->driver->finish(slot->gpu, slot->queue, error);
}

kc_status kc_gpu_load(void *opened, const kc_gene_table *table, const kc_device_options *options,
                      kc_backend_plan *plan, kc_error *error)
{
    gpu_backend *backend = opened;
    unload(backend);
    backend->table = table;
    KC_CHECK(kc_gpu_make_plan(backend->driver, kc_gpu_usable_memory(backend->gpu->memory), table,
                              options, &backend->plan, error));
    *plan = backend->plan.backend;
    if (backend->plan.window_genes == 0)
        KC_CHECK(backend->driver->allocate(backend->gpu,
                                           (size_t)table->genes * kc_gene_table_record_bytes(table),
                                           &backend->whole_table, error));
    return kc_parallel_for(KC_GPU_SLOTS, KC_GPU_SLOTS, open_slot, backend, error);
}

kc_status kc_gpu_screen(void *opened, int slot, kc_block block, const float *bars,
                        kc_survivors *survivors, kc_error *error)
{
    gpu_backend *backend = opened;
    if (!backend->whole_table)
        KC_CHECK(kc_gpu_window_place_block(&backend->slots[slot], &block, error));
    return kc_gpu_run_screen(&backend->slots[slot], block, bars, survivors, error);
}

kc_status kc_gpu_shortlist(void *opened, int slot, kc_best_request request,
                           kc_shortlists *shortlists, kc_error *error)
{
    return kc_gpu_run_shortlist(&((gpu_backend *)opened)->slots[slot], request, shortlists, error);
}

kc_status kc_gpu_score(void *opened, int slot, kc_list *list, kc_edges *edges, kc_error *error)
{
    gpu_backend *backend = opened;
    if (!backend->whole_table)
        return kc_gpu_window_score(&backend->slots[slot], list, edges, error);
    return kc_gpu_run_stages(&backend->slots[slot], list, edges, error);
}

void kc_gpu_close(void *opened)
{
    gpu_backend *backend = opened;
    unload(backend);
    if (backend->gpu)
        backend->driver->close(backend->gpu);
    free(backend);
}
