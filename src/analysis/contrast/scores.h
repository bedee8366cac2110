/* A gene's values or ranks over some samples, with a mean of 0 and a mean square of 1. */
#ifndef KC_ANALYSIS_CONTRAST_SCORES_H
#define KC_ANALYSIS_CONTRAST_SCORES_H

#include "analysis/conditions/vectors.h"
#include "core/model/gene_table.h"
#include "kernels/portable.h"

/* The places of the values that equal one sample's. */
typedef struct {
    uint16_t begin, end;
} kc_tied_places;

typedef struct {
    double *values;       /* by sample name, padded as in analysis/conditions/vectors.h */
    uint16_t *order;      /* of the values, rising; only for ranks */
    kc_tied_places *ties; /* in that order, for each sample; only for ranks */
    double scale;         /* by which the centred values, or doubled ranks, were multiplied */
    double carriers;      /* of values: about how many samples carry their variance */
    double skew; /* of values: Jarque and Bera's statistic, without a penalty for light tails */
} kc_gene_scores;

/* Makes `count` of them, each with room for any gene of the table. Release them with free(). */
kc_status kc_gene_scores_create(kc_gene_scores **scores, int32_t count, const kc_gene_table *table,
                                kc_error *error) KC_MUST_USE;

/* Over the samples of the mask, in which the gene is present and varies. Returns `scores`. */
const kc_gene_scores *kc_gene_scores_fill(kc_gene_scores *scores, const kc_gene_table *table,
                                          int32_t gene, const kc_word *mask);

#endif
