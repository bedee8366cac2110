/* How lanes read their pairs' standardised samples, KC_FETCH at a time. One lane reads the gene
 * records in place; several lanes read a transposed copy, which `spare` holds. */
#ifndef KC_KERNELS_VIEW_H
#define KC_KERNELS_VIEW_H

#include "kernels/job.h"
#include "kernels/lane.h"

#define KC_FETCH 4

#if KC_LANES == 1

typedef struct {
    KC_GLOBAL const float *x, *y;
    KC_GLOBAL const kc_word *usable;
} kc_view;

typedef struct {
    kc_lane x[KC_FETCH], y[KC_FETCH];
    kc_lane_bits usable;
} kc_samples;

KC_INLINE void kc_view_load(kc_view *view, int lane, const kc_job *job, const kc_batch *batch,
                            int item)
{
    kc_gene_pair genes = kc_genes_of(job, batch->genes, batch->pairs[item]);
    view->x = KC_GENE_ARRAY(float, genes.x, job->at_standard);
    view->y = KC_GENE_ARRAY(float, genes.y, job->at_standard);
    view->usable = &KC_AT(kc_item_state(job, batch, item), job->at_usable);
    (void)lane;
}

KC_INLINE void kc_view_open(kc_view *view, const kc_job *job, const kc_batch *batch, void *spare)
{
    kc_view_load(view, 0, job, batch, 0); /* an idle thread still reads */
    (void)spare;
}

KC_INLINE kc_lane_bits kc_view_usable(const kc_view *view, int word)
{
    return KC_AT(view->usable, word);
}

KC_INLINE void kc_view_fetch(const kc_view *view, int first, kc_samples *samples)
{
    kc_word x[KC_FETCH], y[KC_FETCH];
    kc_load_four(view->x + first, x);
    kc_load_four(view->y + first, y);
    KC_UNROLL
    for (int i = 0; i < KC_FETCH; i++) {
        samples->x[i] = kc_as_float(x[i]);
        samples->y[i] = kc_as_float(y[i]);
    }
}

#else
#include "kernels/cpu/view_lanes.h"
#endif

/* Moves to the samples from `first` on. Calls go through the samples in order, from 0. */
KC_INLINE void kc_view_advance(const kc_view *view, int first, kc_samples *samples)
{
    samples->usable = first % 32 == 0 ? kc_view_usable(view, first / 32)
                                      : kc_shift_down(samples->usable, KC_FETCH);
    kc_view_fetch(view, first, samples);
}

#endif
