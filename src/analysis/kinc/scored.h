/* Writes edges that the engine scored as a .ccm and a .cmx. */
#ifndef KC_ANALYSIS_KINC_SCORED_H
#define KC_ANALYSIS_KINC_SCORED_H

#include "core/model/sample_strings.h"
#include "io/kinc/writer.h"

/* What gives back the edges' sample strings. A zeroed one may be freed. */
typedef struct {
    kc_gene_table *table;
    kc_strings *strings;
    int threads;
} kc_kinc_scored;

/* Free it also after a failure. */
kc_status kc_kinc_scored_prepare(kc_kinc_scored *scored, const kc_matrix *matrix,
                                 const kc_params *params, int threads, kc_error *error) KC_MUST_USE;

kc_status kc_kinc_scored_write(const kc_kinc_scored *scored, const kc_edges *edges,
                               kc_kinc_writer both[2], kc_error *error) KC_MUST_USE;

void kc_kinc_scored_free(kc_kinc_scored *scored);

#endif
