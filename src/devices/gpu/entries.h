/* The GPU kernels, for CUDA and OpenCL: a thread is a lane. The including text defines
 * KC_KERNEL(name), which declares one that takes `launch`, `genes` and `arena`; KC_THREAD; and
 * KC_WITH_SCRATCH(stage, batch, item). */
#ifndef KC_DEVICES_GPU_ENTRIES_H
#define KC_DEVICES_GPU_ENTRIES_H

#include "devices/gpu/launch.h"
#include "kernels/mixture_stages.h"
#include "kernels/pair_stages.h"

KC_INLINE kc_batch kc_launch_batch(const kc_launch *launch, KC_GLOBAL const kc_word *genes,
                                   KC_GLOBAL kc_word *arena)
{
    kc_batch batch;
    batch.genes = genes;
    batch.pairs = (KC_GLOBAL const kc_pair *)(arena + launch->at.pairs);
    batch.state = arena + launch->at.state;
    batch.count = launch->count;
    batch.canaries = launch->canaries;
    return batch;
}

#define KC_FAR_SCRATCH(item) kc_item_in(arena + launch.at.scratch, launch.job.scratch_words, item)

#define KC_PAIR_KERNEL(name, stage)                                                                \
    KC_KERNEL(name)                                                                                \
    {                                                                                              \
        kc_batch batch = kc_launch_batch(&launch, genes, arena);                                   \
        if (KC_THREAD < batch.count)                                                               \
            KC_WITH_SCRATCH(stage, &batch, KC_THREAD);                                             \
    }

#define KC_QUEUE_KERNEL(name, work)                                                                \
    KC_KERNEL(name)                                                                                \
    {                                                                                              \
        kc_batch batch = kc_launch_batch(&launch, genes, arena);                                   \
        kc_lane_queue queue;                                                                       \
        kc_lane_queue_open(&queue, &launch.job, &batch, (KC_GLOBAL int *)arena + launch.counter,   \
                           0);                                                                     \
        work;                                                                                      \
    }

#define KC_UNROLLED_KERNELS(count)                                                                 \
    KC_QUEUE_KERNEL(start_##count, kc_stage_start(&queue, count))                                  \
    KC_QUEUE_KERNEL(fit_##count, kc_stage_fit(&queue, count))

KC_PAIR_KERNEL(mask, kc_stage_mask)
KC_UNROLLED_COUNTS(KC_UNROLLED_KERNELS)
KC_QUEUE_KERNEL(start_many, kc_stage_start(&queue, launch.step))
KC_QUEUE_KERNEL(fit_many, kc_stage_fit(&queue, launch.step))
KC_QUEUE_KERNEL(label, kc_stage_label(&queue))

#define KC_MEASURE_KERNEL(name)                                                                    \
    KC_INLINE void kc_stage_##name(const kc_job *job, const kc_batch *batch, int item,             \
                                   KC_GLOBAL kc_word *scratch)                                     \
    {                                                                                              \
        kc_stage_correlate(KC_MEASURE_##name, job, batch, item, scratch);                          \
    }                                                                                              \
    KC_PAIR_KERNEL(name, kc_stage_##name)
KC_MEASURES(KC_MEASURE_KERNEL)

/* Adds up the nodes (for level 0, the items) `first` to `end` - 1 that lie below `level`. */
KC_INLINE void kc_tally_add(const kc_launch *launch, const kc_batch *batch,
                            KC_GLOBAL const kc_word *arena, int level, int first, int end,
                            kc_word *totals)
{
    for (int i = first; i < end; i++)
        if (level == 0) {
            KC_GLOBAL const kc_word *state = kc_item_state(&launch->job, batch, i);
            totals[0] += KC_AT(state, KC_ITEM_EDGES);
            totals[1] += kc_item_label_rows(state);
        } else {
            totals[0] += arena[launch->at.tallies[level - 1] + 2 * i];
            totals[1] += arena[launch->at.tallies[level - 1] + 2 * i + 1];
        }
}

KC_KERNEL(tally)
{
    kc_batch batch = kc_launch_batch(&launch, genes, arena);
    int first = KC_THREAD * KC_TALLY_FAN, inputs = kc_tally_inputs(batch.count, launch.step);
    kc_word totals[2] = {0, 0};
    if (first >= inputs)
        return;
    kc_tally_add(&launch, &batch, arena, launch.step, first, min(first + KC_TALLY_FAN, inputs),
                 totals);
    arena[launch.at.tallies[launch.step] + 2 * KC_THREAD] = totals[0];
    arena[launch.at.tallies[launch.step] + 2 * KC_THREAD + 1] = totals[1];
}

KC_KERNEL(emit)
{
    kc_batch batch = kc_launch_batch(&launch, genes, arena);
    int item = KC_THREAD;
    kc_word before[2] = {0, 0};
    if (item >= batch.count || KC_AT(kc_item_state(&launch.job, &batch, item), KC_ITEM_EDGES) == 0)
        return;
    KC_UNROLL
    for (int level = 0, node = item; level < KC_TALLY_LEVELS; level++, node /= KC_TALLY_FAN)
        kc_tally_add(&launch, &batch, arena, level, node - node % KC_TALLY_FAN, node, before);
    kc_stage_emit(&launch.job, &batch, item,
                  (KC_GLOBAL const unsigned short *)(arena + launch.at.places),
                  (KC_GLOBAL kc_edge *)(arena + launch.at.edges) + before[0],
                  (KC_GLOBAL unsigned char *)(arena + launch.at.labels), before[1]);
}

KC_KERNEL(solve)
{
    kc_system system;
    system.starts = (KC_GLOBAL const kc_long *)genes;
    system.neighbours = (KC_GLOBAL const int *)(genes + launch.solve.at_neighbours);
    system.weights = (KC_GLOBAL const float *)(genes + launch.solve.at_weights);
    system.vectors = (KC_GLOBAL double *)arena;
    if (KC_THREAD < launch.solve.threads)
        kc_solve_step(&launch.solve, &system, KC_THREAD);
}

#endif
