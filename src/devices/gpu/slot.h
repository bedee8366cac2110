/* One queue of a GPU, with its memory. */
#ifndef KC_DEVICES_GPU_SLOT_H
#define KC_DEVICES_GPU_SLOT_H

#include "devices/gpu/plan.h"

typedef struct {
    const kc_gpu_driver *driver;
    kc_gpu *gpu;
    int queue;
    const kc_gene_table *table;
    const kc_gpu_plan *plan;
    kc_gpu_memory genes, arena;

    /* Where the table does not fit, `genes` is the slot's own window on it. */
    int32_t *place_of; /* by gene; -1 outside the window */
    int32_t placed;
    kc_pair *placed_pairs;

    uint64_t *survivors; /* and as many again, for sorting */
    size_t survivor_capacity;
    kc_bytes shortlists;
} kc_gpu_slot;

/* stages.c. The pairs are places among the slot's records. */
kc_status kc_gpu_run_stages(kc_gpu_slot *slot, kc_list *list, kc_edges *edges,
                            kc_error *error) KC_MUST_USE;

/* `places` is the block as places among the slot's records. */
kc_status kc_gpu_run_screen(kc_gpu_slot *slot, kc_block places, const float *bars,
                            kc_survivors *survivors, kc_error *error) KC_MUST_USE;

/* Only with the whole table. */
kc_status kc_gpu_run_shortlist(kc_gpu_slot *slot, kc_best_request request,
                               kc_shortlists *shortlists, kc_error *error) KC_MUST_USE;

/* window.c. These bring in the genes that are needed, turning out all others when it is full. */
void kc_gpu_window_clear(kc_gpu_slot *slot);
kc_status kc_gpu_window_score(kc_gpu_slot *slot, kc_list *list, kc_edges *edges,
                              kc_error *error) KC_MUST_USE;
kc_status kc_gpu_window_place_block(kc_gpu_slot *slot, kc_block *block,
                                    kc_error *error) KC_MUST_USE;

#endif
