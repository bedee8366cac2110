/* The stages in order, on one core. Each instruction set's file includes this once. */
#ifndef KC_KERNELS_CPU_STAGES_H
#define KC_KERNELS_CPU_STAGES_H

#include "kernels/cpu/entry.h"
#include "kernels/mixture_stages.h"
#include "kernels/pair_stages.h"

#define KC_OWN_FUNCTION static __attribute__((noinline))

/* Past PREFETCH_WORDS of an array, the processor has noticed and fetches the rest itself. */
enum { LINE_WORDS = 16, PREFETCH_WORDS = 32 * LINE_WORDS, PREFETCH_PAIRS = 4 };

KC_INLINE void start_and_fit(const kc_job *job, const kc_batch *batch, void *view, int count)
{
    kc_lane_queue queue;
    int started = 0, fitted = 0;
    kc_lane_queue_open(&queue, job, batch, &started, view);
    kc_stage_start(&queue, count);
    kc_lane_queue_open(&queue, job, batch, &fitted, view);
    kc_stage_fit(&queue, count);
}

#define DEFINE_FIT(count)                                                                          \
    KC_OWN_FUNCTION void fit_##count(const kc_job *job, const kc_batch *batch, void *view)         \
    {                                                                                              \
        start_and_fit(job, batch, view, count);                                                    \
    }
KC_UNROLLED_COUNTS(DEFINE_FIT)

KC_OWN_FUNCTION void fit_many(const kc_job *job, const kc_batch *batch, void *view, int count)
{
    start_and_fit(job, batch, view, count);
}

KC_OWN_FUNCTION void label(const kc_job *job, const kc_batch *batch, void *view)
{
    kc_lane_queue queue;
    int labelled = 0;
    kc_lane_queue_open(&queue, job, batch, &labelled, view);
    kc_stage_label(&queue);
}

KC_INLINE void cluster(const kc_job *job, const kc_batch *batch, void *view)
{
#define LIST_FIT(count) fit_##count,
    static void (*const unrolled[])(const kc_job *, const kc_batch *,
                                    void *) = {KC_UNROLLED_COUNTS(LIST_FIT)};
    for (int count = KC_FIRST_COUNT(job); count <= job->maxclus; count++)
        if (count >= 1 && count <= KC_MOST_UNROLLED)
            unrolled[count - 1](job, batch, view);
        else
            fit_many(job, batch, view, count);
    label(job, batch, view);
}

/* Copies of the job and the batch, which no store can then alias, stay in registers. */
KC_OWN_FUNCTION void mask(kc_job job, kc_batch batch, kc_word *scratch)
{
    for (int item = 0; item < batch.count; item++)
        kc_stage_mask(&job, &batch, item, scratch);
}

KC_OWN_FUNCTION void correlate(kc_job job, kc_batch batch, kc_word *scratch)
{
    for (int item = 0; item < batch.count; item++)
        kc_stage_correlate(job.corrmethod, &job, &batch, item, scratch);
}

KC_INLINE void prefetch_words(const kc_gene *gene, int offset, int words)
{
    for (int word = 0; word < words && word < PREFETCH_WORDS; word += LINE_WORDS)
        __builtin_prefetch(KC_GENE_ARRAY(kc_word, gene, offset + word));
}

/* Without mixtures a pair takes less time than its target takes to come from memory, as the
 * screen's survivors are scattered. So both stages run together, and later targets are sent for. */
KC_OWN_FUNCTION void mask_and_correlate(kc_job job, kc_batch batch, kc_word *scratch)
{
    int scores = job.at_ties ? job.at_ties : job.at_values;
    for (int item = 0; item < batch.count; item++) {
        int ahead = item + PREFETCH_PAIRS < batch.count ? item + PREFETCH_PAIRS : item;
        const kc_gene *coming = kc_gene_at(&job, batch.genes, batch.pairs[ahead].target);
        prefetch_words(coming, 0, job.at_finite);
        prefetch_words(coming, scores, job.samples + LINE_WORDS / 2);
        if (job.preout) /* the values and their order */
            prefetch_words(coming, job.at_values, job.at_position - job.at_values);
        kc_stage_mask(&job, &batch, item, scratch);
        kc_stage_correlate(job.corrmethod, &job, &batch, item, scratch);
    }
}

KC_INLINE void run_stages(const kc_job *job, const kc_batch *batch, kc_word *scratch, void *view)
{
    if (job->clusmethod != KC_CLUSTER_GMM) {
        mask_and_correlate(*job, *batch, scratch);
        return;
    }
    mask(*job, *batch, scratch);
    cluster(job, batch, view);
    correlate(*job, *batch, scratch);
}

#endif
