/* The gene table: a matrix prepared for the kernels (canonical order, sorted, standardised). */
#ifndef KC_CORE_MODEL_GENE_TABLE_H
#define KC_CORE_MODEL_GENE_TABLE_H

#include "core/model/matrix.h"
#include "core/model/params.h"

/* One block of memory with no pointers in it, so it can be sent to another rank of the same
 * build, or shared between processes, as it is. It is only read once it is filled. */
typedef struct kc_gene_table kc_gene_table;

/* What the table is for. Screening needs more for each gene; results never depend on it. */
typedef enum {
    KC_GENE_TABLE_PLAIN,
    KC_GENE_TABLE_SCREENED,
    KC_GENE_TABLE_FOR_TAIL, /* few pairs reach its mincorr, so it is screened however low that is */
    KC_GENE_TABLE_FOR_BEST, /* screened by a bar for each gene, so at any mincorr */
} kc_gene_table_kind;

size_t kc_gene_table_bytes(const kc_matrix *matrix, const kc_params *params,
                           kc_gene_table_kind kind);

/* Fills kc_gene_table_bytes() bytes, aligned to 64, on `threads` threads (0: every core). */
kc_status kc_gene_table_fill(kc_gene_table *table, const kc_matrix *matrix, const kc_params *params,
                             kc_gene_table_kind kind, int threads, kc_error *error) KC_MUST_USE;

/* Allocates and fills. Release it with free(). */
kc_status kc_gene_table_create(kc_gene_table **table, const kc_matrix *matrix,
                               const kc_params *params, kc_gene_table_kind kind, int threads,
                               kc_error *error) KC_MUST_USE;

size_t kc_gene_table_size(const kc_gene_table *table);
int32_t kc_gene_table_samples(const kc_gene_table *table);
const kc_params *kc_gene_table_params(const kc_gene_table *table);

#endif
