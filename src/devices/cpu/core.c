#include "devices/cpu/core.h"

#include "kernels/pair_stages.h"

/* Pairs without mixtures go so many at a time, so that their genes are still cached for emit. */
enum { PLAIN_TURN = 256 };

static kc_cpu_stages *stages_for(kc_isa isa)
{
#ifdef __x86_64__
    if (isa != KC_ISA_SCALAR)
        return isa == KC_ISA_AVX512 ? kc_stages_avx512 : kc_stages_avx2;
#endif
    (void)isa;
    return kc_stages_scalar;
}

size_t kc_core_bytes(const kc_gene_table *table, int capacity)
{
    const kc_job *job = &table->job;
    size_t words = (size_t)capacity * (size_t)job->item_words + (size_t)job->scratch_words;
    return kc_cpu_view_lanes(job) * KC_WIDEST_LANE_BYTES + words * sizeof(kc_word);
}

kc_status kc_core_open(kc_core *core, const kc_gene_table *table, kc_isa isa, int capacity,
                       kc_error *error)
{
    size_t view_bytes = kc_cpu_view_lanes(&table->job) * KC_WIDEST_LANE_BYTES;
    *core = (kc_core){.table = table, .stages = stages_for(isa), .capacity = capacity};
    core->view = kc_memory_aligned(kc_core_bytes(table, capacity), 1, error);
    if (!core->view)
        return KC_FAILED;
    memset(core->view, 0, view_bytes);
    core->scratch = (kc_word *)((char *)core->view + view_bytes);
    core->state = core->scratch + table->job.scratch_words;
    return KC_OK;
}

static kc_status emit(const kc_gene_table *table, const kc_batch *batch, kc_edges *edges,
                      kc_error *error)
{
    const kc_job job = table->job;
    size_t more_edges = 0, more_rows = 0;
    for (int item = 0; item < batch->count; item++) {
        const kc_word *state = kc_item_state(&job, batch, item);
        more_edges += state[KC_ITEM_EDGES];
        more_rows += kc_item_label_rows(state);
    }
    KC_CHECK(kc_edges_reserve(edges, more_edges, more_rows, error));
    kc_long row = (kc_long)(edges->labels.length / edges->label_bytes);
    for (int item = 0; item < batch->count; item++) {
        const kc_word *state = kc_item_state(&job, batch, item);
        if (state[KC_ITEM_EDGES] == 0)
            continue;
        kc_stage_emit(&job, batch, item, kc_gene_table_places(table), edges->items + edges->count,
                      edges->labels.data, row);
        edges->count += state[KC_ITEM_EDGES];
        row += kc_item_label_rows(state);
    }
    edges->labels.length += more_rows * edges->label_bytes;
    return KC_OK;
}

kc_status kc_core_score(kc_core *core, const kc_pair *pairs, int count, int canaries,
                        kc_edges *edges, kc_error *error)
{
    kc_batch batch = {.genes = kc_gene_table_records(core->table), .state = core->state};
    int turn = core->table->job.clusmethod == KC_CLUSTER_GMM ? core->capacity
                                                             : KC_MIN(core->capacity, PLAIN_TURN);
    for (int first = 0; first < count; first += batch.count) {
        batch.pairs = pairs + first;
        batch.count = KC_MIN(turn, count - first);
        batch.canaries = canaries - (count - first - batch.count);
        core->stages(&core->table->job, &batch, core->scratch, core->view);
        KC_CHECK(emit(core->table, &batch, edges, error));
    }
    return KC_OK;
}

void kc_core_close(kc_core *core)
{
    free(core->view);
    *core = (kc_core){0};
}
