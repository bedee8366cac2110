/* The gene table: a matrix prepared for the kernels (canonical order, sorted, standardised). */
#ifndef KC_MODEL_TABLE_H
#define KC_MODEL_TABLE_H

#include "model/matrix.h"
#include "model/params.h"

/* One block of memory with no pointers in it, so it can be sent to another rank of the same
 * build, or shared between processes, as it is. It is only read once it is filled. */
typedef struct kc_table kc_table;

/* What the table is for. Screening needs more for each gene; results never depend on it. */
typedef enum { KC_TABLE_PLAIN, KC_TABLE_SCREENED } kc_table_kind;

size_t kc_table_bytes(const kc_matrix *matrix, const kc_params *params, kc_table_kind kind);

/* Fills kc_table_bytes() bytes, aligned to 64, on `threads` threads (0: every core). */
kc_status kc_table_fill(kc_table *table, const kc_matrix *matrix, const kc_params *params,
                        kc_table_kind kind, int threads, kc_error *error) KC_MUST_USE;

/* Allocates and fills. Release it with free(). */
kc_status kc_table_create(kc_table **table, const kc_matrix *matrix, const kc_params *params,
                          kc_table_kind kind, int threads, kc_error *error) KC_MUST_USE;

size_t kc_table_size(const kc_table *table);
int32_t kc_table_genes(const kc_table *table);
int32_t kc_table_samples(const kc_table *table);
const kc_params *kc_table_params(const kc_table *table);

#endif
