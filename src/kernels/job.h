/* What kernels are given: the options, and where things lie in memory. */
#ifndef KC_KERNELS_JOB_H
#define KC_KERNELS_JOB_H

#include "kernels/portable.h"
#include "kernels/spec.h"

/* Offsets and sizes are in words. Samples are in canonical order; a mask has a bit for each. */
typedef struct {
    int samples, mask_words;
    int clusmethod, corrmethod, model, search, criterion;
    int minsamp, minclus, maxclus; /* without mixtures, minclus and maxclus are 1 */
    int preout, postout;
    float least_r, most_r; /* mincorr and maxcorr, widened to take in borderline edges */
    int most_gaps;         /* with preout, in a gene that is screened */

    /* A gene's record is a kc_gene and then these arrays; one that is not needed has offset 0. */
    int gene_words;
    int at_finite;   /* mask of the samples that are not missing */
    int at_present;  /* mask of those that are also within [minexpr, maxexpr] */
    int at_values;   /* floats; 0 where not present */
    int at_standard; /* floats: the values standardised, for mixtures */
    int at_order;    /* shorts: the present samples by rising value */
    int at_position; /* shorts: each sample's place in that order */
    int at_ties;     /* for a measure of ranks: where each sample's ties start, and << 16, end */
    int at_core;     /* for the screen: mask of the present samples that are never its outliers */
    int at_levels;   /* for the screen: signed bytes; 0 outside the core */

    /* A pair's state is the KC_ITEM_* words and then these arrays. */
    int item_words;
    int at_usable;   /* mask of the samples left after masking and pre-outliers */
    int at_removed;  /* mask of the post-outliers */
    int at_members;  /* a mask for each component */
    int at_clusters; /* KC_CLUSTER_WORDS for each component */
    int at_criteria; /* a float for each K from 1 */
    int at_current;  /* the components of the fit in hand */
    int at_best;     /* those of the best fit so far */

    int scratch_words; /* what one call of a per-pair stage needs besides */
} kc_job;

typedef struct {
    int number; /* in the user's order */
    int name_rank;
    int present; /* samples */
    float scale; /* by which the values were divided when standardised */
    int is_tied; /* for mixtures: many of its values are one and the same */
    /* For the screen, in levels; see screen.h. */
    int core;
    float level_norm, level_error, rank_step;
    float doubtful, doubtful_squares; /* the count of such samples, and the sum of their squares */
    /* For a second look in float32, where that is possible; see shortlist.h. */
    float mean, per_length, fine_error;
} kc_gene;

enum {
    KC_ITEM_USABLE,     /* samples */
    KC_ITEM_LAST_COUNT, /* the highest K to fit */
    KC_ITEM_CLEAR_LOSS, /* after which the quick search stops */
    KC_ITEM_LATEST_BIC,
    KC_ITEM_CLUSTERS,
    KC_ITEM_CRITERION, /* of the best K */
    KC_ITEM_RIVAL,     /* of the next best */
    KC_ITEM_EDGES,
    KC_ITEM_ROUNDS, /* of EM, times their components: the work done, for measuring speed */
    KC_ITEM_WORDS
};

enum {
    KC_CLUSTER_MEAN_X,
    KC_CLUSTER_MEAN_Y,
    KC_CLUSTER_SIZE,
    KC_CLUSTER_NUMBER,
    KC_CLUSTER_R,
    KC_CLUSTER_WORDS
};

enum { KC_COMPONENT_WORDS = 6 };

/* A list of pairs on its way through the stages. An item is a place in that list. */
typedef struct {
    KC_GLOBAL const kc_word *genes;
    KC_GLOBAL const kc_pair *pairs; /* as places in `genes` */
    KC_GLOBAL kc_word *state;
    int count;
    int canaries; /* the last items are known answers, which keep their edges at any |r| */
} kc_batch;

/* A pair's genes in canonical order: x has the earlier name. */
typedef struct {
    KC_GLOBAL const kc_gene *x, *y;
} kc_gene_pair;

/* The first K to fit. The split model builds each K on the one before. */
#define KC_FIRST_COUNT(job) ((job)->model == KC_MODEL_SPLIT ? 1 : (job)->minclus)

#define KC_GENE_ARRAY(type, gene, offset)                                                          \
    ((KC_GLOBAL const type *)((KC_GLOBAL const kc_word *)(gene) + (offset)))

KC_INLINE KC_GLOBAL const kc_gene *kc_gene_at(const kc_job *job, KC_GLOBAL const kc_word *genes,
                                              int place)
{
    return (KC_GLOBAL const kc_gene *)(genes + (kc_long)place * job->gene_words);
}

KC_INLINE kc_gene_pair kc_genes_of(const kc_job *job, KC_GLOBAL const kc_word *genes, kc_pair pair)
{
    KC_GLOBAL const kc_gene *source = kc_gene_at(job, genes, pair.source);
    KC_GLOBAL const kc_gene *target = kc_gene_at(job, genes, pair.target);
    bool source_is_first = source->name_rank < target->name_rank;
    kc_gene_pair ordered;
    ordered.x = source_is_first ? source : target;
    ordered.y = source_is_first ? target : source;
    return ordered;
}

/* Item number `item` of an array of items of `words` words each; index it with KC_AT. */
KC_INLINE KC_GLOBAL kc_word *kc_item_in(KC_GLOBAL kc_word *items, int words, int item)
{
    int within = (int)((kc_word)item % KC_STRIDE);
    return items + (kc_long)(item - within) * words + within;
}

KC_INLINE KC_GLOBAL kc_word *kc_item_state(const kc_job *job, const kc_batch *batch, int item)
{
    return kc_item_in(batch->state, job->item_words, item);
}

KC_INLINE KC_GLOBAL kc_word *kc_item_members(const kc_job *job, KC_GLOBAL kc_word *state,
                                             int component)
{
    return &KC_AT(state, job->at_members + component * job->mask_words);
}

KC_INLINE KC_GLOBAL kc_word *kc_item_cluster(const kc_job *job, KC_GLOBAL kc_word *state,
                                             int component)
{
    return &KC_AT(state, job->at_clusters + component * KC_CLUSTER_WORDS);
}

#endif
