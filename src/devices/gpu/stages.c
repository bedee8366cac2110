/* The launches that take a list of pairs to its edges, or a block to its survivors. */
#include "core/stats/sort.h"
#include "devices/gpu/slot.h"

/* Threads that draw items from a counter: about as many as a multiprocessor holds. */
enum { QUEUE_GROUPS_PER_UNIT = 8, MOST_UNROLLED = KC_KERNEL_start_many - KC_KERNEL_start_1 };

static size_t bytes_at(kc_long words)
{
    return (size_t)words * sizeof(kc_word);
}

static kc_status run_kernel(kc_gpu_slot *slot, kc_kernel kernel, const kc_launch *launch,
                            int64_t threads, int shared_bytes, kc_error *error)
{
    kc_gpu_call call = {.kernel = kernel,
                        .groups = (int)KC_DIVIDE_UP(threads, KC_GROUP_THREADS),
                        .shared_bytes = shared_bytes,
                        .launch = launch,
                        .genes = slot->genes,
                        .arena = slot->arena};
    return slot->driver->launch(slot->gpu, slot->queue, &call, error);
}

static kc_status run_on_pairs(kc_gpu_slot *slot, kc_kernel kernel, kc_launch *launch,
                              kc_error *error)
{
    int bytes = KC_GROUP_THREADS * launch->job.scratch_words * (int)sizeof(kc_word);
    launch->near = bytes <= slot->driver->most_shared_bytes;
    return run_kernel(slot, kernel, launch, launch->count, launch->near ? bytes : 0, error);
}

static kc_status run_queue(kc_gpu_slot *slot, kc_kernel kernel, kc_launch *launch, kc_error *error)
{
    int threads = slot->gpu->units * QUEUE_GROUPS_PER_UNIT * KC_GROUP_THREADS;
    KC_CHECK(run_kernel(slot, kernel, launch, KC_MIN(threads, launch->count), 0, error));
    launch->counter++;
    return KC_OK;
}

static kc_status clear_counters(kc_gpu_slot *slot, kc_error *error)
{
    static const kc_word zeros[KC_COUNTERS];
    return slot->driver->upload(slot->gpu, slot->queue, slot->arena, 0, zeros, sizeof zeros, error);
}

static kc_status cluster(kc_gpu_slot *slot, kc_launch *launch, kc_error *error)
{
    for (launch->step = KC_FIRST_COUNT(&launch->job); launch->step <= launch->job.maxclus;
         launch->step++) {
        int variant = KC_MIN(launch->step - 1, MOST_UNROLLED);
        KC_CHECK(run_queue(slot, KC_KERNEL_start_1 + variant, launch, error));
        KC_CHECK(run_queue(slot, KC_KERNEL_fit_1 + variant, launch, error));
    }
    return run_queue(slot, KC_KERNEL_label, launch, error);
}

static kc_status download(kc_gpu_slot *slot, kc_long from, void *to, size_t bytes, kc_error *error)
{
    return bytes == 0 ? KC_OK
                      : slot->driver->download(slot->gpu, slot->queue, slot->arena, bytes_at(from),
                                               to, bytes, error);
}

static kc_status fetch_edges(kc_gpu_slot *slot, kc_list *list, kc_edges *edges, kc_error *error)
{
    const kc_arena *at = &slot->plan->arena;
    kc_word totals[2];
    KC_CHECK(download(slot, at->tallies[KC_TALLY_LEVELS - 1], totals, sizeof totals, error));
    size_t edge_bytes = totals[0] * sizeof(kc_edge), label_bytes = totals[1] * edges->label_bytes;
    if (edge_bytes > bytes_at(at->labels - at->edges) ||
        label_bytes > bytes_at(at->survivors - at->labels))
        return kc_fail(error, "it counted more edges than its pairs can have");
    if (edge_bytes + label_bytes > list->room) {
        list->needed = edge_bytes + label_bytes;
        return KC_FAILED;
    }
    list->room -= edge_bytes + label_bytes;
    KC_CHECK(kc_edges_reserve(edges, totals[0], totals[1], error));
    if (edge_bytes > 0)
        KC_CHECK(download(slot, at->edges, edges->items + edges->count, edge_bytes, error));
    if (label_bytes > 0)
        KC_CHECK(download(slot, at->labels, edges->labels.data + edges->labels.length, label_bytes,
                          error));
    edges->count += totals[0];
    edges->labels.length += label_bytes;
    return KC_OK;
}

kc_status kc_gpu_run_stages(kc_gpu_slot *slot, kc_list *list, kc_edges *edges, kc_error *error)
{
    int count = list->count;
    kc_launch launch = {.at = slot->plan->arena,
                        .job = slot->table->job,
                        .count = count,
                        .canaries = list->canaries};
    bool mixture = launch.job.clusmethod == KC_CLUSTER_GMM;
    if (mixture)
        KC_CHECK(clear_counters(slot, error));
    KC_CHECK(slot->driver->upload(slot->gpu, slot->queue, slot->arena, bytes_at(launch.at.pairs),
                                  list->pairs, (size_t)count * sizeof(kc_pair), error));
    KC_CHECK(run_on_pairs(slot, KC_KERNEL_mask, &launch, error));
    if (mixture)
        KC_CHECK(cluster(slot, &launch, error));
    KC_CHECK(run_on_pairs(slot, KC_KERNEL_pearson + launch.job.corrmethod, &launch, error));
    for (launch.step = 0; launch.step < KC_TALLY_LEVELS; launch.step++)
        KC_CHECK(run_kernel(slot, KC_KERNEL_tally, &launch, kc_tally_inputs(count, launch.step + 1),
                            0, error));
    KC_CHECK(run_kernel(slot, KC_KERNEL_emit, &launch, count, 0, error));
    return fetch_edges(slot, list, edges, error);
}

/* By the index in the upper half. Returns whichever array holds the result. */
static const uint64_t *sort_survivors(uint64_t *words, uint64_t *spare, size_t count, size_t limit)
{
    enum { DIGIT_BITS = 11 };
    int digits = 0;
    while (count > 1 && limit >> digits * DIGIT_BITS > 0)
        digits++;
    return kc_sort_radix(words, spare, count, sizeof *words, kc_sort_upper_half, digits,
                         DIGIT_BITS);
}

/* `kernel` is the one for complete genes, which that for gaps follows. */
static kc_status run_tiles(kc_gpu_slot *slot, kc_kernel kernel, const kc_launch *launch,
                           kc_error *error)
{
    bool masked = slot->table->screen == KC_SCREEN_MASKED;
    int64_t tiles = (int64_t)KC_DIVIDE_UP(launch->sources, KC_TILE_SOURCES(masked)) *
                    KC_DIVIDE_UP(launch->targets, KC_TILE_TARGETS(masked));
    return run_kernel(slot, kernel + masked, launch, tiles * KC_GROUP_THREADS, 0, error);
}

kc_status kc_gpu_run_screen(kc_gpu_slot *slot, kc_block places, const float *bars,
                            kc_survivors *survivors, kc_error *error)
{
    kc_launch launch = {.at = slot->plan->arena,
                        .job = slot->table->job,
                        .first_source = places.source_begin,
                        .sources = places.source_end - places.source_begin,
                        .first_target = places.target_begin,
                        .targets = places.target_end - places.target_begin,
                        .has_bars = bars != NULL,
                        .round.stride = 1};
    size_t words = (size_t)launch.sources * (size_t)kc_block_words(places);
    kc_word count;
    KC_CHECK(clear_counters(slot, error));
    if (bars)
        KC_CHECK(slot->driver->upload(slot->gpu, slot->queue, slot->arena, bytes_at(launch.at.bars),
                                      bars, (size_t)launch.sources * sizeof *bars, error));
    KC_CHECK(run_tiles(slot, KC_KERNEL_screen_complete, &launch, error));
    KC_CHECK(download(slot, 0, &count, sizeof count, error));
    if (count > words)
        return kc_fail(error, "its screen passed more pairs than it was given");
    KC_CHECK(kc_memory_reserve(&slot->survivors, &slot->survivor_capacity, 2 * (size_t)count + 1,
                               sizeof *slot->survivors, error));
    KC_CHECK(download(slot, launch.at.survivors, slot->survivors, count * sizeof *slot->survivors,
                      error));
    survivors->words = sort_survivors(slot->survivors, slot->survivors + count, count, words);
    survivors->count = count;
    return KC_OK;
}

static kc_status fetch_shortlists(kc_gpu_slot *slot, int32_t rows, kc_shortlists *shortlists,
                                  kc_error *error)
{
    const kc_arena *at = &slot->plan->arena;
    size_t list_bytes = (size_t)rows * sizeof(kc_shortlist);
    int32_t count;
    KC_CHECK(download(slot, 0, &count, sizeof count, error));
    bool is_sound = count >= 0 && count <= rows * KC_SHORTLIST_ROOM;
    count = is_sound ? count : 0;
    KC_CHECK(
        kc_bytes_reserve(&slot->shortlists, list_bytes + (size_t)count * sizeof(int32_t), error));
    kc_shortlist *lists = (kc_shortlist *)slot->shortlists.data;
    int32_t *targets = (int32_t *)(lists + rows);
    KC_CHECK(download(slot, at->shortlists, lists, list_bytes, error));
    KC_CHECK(download(slot, at->shortlisted, targets, (size_t)count * sizeof *targets, error));
    for (int32_t row = 0; row < rows; row++)
        is_sound &= lists[row].first >= 0 && lists[row].count <= count - lists[row].first &&
                    lists[row].bar <= 1;
    for (int32_t i = 0; i < count; i++)
        is_sound &= (uint32_t)targets[i] < (uint32_t)slot->table->genes;
    *shortlists = (kc_shortlists){lists, targets};
    return is_sound ? KC_OK : kc_fail(error, "its screen gave impossible shortlists");
}

kc_status kc_gpu_run_shortlist(kc_gpu_slot *slot, kc_best_request request,
                               kc_shortlists *shortlists, kc_error *error)
{
    kc_launch launch = {.at = slot->plan->arena,
                        .job = slot->table->job,
                        .first_source = request.first,
                        .sources = request.end - request.first,
                        .refines = kc_shortlist_can_refine(
                            &slot->table->job, slot->table->screen == KC_SCREEN_MASKED)};
    int64_t warp_each = 32 * (int64_t)launch.sources;
    KC_CHECK(clear_counters(slot, error));
    KC_CHECK(run_kernel(slot, KC_KERNEL_raise_bars, &launch, warp_each, 0, error));
    launch.has_bars = true;
    for (int left = kc_shortlist_rounds(slot->table->genes); left-- > 0;) {
        launch.round = kc_shortlist_round_of(left, request.wanted, request.sign);
        launch.targets = slot->table->genes / launch.round.stride;
        KC_CHECK(run_tiles(slot, KC_KERNEL_shortlist_complete, &launch, error));
        KC_CHECK(run_kernel(slot, KC_KERNEL_raise_bars, &launch, warp_each, 0, error));
    }
    return fetch_shortlists(slot, launch.sources, shortlists, error);
}
