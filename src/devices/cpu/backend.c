/* The cpu back end, a core for each slot, and the serial one, which is one core in plain C. */
#include "devices/cpu/core.h"
#include "devices/cpu/processor.h"

/* Lanes idle at the end of each list of fits, so those are long, as far as the cache allows. */
enum { LIST_PAIRS = 4096, LEAST_LIST_PAIRS = 256, STATE_BYTES = 2 << 20 };

typedef struct {
    kc_core core;
    void *packed;
    kc_word *bitmap;
    uint64_t *survivors;
    kc_cpu_shortlists *shortlists;
    kc_shortlist lists[KC_CPU_SCREEN_ROWS];
} cpu_slot;

typedef struct {
    kc_device_info info;
    int slot_count;
    cpu_slot *slots;
} cpu_backend;

static const kc_cpu_screen *screen_for(kc_isa isa)
{
#ifdef __x86_64__
    if (isa != KC_ISA_SCALAR)
        return isa == KC_ISA_AVX512 && kc_processor_has_vnni() ? &kc_screen_avx512
                                                               : &kc_screen_avx2;
#endif
    (void)isa;
    return NULL;
}

static kc_status find_cpu(kc_isa isa, kc_device_list *found, kc_error *error)
{
    KC_CHECK(kc_processor_describe(KC_BACKEND_CPU, isa, &found->items[0], error));
    found->count = 1;
    return KC_OK;
}

static kc_status find_serial(kc_isa isa, kc_device_list *found, kc_error *error)
{
    (void)isa;
    KC_CHECK(kc_processor_describe(KC_BACKEND_SERIAL, KC_ISA_SCALAR, &found->items[0], error));
    found->count = 1;
    return KC_OK;
}

static size_t bitmap_words(const kc_gene_table *table)
{
    return KC_CPU_SCREEN_ROWS * KC_DIVIDE_UP((size_t)table->genes, 32);
}

static kc_status make_plan(const kc_device_info *info, const kc_gene_table *table,
                           const kc_device_options *options, kc_backend_plan *plan, kc_error *error)
{
    bool screens = table->screen != KC_SCREEN_OFF && screen_for(info->isa);
    int fitting = STATE_BYTES / (table->job.item_words * (int)sizeof(kc_word));
    *plan = (kc_backend_plan){.list_pairs = KC_MIN(KC_MAX(fitting, LEAST_LIST_PAIRS), LIST_PAIRS),
                              .slice_genes = table->genes,
                              .screen_rows = screens ? KC_CPU_SCREEN_ROWS : 0};
    plan->shortlist_rows = table->kind == KC_GENE_TABLE_FOR_BEST ? plan->screen_rows : 0;
    size_t slot_bytes =
        (plan->shortlist_rows ? sizeof(kc_cpu_shortlists) : 0) +
        kc_core_bytes(table, plan->list_pairs + KC_CANARY_PAIRS) +
        (size_t)plan->list_pairs * kc_most_edges_of_a_pair(&table->job) *
            (sizeof(kc_edge) +
             (table->job.maxclus > 1 ? kc_edges_label_bytes(table->job.samples) : 0));
    if (screens)
        slot_bytes += kc_cpu_screen_bytes(&table->job) +
                      bitmap_words(table) * (sizeof(kc_word) + sizeof(uint64_t));
    plan->device.slots = info->backend == KC_BACKEND_SERIAL ? 1 : KC_MAX(1, options->threads);
    plan->device.slices = 1;
    plan->device.host_bytes = (size_t)plan->device.slots * slot_bytes;
    plan->device.batch_pairs = screens ? (int64_t)table->genes * KC_CPU_SCREEN_ROWS
                               : info->isa == KC_ISA_SCALAR ? 64
                                                            : plan->list_pairs;
    (void)error;
    return KC_OK;
}

static kc_status open_backend(void **opened, const kc_device_info *info, kc_error *error)
{
    cpu_backend *backend;
    KC_CHECK(KC_ALLOCATE(backend, 1, error));
    backend->info = *info;
    *opened = backend;
    return KC_OK;
}

static void unload(cpu_backend *backend)
{
    for (int s = 0; s < backend->slot_count; s++) {
        kc_core_close(&backend->slots[s].core);
        free(backend->slots[s].packed);
        free(backend->slots[s].bitmap);
        free(backend->slots[s].survivors);
        free(backend->slots[s].shortlists);
    }
    free(backend->slots);
    *backend = (cpu_backend){.info = backend->info};
}

static kc_status load(void *opened, const kc_gene_table *table, const kc_device_options *options,
                      kc_backend_plan *plan, kc_error *error)
{
    cpu_backend *backend = opened;
    unload(backend);
    KC_CHECK(make_plan(&backend->info, table, options, plan, error));
    KC_CHECK(KC_ALLOCATE(backend->slots, plan->device.slots, error));
    backend->slot_count = plan->device.slots;
    for (cpu_slot *slot = backend->slots; slot < backend->slots + backend->slot_count; slot++) {
        KC_CHECK(kc_core_open(&slot->core, table, backend->info.isa,
                              plan->list_pairs + KC_CANARY_PAIRS, error));
        if (plan->screen_rows == 0)
            continue;
        KC_CHECK(KC_ALLOCATE(slot->bitmap, bitmap_words(table), error));
        KC_CHECK(KC_ALLOCATE(slot->survivors, bitmap_words(table), error));
        if (plan->shortlist_rows > 0)
            KC_CHECK(KC_ALLOCATE(slot->shortlists, 1, error));
        slot->packed = kc_memory_aligned(kc_cpu_screen_bytes(&table->job), 1, error);
        if (!slot->packed)
            return KC_FAILED;
    }
    return KC_OK;
}

static kc_status screen(void *opened, int slot_number, kc_block block, const float *bars,
                        kc_survivors *survivors, kc_error *error)
{
    cpu_backend *backend = opened;
    cpu_slot *slot = &backend->slots[slot_number];
    size_t words = (size_t)(block.source_end - block.source_begin) * (size_t)kc_block_words(block);
    size_t count = 0;
    screen_for(backend->info.isa)->mark(slot->core.table, block, bars, slot->packed, slot->bitmap);
    for (size_t w = 0; w < words; w++) {
        slot->survivors[count] = (uint64_t)w << 32 | slot->bitmap[w];
        count += slot->bitmap[w] != 0;
        slot->bitmap[w] = 0;
    }
    *survivors = (kc_survivors){slot->survivors, count};
    (void)error;
    return KC_OK;
}

static kc_status shortlist(void *opened, int slot_number, kc_best_request request,
                           kc_shortlists *shortlists, kc_error *error)
{
    cpu_backend *backend = opened;
    cpu_slot *slot = &backend->slots[slot_number];
    const kc_cpu_shortlists *found = slot->shortlists;
    screen_for(backend->info.isa)
        ->shortlist(slot->core.table, request, slot->packed, slot->shortlists);
    for (int32_t row = 0; row < request.end - request.first; row++)
        slot->lists[row] = (kc_shortlist){
            found->bars[row], found->counts[row] < KC_SHORTLIST_ROOM ? found->counts[row] : -1,
            row * KC_SHORTLIST_ROOM};
    *shortlists = (kc_shortlists){slot->lists, (const int32_t *)found->targets};
    (void)error;
    return KC_OK;
}

static kc_status score(void *opened, int slot, kc_list *list, kc_edges *edges, kc_error *error)
{
    cpu_backend *backend = opened;
    return kc_core_score(&backend->slots[slot].core, list->pairs, list->count, list->canaries,
                         edges, error);
}

static void close_backend(void *backend)
{
    unload(backend);
    free(backend);
}

const kc_backend_ops kc_cpu_ops = {find_cpu,  make_plan, open_backend,  load, screen,
                                   shortlist, score,     close_backend, NULL};
const kc_backend_ops kc_serial_ops = {find_serial, make_plan, open_backend,  load, NULL,
                                      NULL,        score,     close_backend, NULL};
