/* Why a pair of genes has the edges that it has, or none. */
#ifndef KC_ANALYSIS_INSPECT_EXPLAIN_EXPLAIN_H
#define KC_ANALYSIS_INSPECT_EXPLAIN_EXPLAIN_H

#include "analysis/inspect/scatter.h"
#include "io/network/reader.h"
#include "serial/trace.h"

#include <stdio.h>

/* What became of a cluster: the first of these that applies. */
typedef enum {
    KC_VERDICT_TOO_SMALL,
    KC_VERDICT_CONSTANT,
    KC_VERDICT_TOO_WEAK,
    KC_VERDICT_TOO_STRONG,
    KC_VERDICT_NOT_SELECTED,
    KC_VERDICT_FILTERED,
    KC_VERDICT_EDGE,
    KC_VERDICT_UNSPLIT, /* in the mixture of a joined network */
} kc_verdict;

typedef struct {
    kc_verdict verdict;
    double exact_r; /* NaN if the cluster was not scored */
} kc_cluster_outcome;

enum { KC_EXPLAINED_PLACES = 1000 }; /* or --top-k, if that is more */

typedef struct kc_explanation {
    const kc_network_info *info;
    kc_params params;
    kc_matrix matrix; /* the two genes, in the order in which they were asked for */
    kc_pair_trace trace;
    kc_cluster_outcome outcomes[KC_MAX_CLUSTERS + 1]; /* by cluster number, from 1 */
    int edges;                                        /* clusters whose verdict is an edge */
    bool file_agrees;

    /* Where the pairs were selected by score. A place is 0 past those that were looked at. */
    bool has_score;
    double score;
    int32_t places[2], rank; /* of the other gene among each gene's partners; and the better */

    struct kc_explanation *mixture; /* in a joined network, whose edges the above includes */
} kc_explanation;

/* Computes the pair again from the file's matrix. The reader must outlive the result. */
kc_status kc_explain_pair(kc_explanation **explanation, kc_network_reader *reader, const char *path,
                          const char *first, const char *second, kc_error *error) KC_MUST_USE;

/* The same by number, given the file's cut-offs, for a file of this build's spec. It finds no
 * score, and takes the file's word for which pairs that selected. */
kc_status kc_explain_compute(kc_explanation **explanation, kc_network_reader *reader,
                             const kc_cutoffs *cutoffs, int32_t first, int32_t second,
                             kc_error *error) KC_MUST_USE;

/* Accepts NULL. */
void kc_explain_free(kc_explanation *explanation);

static inline bool kc_explain_has_mixtures(const kc_explanation *explanation)
{
    return explanation->params.clusmethod == KC_CLUSTER_GMM;
}

/* Long lists of samples are cut short unless `all_samples` is set. */
void kc_explain_print(const kc_explanation *explanation, bool all_samples, FILE *stream);

kc_status kc_explain_print_json(const kc_explanation *explanation, FILE *stream,
                                kc_error *error) KC_MUST_USE;

/* Adds a group for each cluster, and for each reason to leave a sample out. */
kc_status kc_explain_fill_scatter(const kc_explanation *explanation, kc_scatter *scatter,
                                  kc_error *error) KC_MUST_USE;

kc_status kc_explain_plot(const kc_explanation *explanation, const char *path,
                          kc_error *error) KC_MUST_USE;

#endif
