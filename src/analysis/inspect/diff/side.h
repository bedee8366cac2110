/* One of the two networks of a comparison, as a stream of pairs. */
#ifndef KC_ANALYSIS_INSPECT_DIFF_SIDE_H
#define KC_ANALYSIS_INSPECT_DIFF_SIDE_H

#include "analysis/inspect/diff/listing.h"
#include "core/model/gene_table.h"
#include "io/matrix/read.h"
#include "io/network/reader.h"

/* Genes and samples have joint numbers, which both sides share, and a side's own, which are its
 * matrix's. Set the first two fields and zero the rest. */
typedef struct {
    const char *path;
    const char *matrix_path; /* for a text network; may be NULL */

    kc_network_reader *reader; /* these four are NULL for a text network */
    const kc_network_info *info;
    kc_gene_table *table;
    kc_cutoffs *cutoffs;
    kc_listing listing;

    kc_matrix matrix;                     /* empty for a text network that came with none */
    int32_t *joint_genes, *joint_samples; /* by own number; NULL with no matrix */
    int32_t *own_genes;                   /* by joint number, -1 if absent; NULL with no matrix */
    int32_t samples;                      /* in the joint list */

    /* The pair at hand, in joint numbers. No edges means that the stream has ended. */
    int count;
    kc_edge edges[KC_MAX_CLUSTERS];
    uint8_t *payloads; /* each edge's labels, or its packed sample string */
    size_t payload_bytes;
    char *codes; /* each edge's sample string in joint order, after kc_side_decode */

    kc_edge_sorter *sorter; /* NULL if the file's order serves */
    kc_edges batch;
    int64_t next_batch;
    size_t batch_row, batch_offset;
    const kc_edge *ahead;
    const uint8_t *ahead_payload;
    kc_edge renumbered;
} kc_side;

/* Opens both, numbers their genes and samples, and moves each to its first pair. `memory` is what
 * the two may take for sorting. Close them in any case. */
kc_status kc_side_open_both(kc_side sides[2], kc_name_index *genes, const kc_read_options *reading,
                            size_t memory, kc_error *error) KC_MUST_USE;

/* Moves to the next pair. */
kc_status kc_side_next(kc_side *side, const kc_name_index *genes, kc_error *error) KC_MUST_USE;

/* For kc_side_open_both: moves to the first pair. */
kc_status kc_side_start(kc_side *side, const kc_name_index *genes, size_t memory,
                        kc_error *error) KC_MUST_USE;

void kc_side_close(kc_side *side);

static inline bool kc_side_has_matrix(const kc_side *side)
{
    return side->joint_genes != NULL;
}

static inline bool kc_side_lists_samples(const kc_side *side)
{
    return side->reader || side->listing.samples > 0;
}

static inline bool kc_side_has_mixtures(const kc_side *side)
{
    return side->reader ? kc_network_has_mixtures(side->info) : side->listing.has_mixtures;
}

/* False only where a matrix shows that the network was built without one of the genes. */
static inline bool kc_side_knows(const kc_side *side, kc_pair pair)
{
    return !side->own_genes ||
           (side->own_genes[pair.source] >= 0 && side->own_genes[pair.target] >= 0);
}

/* The edge in the own numbers of a side that has a matrix with its genes. */
static inline kc_edge kc_side_own_edge(const kc_side *side, kc_edge edge)
{
    int32_t first = side->own_genes[edge.source], second = side->own_genes[edge.target];
    edge.source = KC_MAX(first, second);
    edge.target = KC_MIN(first, second);
    return edge;
}

/* The labels of a kincc network's edge, or NULL if it has none. */
static inline const uint8_t *kc_side_labels(const kc_side *side, int edge)
{
    return kc_edge_has_labels(&side->edges[edge]) ? side->payloads + edge * side->payload_bytes
                                                  : NULL;
}

static inline const char *kc_side_codes(const kc_side *side, int edge)
{
    return side->codes + (size_t)edge * (size_t)side->samples;
}

/* Fills `codes`, if the side lists samples. One that the side lacks counts as missing. */
void kc_side_decode(kc_side *side);

/* The sample string that a kincc network would give this edge with these labels, in joint order. */
void kc_side_compute_codes(const kc_side *side, const kc_edge *edge, const uint8_t *labels,
                           char *codes);

#endif
