/* What the matrix gives back about a stored edge: its samples, and its r beyond float32.
 * Throughout, `labels` is the edge's row of labels, or NULL if it has none. Safe on any thread. */
#ifndef KC_CORE_MODEL_EXACT_H
#define KC_CORE_MODEL_EXACT_H

#include "core/model/edges.h"
#include "core/model/gene_table.h"

/* The digits of a sample string. */
enum {
    KC_CODE_OTHER_CLUSTER = '0',
    KC_CODE_MEMBER = '1',
    KC_CODE_OUT_OF_RANGE = '6',
    KC_CODE_PRE_OUTLIER = '7',
    KC_CODE_POST_OUTLIER = '8',
    KC_CODE_MISSING = '9',
};

/* Whether the edge was found without its pair's outliers. */
static inline bool kc_exact_has_preout(const kc_params *params, const uint8_t *labels)
{
    return params->is_joined && !labels ? params->whole_preout : params->preout;
}

/* As kc_mask_usable: the samples that the edge's pair started from. */
int kc_exact_usable(const kc_gene_table *table, kc_pair pair, const uint8_t *labels,
                    uint32_t *usable, uint32_t *scratch);

/* Writes one digit a sample, in the user's order, with no terminator. */
void kc_exact_codes(const kc_gene_table *table, kc_pair pair, const uint8_t *labels, char *codes);

/* The correlation of the edge's members to within 1e-14, or NaN if a gene is constant there. */
double kc_exact_r(const kc_gene_table *table, kc_pair pair, const uint8_t *labels);

typedef enum { KC_BOUNDS_OUTSIDE, KC_BOUNDS_BORDERLINE, KC_BOUNDS_INSIDE } kc_bounds_verdict;

/* What a stored r alone says about whether the exact |r| lies in [mincorr, maxcorr]. */
kc_bounds_verdict kc_exact_classify(float r, double mincorr, double maxcorr);

/* Whether the edge's exact |r| lies in [mincorr, maxcorr], 1e-12 from a bound counting as on it.
 * It computes only for a borderline edge. Every filter on |r| decides through this. */
bool kc_exact_within(const kc_gene_table *table, const kc_edge *edge, const uint8_t *labels,
                     double mincorr, double maxcorr);

typedef struct {
    int64_t kept, dropped;
} kc_borderline_counts;

/* Turns a worker's edges into final ones: removes the borderline edges that lie outside the
 * table's bounds, and adds to `counts`. */
void kc_exact_settle(const kc_gene_table *table, kc_edges *edges, kc_borderline_counts *counts);

#endif
