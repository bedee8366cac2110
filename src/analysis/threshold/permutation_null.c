/* The master shares one shuffled gene table at a time. Each rank scores a stretch of its pairs in
 * proportion to its last pace, and the counts are summed. */
#include "analysis/threshold/permutation_null.h"

#include "analysis/threshold/shuffle.h"
#include "core/clock.h"
#include "core/model/exact.h"
#include "core/parallel.h"
#include "core/random.h"
#include "engine/segment.h"

enum { CHUNK_EDGE_BYTES = 16 << 20, MOST_LISTED = 1 << 18, LEAST_CHUNK = 2048 };

/* From the master. With no table, the others may go. */
typedef struct {
    kc_shuffle shuffle;
    size_t table_bytes;
} order;

typedef struct {
    kc_shuffle shuffle;
    const kc_gene_table *table;
    kc_local_devices *local;
    kc_strata *tally;
    atomic_llong next;
    int64_t end;
} stretch;

static void count_edges(stretch *work, kc_edges *edges)
{
    kc_borderline_counts borderline = {0, 0};
    kc_exact_settle(work->table, edges, &borderline);
    for (size_t i = 0; i < edges->count; i++)
        if (kc_shuffle_counts(work->shuffle, &edges->items[i]))
            kc_strata_add(work->tally, kc_strata_cell(work->tally, &edges->items[i]), 1);
}

/* Scores a leading part of the range, and moves its start on. */
static kc_status score_some(stretch *work, kc_device *device, int slot, kc_pair_range *range,
                            kc_pair *list, kc_edges *edges, kc_error *error)
{
    kc_pair_range part = *range;
    if (list) {
        part.end = KC_MIN(part.end, part.begin + MOST_LISTED);
        for (int64_t number = part.begin; number < part.end; number++)
            list[number - part.begin] = kc_shuffle_ring_pair(work->shuffle, number);
        KC_CHECK(kc_device_score_pairs(device, slot, list, (size_t)(part.end - part.begin), edges,
                                       error));
    } else {
        KC_CHECK(kc_device_score_some(device, slot, &part, CHUNK_EDGE_BYTES, edges, error));
    }
    count_edges(work, edges);
    range->begin = part.end;
    return KC_OK;
}

static kc_status drive_slot(void *context, int64_t slot, int thread, kc_error *error)
{
    stretch *work = context;
    kc_status status = KC_OK;
    kc_edges edges = {0};
    kc_pair *list = NULL;
    int seat = 0;
    while (slot >= work->local->members[seat].plan.slots)
        slot -= work->local->members[seat++].plan.slots;
    int64_t chunk = KC_MAX(work->local->members[seat].plan.batch_pairs, LEAST_CHUNK);
    if (work->shuffle.partners) {
        chunk = KC_MIN(chunk, MOST_LISTED);
        KC_TRY(KC_ALLOCATE(list, chunk, error));
    }
    for (int64_t begin; (begin = atomic_fetch_add(&work->next, chunk)) < work->end;)
        for (kc_pair_range range = {begin, KC_MIN(begin + chunk, work->end)};
             range.begin < range.end;)
            KC_TRY(score_some(work, work->local->devices[seat], (int)slot, &range, list, &edges,
                              error));
cleanup:
    if (status != KC_OK)
        work->next = work->end;
    free(list);
    kc_edges_free(&edges);
    (void)thread;
    return status;
}

/* Where a rank's stretch starts. */
static int64_t start_of(const kc_permutation_null *chance, int rank, int64_t pairs)
{
    double before = 0, all = 0;
    for (int r = 0; r < chance->comm->ranks; r++) {
        before += r < rank ? chance->paces[r] : 0;
        all += chance->paces[r];
    }
    return before == all ? pairs : (int64_t)((double)pairs * (before / all));
}

static kc_status share_paces(kc_permutation_null *chance, double pace, kc_error *error)
{
    kc_bytes all = {0};
    KC_CHECK(chance->comm->gather(chance->comm, KC_COMM_WORLD, &pace, sizeof pace, &all, error));
    free(chance->paces);
    chance->paces = (double *)(void *)all.data;
    return KC_OK;
}

static kc_status score_stretch(kc_permutation_null *chance, stretch *work, double *pace,
                               kc_error *error)
{
    int64_t pairs = kc_shuffle_scored_pairs(work->shuffle);
    int64_t begin = start_of(chance, chance->comm->rank, pairs);
    work->next = begin;
    work->end = start_of(chance, chance->comm->rank + 1, pairs);
    *pace = chance->paces[chance->comm->rank];
    if (begin == work->end)
        return KC_OK;
    KC_CHECK(kc_device_set_load(work->local, work->table, error));
    int slots = 0;
    for (int seat = 0; seat < work->local->count; seat++)
        slots += work->local->members[seat].plan.slots;
    double start = kc_clock_now();
    KC_CHECK(kc_parallel_for(slots, slots, drive_slot, work, error));
    *pace = (double)(work->end - begin) / (kc_clock_now() - start + 1e-6);
    return KC_OK;
}

/* Collective: adds the other ranks' counts to the master's. */
static kc_status sum_counts(kc_comm *comm, kc_strata *tally, kc_error *error)
{
    kc_status status = KC_OK;
    kc_bytes mine = {0}, all = {0};
    for (int32_t cell = 0; cell < KC_STRATA_CELLS && comm->rank > 0 && status == KC_OK; cell++)
        if (tally->counts[cell])
            status = kc_bytes_append(&mine, (int64_t[]){cell, tally->counts[cell]},
                                     2 * sizeof(int64_t), error);
    KC_TRY(kc_comm_agree(comm, status, error));
    KC_TRY(comm->gather(comm, KC_COMM_WORLD, mine.data, mine.length, &all, error));
    const int64_t *entries = (const int64_t *)(void *)all.data;
    for (size_t i = 0; i < all.length / sizeof *entries; i += 2)
        kc_strata_add(tally, (int32_t)entries[i], entries[i + 1]);
cleanup:
    kc_bytes_free(&mine);
    kc_bytes_free(&all);
    return status;
}

static kc_status open_devices(kc_permutation_null *chance, kc_error *error)
{
    if (chance->local)
        return KC_OK;
    KC_CHECK(kc_comm_agree(chance->comm, KC_ALLOCATE(chance->local, 1, error), error));
    KC_CHECK(kc_device_set_open(chance->local, chance->resources, chance->comm, error));
    /* Until there is a measured pace, each device counts alike. */
    return share_paces(chance, chance->local->count * 1e5, error);
}

/* Collective, and so is its status. Only the master has the last three. */
static kc_status carry_out(kc_permutation_null *chance, order given, const kc_matrix *shuffled,
                           const kc_params *params, kc_strata *tally, kc_error *error)
{
    kc_status status;
    kc_comm *comm = chance->comm;
    kc_segment table = {0};
    kc_strata *own_tally = NULL;
    double pace = 0;
    KC_TRY(open_devices(chance, error));
    KC_TRY(kc_segment_create(&table, comm, given.table_bytes, error));
    if (shuffled)
        status = kc_gene_table_fill(table.data, shuffled, params, KC_GENE_TABLE_SCREENED,
                                    chance->resources->threads, error);
    KC_TRY(kc_comm_agree(comm, status, error));
    KC_TRY(kc_segment_spread(&table, comm, error));
    if (!tally)
        status = kc_strata_create(&own_tally, kc_gene_table_params(table.data)->minsamp, error);
    stretch work = {given.shuffle, table.data, chance->local, tally ? tally : own_tally, 0, 0};
    if (status == KC_OK)
        status = score_stretch(chance, &work, &pace, error);
    KC_TRY(kc_comm_agree(comm, status, error));
    KC_TRY(share_paces(chance, pace, error));
    if (work.tally)
        KC_TRY(sum_counts(comm, work.tally, error));
cleanup:
    kc_segment_free(&table);
    free(own_tally);
    return status;
}

kc_status kc_permutation_null_draw(kc_permutation_null *chance, const kc_matrix *matrix,
                                   const kc_params *params, uint64_t seed, int64_t pairs,
                                   kc_strata *tally, kc_error *error)
{
    kc_status status = KC_OK;
    while (tally->pairs < pairs && status == KC_OK) {
        kc_matrix shuffled = {0};
        order given = {.shuffle =
                           kc_shuffle_plan(matrix->genes.count, pairs - tally->pairs, params)};
        kc_random mixer = {kc_random_next(&(kc_random){seed}) + (uint64_t)tally->pairs};
        status = kc_shuffle_matrix(&shuffled, matrix, params, given.shuffle, kc_random_next(&mixer),
                                   error);
        if (status == KC_OK) {
            given.table_bytes = kc_gene_table_bytes(&shuffled, params, KC_GENE_TABLE_SCREENED);
            status = kc_comm_broadcast(chance->comm, &given, sizeof given, error);
        }
        if (status == KC_OK)
            status = carry_out(chance, given, &shuffled, params, tally, error);
        tally->pairs += kc_shuffle_counted_pairs(given.shuffle);
        kc_matrix_free(&shuffled);
    }
    return status;
}

kc_status kc_permutation_null_finish(kc_permutation_null *chance, kc_error *error)
{
    kc_status status;
    for (;;) {
        order given = {0};
        status = kc_comm_broadcast(chance->comm, &given, sizeof given, error);
        if (status != KC_OK || !given.table_bytes)
            break;
        /* The master hears of a failure, reports it, and lets the others go. */
        if (carry_out(chance, given, NULL, NULL, NULL, error) != KC_OK)
            *error = (kc_error){""};
    }
    if (chance->local)
        kc_device_set_close(chance->local);
    free(chance->local);
    free(chance->paces);
    *chance = (kc_permutation_null){.resources = chance->resources, .comm = chance->comm};
    return status;
}
