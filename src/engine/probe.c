#include "engine/probe.h"

#include "core/clock.h"
#include "core/parallel.h"
#include "core/random.h"
#include "engine/message.h"
#include "engine/scheduler.h"

static const double timing_seconds = 1, drawing_seconds = 0.6, collecting_seconds = 0.6;
/* A slow device may take longer to find enough edges, if that is little beside the job. */
static const double longest_collecting_seconds = 5, greatest_collecting_share = 0.1;
static const double tile_seconds = 0.02, longest_tile_seconds = 0.5;
static const double golden_ratio = 0.6180339887498949;
enum {
    ENOUGH_EDGES = 2000,
    FEW_EDGES = 100,
    FIRST_DRAW = 64,
    LEAST_STRETCHES = 16,
    MOST_STRETCHES = 256,
};

typedef struct {
    int device, slot;
    kc_probe seen;
} prober;

typedef struct {
    const kc_setup *setup;
    const kc_probe *probes;
    prober *probers;
    atomic_int_fast64_t tiles_taken[KC_MAX_DEVICES];
} probing;

static int64_t all_pairs(const kc_setup *setup)
{
    return kc_pair_count(setup->job.genes);
}

static size_t chunk_bytes(const kc_setup *setup, int device)
{
    return kc_budget_chunk_bytes(&setup->budget, &setup->local.members[device]);
}

/* Does all that a worker would, and adds to what the prober has seen. */
static kc_status work_through(const kc_setup *setup, prober *self, kc_pair_range range,
                              kc_edges *edges, kc_bytes *message, kc_error *error)
{
    kc_result_maker maker = {.table = setup->table.data, .job = &setup->job};
    for (kc_pair_range part = range; part.begin < range.end;
         part = (kc_pair_range){part.end, range.end}) {
        KC_CHECK(kc_device_score_some(setup->local.devices[self->device], self->slot, &part,
                                      chunk_bytes(setup, self->device), edges, error));
        self->seen.pairs += kc_range_size(part);
        self->seen.edges += (int64_t)edges->count;
        KC_CHECK(kc_message_make_result(message, &maker, 0, part, edges, error));
        self->seen.record_bytes +=
            (int64_t)(message->length - sizeof(kc_message) - sizeof(kc_journal_record));
    }
    return KC_OK;
}

/* Tiles should be many, and yet fill the device. */
static kc_status size_tiles(const kc_setup *setup, int device, int64_t *tile_pairs, kc_error *error)
{
    kc_status status = KC_OK;
    int64_t pairs = all_pairs(setup);
    int64_t batch = KC_MIN(setup->local.members[device].plan.batch_pairs, pairs);
    int64_t size = KC_MAX(1, batch / KC_FIRST_CHUNK_DIVISOR);
    kc_edges edges = kc_edges_empty(setup->job.samples);
    kc_bytes message = {0};
    for (int round = 0; round < 2; round++) {
        kc_pair_range middle = {(pairs - size) / 2, (pairs - size) / 2 + size};
        double start = kc_clock_now();
        KC_TRY(work_through(setup, &(prober){.device = device}, middle, &edges, &message, error));
        double rate = (double)size / (kc_clock_now() - start);
        double wanted = fmax(rate * tile_seconds, fmin((double)batch, rate * longest_tile_seconds));
        size = (int64_t)fmax(1, fmin(wanted, (double)pairs));
    }
    *tile_pairs = size;
cleanup:
    kc_edges_free(&edges);
    kc_bytes_free(&message);
    return status;
}

static int64_t common_divisor(int64_t a, int64_t b)
{
    while (b > 0) {
        int64_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

/* Visits every tile once, and any number of first visits are evenly spread. */
static int64_t tile_in_turn(int64_t turn, int64_t tiles)
{
    int64_t stride = (int64_t)(golden_ratio * (double)tiles) + 1;
    while (common_divisor(stride, tiles) != 1)
        stride++;
    return (tiles / 2 + turn * stride) % tiles;
}

static kc_status probe_slot(void *context, int64_t index, int thread, kc_error *error)
{
    kc_status status = KC_OK;
    probing *work = context;
    prober *self = &work->probers[index];
    int64_t pairs = all_pairs(work->setup), size = work->probes[self->device].tile_pairs;
    int64_t tiles = KC_DIVIDE_UP(pairs, size), turn;
    kc_edges edges = kc_edges_empty(work->setup->job.samples);
    kc_bytes message = {0};
    double start = kc_clock_now();
    (void)thread;
    while (kc_clock_now() - start < timing_seconds &&
           (turn = work->tiles_taken[self->device]++) < tiles) {
        int64_t begin = tile_in_turn(turn, tiles) * size;
        kc_pair_range tile = {begin, KC_MIN(begin + size, pairs)};
        KC_TRY(work_through(work->setup, self, tile, &edges, &message, error));
        self->seen.rate = (double)self->seen.pairs / (kc_clock_now() - start);
    }
cleanup:
    kc_edges_free(&edges);
    kc_bytes_free(&message);
    return status;
}

kc_status kc_probe_devices(const kc_setup *setup, kc_probe *probes, kc_error *error)
{
    kc_status status;
    probing work = {.setup = setup, .probes = probes};
    int count = 0;
    KC_CHECK(KC_ALLOCATE(work.probers, setup->device_set.workers, error));
    for (int device = 0; device < setup->local.count; device++) {
        probes[device] = (kc_probe){0};
        KC_TRY(size_tiles(setup, device, &probes[device].tile_pairs, error));
        for (int slot = 0; slot < setup->local.members[device].plan.slots; slot++)
            work.probers[count++] = (prober){.device = device, .slot = slot};
    }
    KC_TRY(kc_parallel_for(count, count, probe_slot, &work, error));
    for (const prober *each = work.probers; each < work.probers + count; each++) {
        kc_probe *probe = &probes[each->device];
        probe->rate += each->seen.rate;
        probe->pairs += each->seen.pairs;
        probe->edges += each->seen.edges;
        probe->record_bytes += each->seen.record_bytes;
    }
cleanup:
    free(work.probers);
    return status;
}

kc_status kc_probe_density(const kc_setup *setup, const kc_probe *probe, double *density,
                           int64_t *pairs, kc_error *error)
{
    kc_status status = KC_OK;
    kc_edges edges = kc_edges_empty(setup->job.samples);
    size_t pair_bytes = (size_t)setup->job.maxclus * (sizeof(kc_edge) + edges.label_bytes);
    int64_t most = (int64_t)KC_MAX(1, chunk_bytes(setup, 0) / pair_bytes), drawn = 0, found = 0;
    kc_random random = {0};
    kc_pair *list;
    KC_CHECK(KC_ALLOCATE(list, most, error));
    double start = kc_clock_now();
    while (probe->pairs < all_pairs(setup) && found < ENOUGH_EDGES &&
           kc_clock_now() - start < drawing_seconds) {
        int64_t count = KC_MIN(KC_MAX(drawn / 2, FIRST_DRAW), most);
        for (int64_t i = 0; i < count; i++)
            list[i] = kc_pair_at(kc_random_below(&random, all_pairs(setup)));
        KC_TRY(
            kc_device_score_pairs(setup->local.devices[0], 0, list, (size_t)count, &edges, error));
        drawn += count;
        found += (int64_t)edges.count;
    }
    bool trusts_tiles = found < FEW_EDGES && probe->pairs > 4 * drawn;
    *pairs = trusts_tiles ? probe->pairs : drawn;
    *density = (double)(trusts_tiles ? probe->edges : found) / (double)KC_MAX(*pairs, 1);
cleanup:
    kc_edges_free(&edges);
    free(list);
    return status;
}

static double pairs_to_collect(const kc_setup *setup, const kc_probe *probe)
{
    double rate = probe->rate / setup->local.members[0].plan.slots;
    double edges_per_pair = (double)(probe->edges + 1) / (double)probe->pairs;
    double bytes_per_edge =
        sizeof(kc_edge) + (setup->job.clusmethod == KC_CLUSTER_GMM
                               ? (double)kc_edges_label_bytes(setup->job.samples)
                               : 0);
    double affordable = fmin(rate * longest_collecting_seconds,
                             greatest_collecting_share * (double)all_pairs(setup));
    double wanted =
        fmax(rate * collecting_seconds, fmin(ENOUGH_EDGES / edges_per_pair, affordable));
    return fmin(wanted, (double)setup->budget.host_chunk_bytes / bytes_per_edge / edges_per_pair);
}

kc_status kc_probe_edges(const kc_setup *setup, const kc_probe *probe, kc_edges *sample,
                         kc_error *error)
{
    kc_status status = KC_OK;
    int64_t pairs = all_pairs(setup);
    kc_edges edges = kc_edges_empty(setup->job.samples);
    double wanted = pairs_to_collect(setup, probe);
    double stretches =
        fmin(fmax(wanted / (double)probe->tile_pairs, LEAST_STRETCHES), MOST_STRETCHES);
    int64_t size = (int64_t)fmax(1, wanted / stretches);
    int64_t step = KC_MAX(size, (int64_t)((double)pairs / stretches));
    for (int64_t begin = (step - size) / 2; begin < pairs; begin += step) {
        kc_pair_range stretch = {begin, KC_MIN(begin + size, pairs)};
        KC_TRY(kc_device_score_some(setup->local.devices[0], 0, &stretch, chunk_bytes(setup, 0),
                                    &edges, error));
        kc_exact_settle(setup->table.data, &edges, &(kc_borderline_counts){0, 0});
        KC_TRY(kc_edges_append(sample, &edges, error));
        if (sample->count * sizeof(kc_edge) + sample->labels.length >
            setup->budget.host_chunk_bytes)
            break;
    }
cleanup:
    kc_edges_free(&edges);
    return status;
}
