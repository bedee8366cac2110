#include "gpu/engine.h"

#include "base/parallel.h"
#include "gpu/slot.h"

typedef struct {
    const kc_gpu_driver *driver;
    kc_gpu *gpu;
    const kc_table *table;
    kc_gpu_plan plan;
    kc_gpu_memory whole_table;
    kc_gpu_slot slots[KC_GPU_SLOTS];
} gpu_engine;

kc_status kc_gpu_plan_engine(const kc_gpu_driver *driver, const kc_device_info *info,
                             const kc_table *table, const kc_device_options *options,
                             kc_engine_plan *plan, kc_error *error)
{
    kc_gpu_plan whole;
    KC_CHECK(kc_gpu_make_plan(driver, kc_gpu_usable_memory(info->memory), table, options, &whole,
                              error));
    *plan = whole.engine;
    return KC_OK;
}

kc_status kc_gpu_open(const kc_gpu_driver *driver, void **opened, const kc_device_info *info,
                      kc_error *error)
{
    gpu_engine *engine;
    KC_CHECK(KC_ALLOCATE(engine, 1, error));
    engine->driver = driver;
    *opened = engine;
    return driver->open(&engine->gpu, info, error);
}

static void release(gpu_engine *engine, kc_gpu_memory memory)
{
    if (memory)
        engine->driver->release(engine->gpu, memory);
}

static void unload(gpu_engine *engine)
{
    for (kc_gpu_slot *slot = engine->slots; slot < engine->slots + KC_GPU_SLOTS; slot++) {
        release(engine, slot->arena);
        release(engine, engine->whole_table ? 0 : slot->genes);
        free(slot->place_of);
        free(slot->placed_pairs);
        free(slot->survivors);
        *slot = (kc_gpu_slot){0};
    }
    release(engine, engine->whole_table);
    engine->whole_table = 0;
}

static kc_status open_window(kc_gpu_slot *slot, kc_error *error)
{
    size_t bytes = (size_t)slot->plan->window_genes * kc_layout_record_bytes(slot->table);
    KC_CHECK(KC_ALLOCATE(slot->place_of, slot->table->genes, error));
    KC_CHECK(KC_ALLOCATE(slot->placed_pairs, slot->plan->engine.list_pairs + KC_RIDERS, error));
    kc_gpu_window_clear(slot);
    return slot->driver->allocate(slot->gpu, bytes, &slot->genes, error);
}

/* One thread cannot fill the bus, so each slot sends a share of the table. */
static kc_status send_share(kc_gpu_slot *slot, kc_error *error)
{
    int64_t genes = slot->table->genes;
    int64_t first = genes * slot->queue / KC_GPU_SLOTS,
            end = genes * (slot->queue + 1) / KC_GPU_SLOTS;
    size_t record_bytes = kc_layout_record_bytes(slot->table);
    if (first == end)
        return KC_OK;
    return slot->driver->upload(slot->gpu, slot->queue, slot->genes, (size_t)first * record_bytes,
                                kc_layout_gene(slot->table, (int32_t)first),
                                (size_t)(end - first) * record_bytes, error);
}

static kc_status open_slot(void *context, int64_t queue, int thread, kc_error *error)
{
    gpu_engine *engine = context;
    const kc_table *table = engine->table;
    kc_gpu_slot *slot = &engine->slots[queue];
    *slot = (kc_gpu_slot){.driver = engine->driver,
                          .gpu = engine->gpu,
                          .queue = (int)queue,
                          .table = table,
                          .plan = &engine->plan,
                          .genes = engine->whole_table};
    KC_CHECK(slot->driver->allocate(slot->gpu, engine->plan.arena_bytes, &slot->arena, error));
    KC_CHECK(slot->driver->upload(
        slot->gpu, slot->queue, slot->arena, (size_t)engine->plan.arena.places * sizeof(kc_word),
        kc_layout_places(table), (size_t)table->job.samples * sizeof(unsigned short), error));
    KC_CHECK(engine->whole_table ? send_share(slot, error) : open_window(slot, error));
    (void)thread;
    return slot->driver->finish(slot->gpu, slot->queue, error);
}

kc_status kc_gpu_load(void *opened, const kc_table *table, const kc_device_options *options,
                      kc_engine_plan *plan, kc_error *error)
{
    gpu_engine *engine = opened;
    unload(engine);
    engine->table = table;
    KC_CHECK(kc_gpu_make_plan(engine->driver, kc_gpu_usable_memory(engine->gpu->memory), table,
                              options, &engine->plan, error));
    *plan = engine->plan.engine;
    if (engine->plan.window_genes == 0)
        KC_CHECK(engine->driver->allocate(engine->gpu,
                                          (size_t)table->genes * kc_layout_record_bytes(table),
                                          &engine->whole_table, error));
    return kc_parallel_for(KC_GPU_SLOTS, KC_GPU_SLOTS, open_slot, engine, error);
}

kc_status kc_gpu_screen(void *opened, int slot, kc_block block, kc_survivors *survivors,
                        kc_error *error)
{
    gpu_engine *engine = opened;
    if (!engine->whole_table)
        KC_CHECK(kc_gpu_window_place_block(&engine->slots[slot], &block, error));
    return kc_gpu_run_screen(&engine->slots[slot], block, survivors, error);
}

kc_status kc_gpu_score(void *opened, int slot, kc_list *list, kc_edges *edges, kc_error *error)
{
    gpu_engine *engine = opened;
    if (!engine->whole_table)
        return kc_gpu_window_score(&engine->slots[slot], list, edges, error);
    return kc_gpu_run_stages(&engine->slots[slot], list, edges, error);
}

void kc_gpu_close(void *opened)
{
    gpu_engine *engine = opened;
    unload(engine);
    if (engine->gpu)
        engine->driver->close(engine->gpu);
    free(engine);
}
