/* Finds the genes that a word stands for: by name, or else by symbol, or by an Ensembl ID of
 * another version. */
#ifndef KC_IO_ANNOTATIONS_GENE_INDEX_H
#define KC_IO_ANNOTATIONS_GENE_INDEX_H

#include "io/annotations/gene_info.h"

/* A zeroed one may be freed. A gene's place is its number in order of name. */
typedef struct {
    int32_t *genes;  /* by place */
    kc_names words;  /* in order */
    int32_t *places; /* by word */
} kc_gene_index;

/* Several probes may have one symbol. */
typedef struct {
    const int32_t *places;
    int32_t count;
} kc_gene_match;

/* Free it also after a failure. */
kc_status kc_gene_index_make(kc_gene_index *index, const kc_names *genes, const kc_gene_info *info,
                             kc_error *error) KC_MUST_USE;

kc_gene_match kc_gene_index_find(const kc_gene_index *index, kc_span word);

void kc_gene_index_free(kc_gene_index *index);

#endif
