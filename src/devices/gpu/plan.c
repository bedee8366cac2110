#include "devices/gpu/plan.h"

/* Threads idle at the end of a list of fits, so lists are long; but work is lost a chunk at a
 * time, so they shorten as samples grow. */
enum { MOST_PAIRS = 1 << 21, USUAL_LEAST_PAIRS = 1 << 15, SAMPLES_IN_A_LIST = 1 << 29 };

enum {
    LEAST_PAIRS = 32 - KC_CANARY_PAIRS,
    LEAST_WINDOW = 8,
    PAIRS_IN_A_BLOCK = 1 << 27,
    PAIRS_FOR_A_SHORTLIST = 1024,
    ALIGNMENT = 32
};

static kc_long claim(size_t *end, size_t bytes)
{
    size_t offset = *end;
    *end += KC_ROUND_UP(bytes, ALIGNMENT * sizeof(kc_word));
    return (kc_long)(offset / sizeof(kc_word));
}

static size_t block_words(const kc_gpu_plan *plan)
{
    return (size_t)plan->backend.screen_rows * KC_DIVIDE_UP((size_t)plan->backend.slice_genes, 32);
}

static void lay_out_arena(const kc_job *job, kc_gpu_plan *plan)
{
    size_t items = KC_ROUND_UP((size_t)plan->backend.list_pairs + KC_CANARY_PAIRS, 32), end = 0;
    size_t edges = items * kc_most_edges_of_a_pair(job);
    kc_arena *at = &plan->arena;
    claim(&end, KC_COUNTERS * sizeof(kc_word));
    at->places = claim(&end, (size_t)job->samples * sizeof(unsigned short));
    at->pairs = claim(&end, items * sizeof(kc_pair));
    at->state = claim(&end, items * (size_t)job->item_words * sizeof(kc_word));
    at->scratch = claim(&end, items * (size_t)job->scratch_words * sizeof(kc_word));
    at->edges = claim(&end, edges * sizeof(kc_edge));
    at->labels = claim(&end, job->maxclus > 1 ? edges * kc_edges_label_bytes(job->samples) : 0);
    at->survivors = claim(&end, block_words(plan) * sizeof(uint64_t));
    size_t rows = (size_t)plan->backend.shortlist_rows,
           places = rows * KC_SHORTLIST_ROOM * sizeof(kc_word);
    at->bars = claim(&end, KC_MAX(rows, (size_t)plan->backend.screen_rows) * sizeof(float));
    at->counts = claim(&end, rows * sizeof(int));
    at->shortlists = claim(&end, rows * sizeof(kc_shortlist));
    at->targets = claim(&end, places);
    at->likely = claim(&end, places);
    at->bounds = claim(&end, places);
    at->shortlisted = claim(&end, places);
    for (int level = 0; level < KC_TALLY_LEVELS; level++)
        at->tallies[level] =
            claim(&end, 2 * sizeof(kc_word) * (size_t)kc_tally_inputs((int)items, level + 1));
    plan->arena_bytes = end;
}

/* The plan for lists of `pairs`, and blocks in proportion. */
static kc_gpu_plan plan_for(const kc_gene_table *table, bool screens, int32_t pairs, int32_t window)
{
    kc_gpu_plan plan = {.window_genes = window};
    kc_backend_plan *backend = &plan.backend;
    size_t slots = KC_GPU_SLOTS;
    backend->list_pairs = pairs;
    backend->slice_genes = window ? window / 2 : table->genes;
    if (screens) {
        int64_t rows = (int64_t)pairs * (PAIRS_IN_A_BLOCK / MOST_PAIRS) / backend->slice_genes;
        rows = rows > KC_TILE_SOURCES(false) ? rows - rows % KC_TILE_SOURCES(false) : rows;
        backend->screen_rows = (int32_t)KC_MAX(1, KC_MIN(rows, backend->slice_genes));
    }
    if (screens && !window && table->kind == KC_GENE_TABLE_FOR_BEST)
        backend->shortlist_rows = KC_MIN(pairs / PAIRS_FOR_A_SHORTLIST, table->genes);
    lay_out_arena(&table->job, &plan);
    size_t records = window ? slots * (size_t)window : (size_t)table->genes;
    size_t window_bytes = window ? (size_t)table->genes * sizeof(int32_t) +
                                       ((size_t)pairs + KC_CANARY_PAIRS) * sizeof(kc_pair)
                                 : 0;
    backend->device = (kc_device_plan){
        .slots = KC_GPU_SLOTS,
        .slices = KC_DIVIDE_UP(table->genes, backend->slice_genes),
        .host_bytes =
            slots * (2 * block_words(&plan) * sizeof(uint64_t) + window_bytes +
                     (size_t)backend->shortlist_rows * KC_SHORTLIST_ROOM * sizeof(int32_t) +
                     KC_GPU_STAGING_BYTES),
        .device_bytes = slots * plan.arena_bytes + records * kc_gene_table_record_bytes(table),
        .batch_pairs =
            KC_MAX(pairs, (int64_t)KC_MAX(backend->screen_rows, backend->shortlist_rows / 2) *
                              backend->slice_genes)};
    return plan;
}

/* Halves the lists until the plan fits, but not below `least` pairs. */
static bool shrink_lists(const kc_gene_table *table, bool screens, int32_t window, int32_t least,
                         size_t memory, kc_gpu_plan *plan)
{
    int64_t pairs = KC_MAX(SAMPLES_IN_A_LIST / table->job.samples, USUAL_LEAST_PAIRS);
    pairs = KC_MAX(KC_MIN(KC_MIN(pairs, MOST_PAIRS), kc_pair_count(table->genes)), LEAST_PAIRS);
    for (;; pairs = KC_MAX(pairs / 2, least)) {
        *plan = plan_for(table, screens, (int32_t)pairs, window);
        if (plan->backend.device.device_bytes <= memory)
            return true;
        if (pairs <= least)
            return false;
    }
}

kc_status kc_gpu_make_plan(const kc_gpu_driver *driver, size_t memory, const kc_gene_table *table,
                           const kc_device_options *options, kc_gpu_plan *plan, kc_error *error)
{
    bool screens = driver->screens && table->screen != KC_SCREEN_OFF;
    if (options->device_memory)
        memory = KC_MIN(memory, options->device_memory);
    size_t record_bytes = kc_gene_table_record_bytes(table);
    bool roomy = (size_t)table->genes * record_bytes <= memory / 4 * 3;
    if (roomy && shrink_lists(table, screens, 0, LEAST_PAIRS, memory, plan))
        return KC_OK;
    size_t window = KC_MIN(memory / 2 / KC_GPU_SLOTS / record_bytes, (size_t)table->genes);
    for (; window > LEAST_WINDOW; window /= 2)
        if (shrink_lists(table, screens, (int32_t)window, LEAST_PAIRS, memory, plan))
            return KC_OK;
    if (shrink_lists(table, screens, LEAST_WINDOW, LEAST_PAIRS, memory, plan))
        return KC_OK;
    return kc_fail(error,
                   "this job needs at least %zuK of the device's memory and may take %zuK; raise "
                   "--device-memory (by default, --max-memory), or use another device",
                   KC_DIVIDE_UP(plan->backend.device.device_bytes, 1024), memory / 1024);
}
