/* A network's genes, ranked by closeness to the seeds in a user's list. */
#ifndef KC_ANALYSIS_PROPAGATE_RANKING_H
#define KC_ANALYSIS_PROPAGATE_RANKING_H

#include "analysis/propagate/propagate.h"
#include "io/annotations/gene_info.h"

#include <stdio.h>

typedef struct {
    int32_t gene, degree;
    int32_t rank; /* from 1; equal scores share one */
    bool is_seed;
    double score;
    double log_p, log_q; /* NaN if it is not tested */
} kc_ranked_gene;

/* A zeroed one may be freed. */
typedef struct {
    kc_ranked_gene *genes; /* by falling score, then by name */
    int32_t count, seeds;
    kc_propagation_outcome outcome;
} kc_ranking;

/* With the auto back end, a small graph stays on the processor. Logs the device and the residual.
 */
kc_status kc_ranking_make(kc_ranking *ranking, kc_pass_input *input, const kc_gene_info *info,
                          const char *seeds_path, const kc_propagation *settings,
                          kc_backend_kind backend, kc_error *error) KC_MUST_USE;

/* Write errors stay on the stream. */
void kc_ranking_print(const kc_ranking *ranking, const kc_names *genes, const kc_gene_info *info,
                      bool guard_formulas, FILE *stream);

void kc_ranking_free(kc_ranking *ranking);

#endif
