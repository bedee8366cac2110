/* The stages that take one pair at a time: the first, which masks, and the last two, which
 * correlate and write edges. `scratch` has kc_job.scratch_words words, indexed with KC_AT. */
#ifndef KC_KERNELS_PAIR_STAGES_H
#define KC_KERNELS_PAIR_STAGES_H

#include "kernels/measures.h"

#define KC_CLEAR_LOSS 0.33f /* for each sample; see kc_record_fit */

KC_INLINE void kc_stage_mask(const kc_job *job, const kc_batch *batch, int item,
                             KC_GLOBAL kc_word *scratch)
{
    KC_GLOBAL kc_word *state = kc_item_state(job, batch, item);
    kc_gene_pair genes = kc_genes_of(job, batch->genes, batch->pairs[item]);
    int usable = kc_mask_usable(job, genes, &KC_AT(state, job->at_usable), scratch);
    KC_AT(state, KC_ITEM_USABLE) = (kc_word)usable;
    KC_AT(state, KC_ITEM_LAST_COUNT) = usable >= job->minsamp ? (kc_word)job->maxclus : 0;
    /* A component can close in on tied values at any K, so there the criterion may turn again. */
    bool is_quick = job->search == KC_SEARCH_QUICK && !genes.x->is_tied && !genes.y->is_tied;
    KC_AT(state, KC_ITEM_CLEAR_LOSS) =
        kc_as_word(is_quick ? KC_CLEAR_LOSS * (float)usable : KC_INFINITY);
    KC_AT(state, KC_ITEM_LATEST_BIC) = kc_as_word(KC_INFINITY);
    /* One cluster stands until a fit replaces it, so also where every fit is singular. */
    KC_AT(state, KC_ITEM_CLUSTERS) = usable >= job->minsamp && job->minclus == 1;
    KC_AT(state, KC_ITEM_ROUNDS) = 0;
    KC_AT(state, KC_ITEM_CRITERION) = kc_as_word(KC_INFINITY);
    KC_AT(state, KC_ITEM_RIVAL) = kc_as_word(KC_INFINITY);
}

/* With one cluster, its members are the usable samples. */
KC_INLINE KC_GLOBAL kc_word *kc_members_of(const kc_job *job, KC_GLOBAL kc_word *state,
                                           int component)
{
    return KC_AT(state, KC_ITEM_CLUSTERS) > 1 ? kc_item_members(job, state, component)
                                              : &KC_AT(state, job->at_usable);
}

/* Takes each cluster's outliers out of it, and records its size. */
KC_INLINE void kc_trim_clusters(const kc_job *job, kc_gene_pair genes, KC_GLOBAL kc_word *state,
                                int clusters, KC_GLOBAL kc_word *scratch)
{
    KC_GLOBAL kc_word *removed = &KC_AT(state, job->at_removed);
    kc_mask_clear(job, removed);
    for (int k = 0; k < clusters; k++) {
        KC_GLOBAL kc_word *members = kc_item_members(job, state, k);
        int size = kc_mask_subtract(job, members, removed);
        if (job->postout && size > 0) {
            kc_mask_outliers(job, genes.x, members, size, removed, scratch);
            kc_mask_outliers(job, genes.y, members, size, removed, scratch);
            size = kc_mask_subtract(job, members, removed);
        }
        KC_AT(kc_item_cluster(job, state, k), KC_CLUSTER_SIZE) = (kc_word)size;
    }
}

/* Larger first, then by the mean of x, then of y. */
KC_INLINE bool kc_cluster_precedes(KC_GLOBAL const kc_word *a, KC_GLOBAL const kc_word *b)
{
    if (KC_AT(a, KC_CLUSTER_SIZE) != KC_AT(b, KC_CLUSTER_SIZE))
        return KC_AT(a, KC_CLUSTER_SIZE) > KC_AT(b, KC_CLUSTER_SIZE);
    for (int axis = KC_CLUSTER_MEAN_X; axis <= KC_CLUSTER_MEAN_Y; axis++)
        if (kc_as_float(KC_AT(a, axis)) != kc_as_float(KC_AT(b, axis)))
            return kc_as_float(KC_AT(a, axis)) < kc_as_float(KC_AT(b, axis));
    return a < b;
}

KC_INLINE void kc_number_clusters(const kc_job *job, KC_GLOBAL kc_word *state, int clusters)
{
    for (int k = 0; k < clusters; k++) {
        KC_GLOBAL kc_word *cluster = kc_item_cluster(job, state, k);
        kc_word number = 1;
        for (int other = 0; other < clusters; other++)
            number +=
                other != k && kc_cluster_precedes(kc_item_cluster(job, state, other), cluster);
        KC_AT(cluster, KC_CLUSTER_NUMBER) = number;
    }
}

KC_INLINE int kc_component_numbered(const kc_job *job, KC_GLOBAL kc_word *state, int number)
{
    int k = 0;
    while (KC_AT(kc_item_cluster(job, state, k), KC_CLUSTER_NUMBER) != (kc_word)number)
        k++;
    return k;
}

KC_INLINE bool kc_is_edge(const kc_job *job, const kc_batch *batch, int item, float r)
{
    float strength = fabsf(r);
    return item >= batch->count - batch->canaries
               ? strength <= 1
               : strength >= job->least_r && strength <= job->most_r;
}

/* `measure` is the job's. Where it is a constant, the other measures take no registers. */
KC_INLINE void kc_stage_correlate(int measure, const kc_job *job, const kc_batch *batch, int item,
                                  KC_GLOBAL kc_word *scratch)
{
    KC_GLOBAL kc_word *state = kc_item_state(job, batch, item);
    kc_gene_pair genes = kc_genes_of(job, batch->genes, batch->pairs[item]);
    int clusters = (int)KC_AT(state, KC_ITEM_CLUSTERS);
    if (clusters > 1)
        kc_trim_clusters(job, genes, state, clusters, scratch);
    else
        KC_AT(kc_item_cluster(job, state, 0), KC_CLUSTER_SIZE) = KC_AT(state, KC_ITEM_USABLE);
    kc_number_clusters(job, state, clusters);

    kc_word edges = 0;
    /* In order of size, so that the threads of a warp meet their large clusters together. */
    for (int number = 1; number <= clusters; number++) {
        int k = kc_component_numbered(job, state, number);
        KC_GLOBAL kc_word *cluster = kc_item_cluster(job, state, k);
        KC_GLOBAL const kc_word *members = kc_members_of(job, state, k);
        int size = (int)KC_AT(cluster, KC_CLUSTER_SIZE);
        float r = KC_NO_CORRELATION;
        if (size >= job->minsamp)
            r = (float)kc_correlate(measure, job, genes, members, size, scratch);
        KC_AT(cluster, KC_CLUSTER_R) = kc_as_word(r);
        edges += kc_is_edge(job, batch, item, r);
    }
    KC_AT(state, KC_ITEM_EDGES) = edges;
}

KC_INLINE float kc_item_margin(KC_GLOBAL const kc_word *state)
{
    float rival = kc_as_float(KC_AT(state, KC_ITEM_RIVAL));
    return rival == KC_INFINITY ? rival : rival - kc_as_float(KC_AT(state, KC_ITEM_CRITERION));
}

/* The rows of labels that go with the item's edges. */
KC_INLINE kc_word kc_item_label_rows(KC_GLOBAL const kc_word *state)
{
    return KC_AT(state, KC_ITEM_CLUSTERS) > 1 ? KC_AT(state, KC_ITEM_EDGES) : 0;
}

/* One row of labels; `places` gives the canonical place of each of the user's samples. */
KC_INLINE void kc_write_labels(const kc_job *job, KC_GLOBAL const kc_word *members,
                               KC_GLOBAL const kc_word *removed,
                               KC_GLOBAL const unsigned short *places, KC_GLOBAL unsigned char *row)
{
    int bytes = (job->samples + 7) / 8;
    for (int byte = 0; byte < bytes; byte++) {
        kc_word member_bits = 0, removed_bits = 0;
        for (int bit = 0; bit < 8 && 8 * byte + bit < job->samples; bit++) {
            int place = places[8 * byte + bit];
            member_bits |= (KC_AT(members, place >> 5) >> (place & 31) & 1) << bit;
            removed_bits |= (KC_AT(removed, place >> 5) >> (place & 31) & 1) << bit;
        }
        row[byte] = (unsigned char)member_bits;
        row[bytes + byte] = (unsigned char)removed_bits;
    }
}

/* Writes the item's edges from edges[0] on, and their labels from row number `row` on. */
KC_INLINE void kc_stage_emit(const kc_job *job, const kc_batch *batch, int item,
                             KC_GLOBAL const unsigned short *places, KC_GLOBAL kc_edge *edges,
                             KC_GLOBAL unsigned char *labels, kc_long row)
{
    KC_GLOBAL kc_word *state = kc_item_state(job, batch, item);
    int clusters = (int)KC_AT(state, KC_ITEM_CLUSTERS);
    kc_edge edge;
    edge.source = kc_gene_at(job, batch->genes, batch->pairs[item].source)->number;
    edge.target = kc_gene_at(job, batch->genes, batch->pairs[item].target)->number;
    edge.margin = kc_item_margin(state);
    edge.clusters = (unsigned char)clusters;
    for (int number = 1; number <= clusters; number++) {
        int k = kc_component_numbered(job, state, number);
        KC_GLOBAL const kc_word *cluster = kc_item_cluster(job, state, k);
        edge.r = kc_as_float(KC_AT(cluster, KC_CLUSTER_R));
        if (!kc_is_edge(job, batch, item, edge.r))
            continue;
        edge.size = (unsigned short)KC_AT(cluster, KC_CLUSTER_SIZE);
        edge.cluster = (unsigned char)number;
        *edges++ = edge;
        if (clusters > 1)
            kc_write_labels(job, kc_item_members(job, state, k), &KC_AT(state, job->at_removed),
                            places, labels + row++ * 2 * ((job->samples + 7) / 8));
    }
}

#endif
