/* Which pairs of a matrix to score. A set numbers its pairs from 0, and work is dealt out as ranges
 * of those numbers. */
#ifndef KC_CORE_MODEL_PAIR_SET_H
#define KC_CORE_MODEL_PAIR_SET_H

#include "core/memory.h"
#include "core/model/pairs.h"
#include "core/random.h"

#include <stdbool.h>

typedef enum {
    KC_PAIRS_ALL,     /* as in core/model/pairs.h */
    KC_PAIRS_RING,    /* each gene with the count / genes that follow it, round a ring */
    KC_PAIRS_SAMPLE,  /* drawn at random, with replacement */
    KC_PAIRS_LIST,    /* given one by one, in order */
    KC_PAIRS_BY_GENE, /* every pair from both sides; each gene has an equal run of the numbers */
} kc_pair_set_kind;

/* Plain data. A zeroed one is every pair. Only a set of every pair is screened. */
typedef struct {
    int32_t kind;
    int32_t period; /* if above 0, genes a multiple of this apart are copies, and do not count */
    int64_t count;  /* unless it is every pair */
} kc_pair_set;

static inline bool kc_pair_set_is_whole(kc_pair_set set)
{
    return set.kind == KC_PAIRS_ALL || set.kind == KC_PAIRS_BY_GENE;
}

static inline int64_t kc_pair_set_size(kc_pair_set set, int32_t genes)
{
    return kc_pair_set_is_whole(set) ? kc_pair_count(genes) : set.count;
}

/* By gene, a range stands for the genes whose runs start in it. This is the first of them. */
static inline int32_t kc_pair_set_gene_from(int32_t genes, int64_t number)
{
    return (int32_t)KC_DIVIDE_UP(2 * number, genes - 1);
}

/* The last number from which that is this gene. */
static inline int64_t kc_pair_set_start_of(int32_t genes, int32_t gene)
{
    return (int64_t)gene * (genes - 1) / 2;
}

/* Of a ring or a sample. */
static inline kc_pair kc_pair_set_at(kc_pair_set set, int32_t genes, int64_t number)
{
    if (set.kind == KC_PAIRS_SAMPLE) {
        kc_random random = {kc_random_next(&(kc_random){(uint64_t)number})};
        return kc_pair_at(kc_random_below(&random, kc_pair_count(genes)));
    }
    int64_t partners = set.count / genes, gene = number / partners;
    int64_t partner = (gene + 1 + number % partners) % genes;
    return (kc_pair){(int32_t)KC_MAX(gene, partner), (int32_t)KC_MIN(gene, partner)};
}

#endif
