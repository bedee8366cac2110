/* Fills one gene's record. All that the kernels know about a gene is worked out here, once. */
#ifndef KC_CORE_MODEL_GENE_H
#define KC_CORE_MODEL_GENE_H

#include "core/model/table_layout.h"
#include "core/wide.h"

#define KC_GENE_FIELD(type, gene, offset) ((type *)((kc_word *)(gene) + (offset)))

/* Room for kc_gene_fill and kc_levels_fill, in 8-byte units. */
static inline size_t kc_gene_scratch_units(const kc_job *job)
{
    return 2 * KC_ROUND_UP((size_t)job->samples, 64);
}

/* The value at this place in the gene's order. It is a float's. */
static inline double kc_gene_sorted(const kc_job *job, const kc_gene *gene, int place)
{
    int sample = KC_GENE_ARRAY(unsigned short, gene, job->at_order)[place];
    return KC_GENE_ARRAY(float, gene, job->at_values)[sample];
}

/* `gene` is a zeroed record. `row` is in the user's order. */
void kc_gene_fill(const kc_gene_table *table, kc_gene *gene, const float *row, uint64_t *scratch);

/* Adds the screen's part to a filled record. Returns false if pairs with this gene must all be
 * scored. */
bool kc_levels_fill(const kc_job *job, kc_gene *gene, void *scratch);

#endif
