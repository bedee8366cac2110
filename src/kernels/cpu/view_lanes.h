/* The view of kernels/view.h for several lanes: a copy of their samples, sample by sample. */
#ifndef KC_KERNELS_CPU_VIEW_LANES_H
#define KC_KERNELS_CPU_VIEW_LANES_H

typedef struct {
    kc_lane *values; /* x and y of each sample in turn */
    kc_lane_bits *usable;
    const kc_gene *held[2][KC_LANES]; /* neighbouring pairs share a gene, which is copied once */
} kc_view;

typedef struct {
    kc_lane x[KC_FETCH], y[KC_FETCH];
    kc_lane_bits usable;
} kc_samples;

/* `spare` starts zeroed, and holds 2 * 32 + 1 lanes for each mask word. */
KC_INLINE void kc_view_open(kc_view *view, const kc_job *job, const kc_batch *batch, void *spare)
{
    *view = (kc_view){.values = spare};
    view->usable = (kc_lane_bits *)(view->values + 2 * 32 * job->mask_words);
    (void)batch;
}

KC_INLINE void kc_view_copy(kc_view *view, int lane, int axis, const kc_job *job,
                            const kc_gene *gene)
{
    if (view->held[axis][lane] == gene)
        return;
    view->held[axis][lane] = gene;
    const float *from = KC_GENE_ARRAY(float, gene, job->at_standard), *end = from + job->samples;
    float *to = (float *)(view->values + axis) + lane;
    for (; from < end; from += KC_FETCH, to += 2 * KC_FETCH * KC_LANES) {
        KC_UNROLL
        for (int i = 0; i < KC_FETCH; i++)
            to[2 * i * KC_LANES] = from[i];
    }
}

KC_INLINE void kc_view_load(kc_view *view, int lane, const kc_job *job, const kc_batch *batch,
                            int item)
{
    kc_gene_pair genes = kc_genes_of(job, batch->genes, batch->pairs[item]);
    const kc_word *usable = kc_item_state(job, batch, item) + job->at_usable;
    kc_view_copy(view, lane, 0, job, genes.x);
    kc_view_copy(view, lane, 1, job, genes.y);
    for (int w = 0; w < job->mask_words; w++)
        ((kc_word *)(view->usable + w))[lane] = usable[w];
}

KC_INLINE kc_lane_bits kc_view_usable(const kc_view *view, int word)
{
    return view->usable[word];
}

KC_INLINE void kc_view_fetch(const kc_view *view, int first, kc_samples *samples)
{
    KC_UNROLL
    for (int i = 0; i < KC_FETCH; i++) {
        samples->x[i] = view->values[2 * (first + i)];
        samples->y[i] = view->values[2 * (first + i) + 1];
    }
}

#endif
