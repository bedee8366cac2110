/* A slot's window on a gene table that is larger than the device's memory. */
#include "devices/gpu/slot.h"

/* Neighbouring genes on their way to neighbouring places, sent as one copy. */
typedef struct {
    int32_t first, count, place;
} gene_run;

void kc_gpu_window_clear(kc_gpu_slot *slot)
{
    memset(slot->place_of, -1, (size_t)slot->table->genes * sizeof *slot->place_of);
    slot->placed = 0;
}

static kc_status send_run(kc_gpu_slot *slot, gene_run *run, kc_error *error)
{
    size_t record_bytes = kc_gene_table_record_bytes(slot->table), count = (size_t)run->count;
    run->count = 0;
    if (count == 0)
        return KC_OK;
    return slot->driver->upload(
        slot->gpu, slot->queue, slot->genes, (size_t)run->place * record_bytes,
        kc_gene_table_gene(slot->table, run->first), count * record_bytes, error);
}

static kc_status place_gene(kc_gpu_slot *slot, int32_t gene, gene_run *run, kc_error *error)
{
    if (run->count == 0 || gene != run->first + run->count) {
        KC_CHECK(send_run(slot, run, error));
        *run = (gene_run){.first = gene, .place = slot->placed};
    }
    run->count++;
    slot->place_of[gene] = slot->placed++;
    return KC_OK;
}

kc_status kc_gpu_window_score(kc_gpu_slot *slot, kc_list *list, kc_edges *edges, kc_error *error)
{
    const int32_t *place_of = slot->place_of;
    for (int next = 0;; kc_gpu_window_clear(slot)) {
        gene_run run = {0};
        kc_list part = {.pairs = slot->placed_pairs, .room = list->room};
        for (; next < list->count; next++) {
            kc_pair pair = list->pairs[next];
            int absent = (place_of[pair.source] < 0) + (place_of[pair.target] < 0);
            if (slot->placed + absent > slot->plan->window_genes)
                break;
            if (place_of[pair.source] < 0)
                KC_CHECK(place_gene(slot, pair.source, &run, error));
            if (place_of[pair.target] < 0)
                KC_CHECK(place_gene(slot, pair.target, &run, error));
            slot->placed_pairs[part.count++] =
                (kc_pair){place_of[pair.source], place_of[pair.target]};
        }
        KC_CHECK(send_run(slot, &run, error));
        part.canaries = list->canaries - (list->count - next);
        kc_status status = part.count > 0 ? kc_gpu_run_stages(slot, &part, edges, error) : KC_OK;
        list->room = part.room;
        list->needed = part.needed;
        if (status != KC_OK || next == list->count)
            return status;
    }
}

/* The places that genes `begin` to `end` - 1 need, unless they lie side by side already. */
static int32_t places_needed(const kc_gpu_slot *slot, int32_t begin, int32_t end)
{
    for (int32_t gene = begin; gene < end; gene++)
        if (slot->place_of[gene] < 0 ||
            slot->place_of[gene] != slot->place_of[begin] + gene - begin)
            return end - begin;
    return 0;
}

/* Turns a range of genes into a range of places. */
static kc_status place_range(kc_gpu_slot *slot, int32_t *begin, int32_t *end, bool needed,
                             kc_error *error)
{
    gene_run run = {0};
    for (int32_t gene = *begin; needed && gene < *end; gene++)
        KC_CHECK(place_gene(slot, gene, &run, error));
    *end += slot->place_of[*begin] - *begin;
    *begin = slot->place_of[*begin];
    return send_run(slot, &run, error);
}

kc_status kc_gpu_window_place_block(kc_gpu_slot *slot, kc_block *block, kc_error *error)
{
    int32_t targets = places_needed(slot, block->target_begin, block->target_end);
    bool full = slot->placed + targets + (block->source_end - block->source_begin) >
                slot->plan->window_genes;
    if (full)
        kc_gpu_window_clear(slot);
    KC_CHECK(place_range(slot, &block->target_begin, &block->target_end, full || targets, error));
    return place_range(slot, &block->source_begin, &block->source_end,
                       places_needed(slot, block->source_begin, block->source_end) > 0, error);
}
