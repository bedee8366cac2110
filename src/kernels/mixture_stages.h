/* The stages that take a pair in each lane: start and fit, for each K in turn, and then label.
 * Lanes draw items from a counter that starts at 0 and is shared by all of a GPU's threads. */
#ifndef KC_KERNELS_MIXTURE_STAGES_H
#define KC_KERNELS_MIXTURE_STAGES_H

#include "kernels/masks.h"
#include "kernels/split.h"

#define KC_MAX_ROUNDS 100
#define KC_SPLIT_TOLERANCE 1e-3f /* for each sample */
#define KC_KINC_TOLERANCE 1e-8f

/* Calls `stage` with its number of components as a constant, for the usual ones. */
#define KC_UNROLLED_COUNTS(stage) stage(1) stage(2) stage(3) stage(4) stage(5)
#define KC_MOST_UNROLLED 5

/* The pairs that the lanes hold. */
typedef struct {
    const kc_job *job;
    const kc_batch *batch;
    KC_GLOBAL int *counter;
    bool drained, skips_samples;
    kc_word busy; /* a bit for each lane */
    int items[KC_LANES];
    kc_lane usable; /* samples */
    kc_view view;
} kc_lane_queue;

KC_INLINE void kc_lane_queue_open(kc_lane_queue *queue, const kc_job *job, const kc_batch *batch,
                                  KC_GLOBAL int *counter, void *spare)
{
    queue->job = job;
    queue->batch = batch;
    queue->counter = counter;
    queue->drained = queue->skips_samples = false;
    queue->busy = 0;
    queue->items[0] = 0;
    queue->usable = kc_splat(1.0f);
    kc_view_open(&queue->view, job, batch, spare);
}

KC_INLINE KC_GLOBAL kc_word *kc_lane_queue_state(const kc_lane_queue *queue, int lane)
{
    return kc_item_state(queue->job, queue->batch, queue->items[lane]);
}

/* Gives idle lanes the next items whose state word `field` is at least `least`. Returns their bits.
 */
KC_INLINE kc_word kc_lane_queue_refill(kc_lane_queue *queue, int field, int least)
{
    kc_word idle = KC_ALL_LANES & ~queue->busy;
    KC_FOR_LANES (lane, idle) {
        while (!queue->drained) {
            queue->items[lane] = kc_fetch_and_increment(queue->counter);
            queue->drained = queue->items[lane] >= queue->batch->count;
            if (!queue->drained && (int)KC_AT(kc_lane_queue_state(queue, lane), field) >= least)
                break;
        }
        if (!queue->drained) {
            queue->busy |= 1u << lane;
            kc_lane_at(queue->usable, lane) =
                (float)KC_AT(kc_lane_queue_state(queue, lane), KC_ITEM_USABLE);
            if (!queue->skips_samples)
                kc_view_load(&queue->view, lane, queue->job, queue->batch, queue->items[lane]);
        }
    }
    return idle & queue->busy;
}

/* Gives lanes that never get a pair something harmless to compute on. */
KC_INLINE void kc_parts_reset(kc_component *parts, int count)
{
    kc_lane zero = kc_splat(0.0f), one = kc_splat(1.0f);
    KC_UNROLL
    for (int k = 0; k < count; k++)
        parts[k] = kc_component_upright(zero, zero, one, one, one);
}

KC_INLINE void kc_parts_load(kc_component *parts, int count, int lane,
                             KC_GLOBAL const kc_word *list)
{
    KC_UNROLL
    for (int k = 0; k < count; k++)
        kc_component_load(&parts[k], lane, list, k);
}

KC_INLINE void kc_parts_store(const kc_component *parts, int count, int lane,
                              KC_GLOBAL kc_word *list)
{
    KC_UNROLL
    for (int k = 0; k < count; k++)
        kc_component_store(&parts[k], lane, list, k);
}

/* KINC's start: equal weights, unit variances in the user's units, and means at the samples that
 * its linear congruential generator picks. */
KC_INLINE void kc_start_as_kinc(const kc_lane_queue *queue, kc_component *parts, int count)
{
    const kc_job *job = queue->job;
    kc_word seed = 1;
    KC_UNROLL
    for (int k = 0; k < count; k++) {
        kc_lane x = kc_splat(0.0f), y = x, scale_x = kc_splat(1.0f), scale_y = scale_x;
        seed = seed * 1103515245u + 12345u;
        KC_FOR_LANES (lane, queue->busy) {
            KC_GLOBAL const kc_word *state = kc_lane_queue_state(queue, lane);
            kc_gene_pair genes =
                kc_genes_of(job, queue->batch->genes, queue->batch->pairs[queue->items[lane]]);
            kc_word draw = (seed >> 16 & 32767) % KC_AT(state, KC_ITEM_USABLE);
            int sample = kc_mask_select(&KC_AT(state, job->at_usable), (int)draw);
            kc_lane_at(x, lane) = KC_GENE_ARRAY(float, genes.x, job->at_standard)[sample];
            kc_lane_at(y, lane) = KC_GENE_ARRAY(float, genes.y, job->at_standard)[sample];
            kc_lane_at(scale_x, lane) = genes.x->scale;
            kc_lane_at(scale_y, lane) = genes.y->scale;
        }
        parts[k] = kc_component_upright(x, y, scale_x, scale_y, kc_splat(1.0f / (float)count));
    }
}

KC_INLINE void kc_stage_start(kc_lane_queue *queue, int count)
{
    const kc_job *job = queue->job;
    kc_component parts[KC_MAX_CLUSTERS];
    kc_parts_reset(parts, count); /* also the split model's start for one component */
    queue->skips_samples = count == 1 || job->model == KC_MODEL_KINC;
    while (kc_anyone(kc_lane_queue_refill(queue, KC_ITEM_LAST_COUNT, count) != 0)) {
        if (job->model == KC_MODEL_KINC) {
            kc_start_as_kinc(queue, parts, count);
        } else if (count > 1) {
            KC_FOR_LANES (lane, queue->busy)
                kc_parts_load(parts, count - 1, lane,
                              &KC_AT(kc_lane_queue_state(queue, lane), job->at_current));
            kc_split(job, &queue->view, parts, count, kc_splat(1.0f) / queue->usable);
        }
        KC_FOR_LANES (lane, queue->busy) {
            KC_GLOBAL kc_word *state = kc_lane_queue_state(queue, lane);
            kc_parts_store(parts, count, lane, &KC_AT(state, job->at_current));
            KC_AT(state, job->at_criteria + count - 1) = kc_as_word(KC_INFINITY);
        }
        queue->busy = 0;
    }
}

/* AIC = 2q - 2L and BIC = q ln n - 2L. ICL adds -2 sum ln(largest posterior) to BIC, which turns L
 * into the sum of each sample's largest log density. */
KC_INLINE kc_lane kc_criterion(const kc_job *job, int kind, const kc_likelihood *pass, int count,
                               kc_lane n)
{
    kc_lane parameters = kc_splat((float)(job->model == KC_MODEL_KINC ? 7 * count : 6 * count - 1));
    kc_lane price = kind == KC_CRITERION_AIC ? kc_splat(2.0f) : kc_splat(KC_LN_2) * kc_log2(n);
    kc_lane fit = kind == KC_CRITERION_ICL ? pass->shifts - n : kc_likelihood_total(pass);
    return kc_fma(kc_splat(-2 * KC_LN_2), fit, parameters * price);
}

/* Keeps a finished fit, and makes it the pair's choice if it beats those with fewer components.
 * ICL also loses where components overlap, though they fit far better, and a later K may then win.
 * So the quick search counts the rise in BIC, twice, with the loss. */
KC_INLINE void kc_record_fit(const kc_lane_queue *queue, int lane, const kc_component *parts,
                             int count, float criterion, float bic, float rounds)
{
    const kc_job *job = queue->job;
    KC_GLOBAL kc_word *state = kc_lane_queue_state(queue, lane);
    kc_parts_store(parts, count, lane, &KC_AT(state, job->at_current));
    KC_AT(state, KC_ITEM_ROUNDS) += (kc_word)(count * (int)rounds);
    if (count < job->minclus)
        return;
    KC_AT(state, job->at_criteria + count - 1) = kc_as_word(criterion);
    float loss = criterion - kc_as_float(KC_AT(state, KC_ITEM_CRITERION)),
          rise = bic - kc_as_float(KC_AT(state, KC_ITEM_LATEST_BIC));
    if (loss > 0 && loss + (rise + rise) > kc_as_float(KC_AT(state, KC_ITEM_CLEAR_LOSS)))
        KC_AT(state, KC_ITEM_LAST_COUNT) = (kc_word)count;
    KC_AT(state, KC_ITEM_LATEST_BIC) = kc_as_word(bic);
    if (criterion < kc_as_float(KC_AT(state, KC_ITEM_CRITERION))) {
        KC_AT(state, KC_ITEM_RIVAL) = KC_AT(state, KC_ITEM_CRITERION);
        KC_AT(state, KC_ITEM_CRITERION) = kc_as_word(criterion);
        KC_AT(state, KC_ITEM_CLUSTERS) = (kc_word)count;
        kc_parts_store(parts, count, lane, &KC_AT(state, job->at_best));
    } else if (criterion < kc_as_float(KC_AT(state, KC_ITEM_RIVAL))) {
        KC_AT(state, KC_ITEM_RIVAL) = kc_as_word(criterion);
    }
}

/* EM. A lane whose fit has converged, or turned singular, takes the next pair at once. */
KC_INLINE void kc_stage_fit(kc_lane_queue *queue, int count)
{
    const kc_job *job = queue->job;
    bool as_kinc = job->model == KC_MODEL_KINC;
    kc_component parts[KC_MAX_CLUSTERS];
    kc_sums sums[KC_MAX_CLUSTERS];
    kc_lane previous = kc_splat(0.0f), rounds = previous;
    kc_parts_reset(parts, count);
    for (;;) {
        kc_word fresh = kc_lane_queue_refill(queue, KC_ITEM_LAST_COUNT, count);
        KC_FOR_LANES (lane, fresh) {
            kc_parts_load(parts, count, lane,
                          &KC_AT(kc_lane_queue_state(queue, lane), job->at_current));
            kc_lane_at(previous, lane) = -KC_INFINITY;
            kc_lane_at(rounds, lane) = 0;
        }
        if (!kc_anyone(queue->busy != 0))
            return;

        kc_likelihood pass = kc_mixture_pass(job, &queue->view, parts, count, sums, true);
        kc_lane likelihood = kc_likelihood_total(&pass);
        kc_lane tolerance = as_kinc ? kc_splat(KC_KINC_TOLERANCE / KC_LN_2)
                                    : kc_splat(KC_SPLIT_TOLERANCE / KC_LN_2) * queue->usable;
        rounds = rounds + kc_splat(1.0f);
        kc_word done =
            queue->busy & (kc_mask_bits(kc_less(kc_abs(likelihood - previous), tolerance)) |
                           kc_mask_bits(kc_less(kc_splat(KC_MAX_ROUNDS - 1), rounds)));
        previous = likelihood;
        kc_lane criterion = kc_criterion(job, job->criterion, &pass, count, queue->usable);
        kc_lane bic = kc_criterion(job, KC_CRITERION_BIC, &pass, count, queue->usable);
        KC_FOR_LANES (lane, done)
            kc_record_fit(queue, lane, parts, count, kc_lane_at(criterion, lane),
                          kc_lane_at(bic, lane), kc_lane_at(rounds, lane));

        kc_lane per_sample = kc_splat(1.0f) / queue->usable;
        KC_UNROLL
        for (int k = 0; k < count; k++)
            done |= kc_component_update(&parts[k], &sums[k], per_sample,
                                        as_kinc ? 0.0f : KC_VARIANCE_FLOOR);
        queue->busy &= ~done;
    }
}

/* Loads each lane's chosen fit, and notes its means. A lane's components beyond its own K can
 * never be the likeliest. Returns the largest K. */
KC_INLINE int kc_load_best(const kc_lane_queue *queue, kc_component *parts)
{
    const kc_job *job = queue->job;
    int most = 0;
    for (int k = 0; k < job->maxclus; k++)
        parts[k].peak = kc_splat(-KC_INFINITY);
    KC_FOR_LANES (lane, queue->busy) {
        KC_GLOBAL kc_word *state = kc_lane_queue_state(queue, lane);
        int count = (int)KC_AT(state, KC_ITEM_CLUSTERS);
        most = count > most ? count : most;
        for (int k = 0; k < count; k++) {
            kc_lane mean_x, mean_y;
            KC_GLOBAL kc_word *cluster = kc_item_cluster(job, state, k);
            kc_component_load(&parts[k], lane, &KC_AT(state, job->at_best), k);
            kc_component_mean(&parts[k], &mean_x, &mean_y);
            KC_AT(cluster, KC_CLUSTER_MEAN_X) = kc_as_word(kc_lane_at(mean_x, lane));
            KC_AT(cluster, KC_CLUSTER_MEAN_Y) = kc_as_word(kc_lane_at(mean_y, lane));
        }
    }
    return most;
}

/* The likeliest component of each sample that was fetched; the first of equals. */
KC_INLINE void kc_choose_components(const kc_component *parts, int count, const kc_samples *samples,
                                    kc_lane *labels)
{
    kc_lane best[KC_FETCH];
    KC_UNROLL
    for (int i = 0; i < KC_FETCH; i++) {
        best[i] = kc_splat(-KC_INFINITY);
        labels[i] = kc_splat(0.0f);
    }
    for (int k = 0; k < count; k++) {
        KC_UNROLL
        for (int i = 0; i < KC_FETCH; i++) {
            kc_lane density = kc_component_locate(&parts[k], samples->x[i], samples->y[i]).weight;
            labels[i] = kc_select(kc_less(best[i], density), kc_splat((float)k), labels[i]);
            best[i] = kc_max(best[i], density);
        }
    }
}

/* Writes word `w` of each component's members, from the labels of that word's samples. */
KC_INLINE void kc_store_members(const kc_lane_queue *queue, int w, const kc_lane *labels)
{
    const kc_job *job = queue->job;
    KC_FOR_LANES (lane, queue->busy) {
        KC_GLOBAL kc_word *state = kc_lane_queue_state(queue, lane);
        kc_word members[KC_MAX_CLUSTERS];
        int count = (int)KC_AT(state, KC_ITEM_CLUSTERS);
        for (int k = 0; k < count; k++)
            members[k] = 0;
        for (kc_word left = KC_AT(state, job->at_usable + w); left; left &= left - 1) {
            int bit = kc_lowest_bit(left);
            members[(int)kc_lane_at(labels[bit], lane)] |= 1u << bit;
        }
        for (int k = 0; k < count; k++)
            KC_AT(kc_item_members(job, state, k), w) = members[k];
    }
}

KC_INLINE void kc_stage_label(kc_lane_queue *queue)
{
    const kc_job *job = queue->job;
    kc_component parts[KC_MAX_CLUSTERS];
    kc_parts_reset(parts, job->maxclus);
    while (kc_anyone(kc_lane_queue_refill(queue, KC_ITEM_CLUSTERS, 2) != 0)) {
        int count = kc_load_best(queue, parts);
        for (int w = 0; w < job->mask_words; w++) {
            kc_lane labels[32];
            for (int bit = 0; bit < 32 && 32 * w + bit < job->samples; bit += KC_FETCH) {
                kc_samples samples;
                kc_view_fetch(&queue->view, 32 * w + bit, &samples);
                kc_choose_components(parts, count, &samples, labels + bit);
            }
            kc_store_members(queue, w, labels);
        }
        queue->busy = 0;
    }
}

#endif
