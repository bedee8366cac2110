/* A file that lists each gene's edges, strongest first, so that one read answers for a gene.
 * The network's own index names a gene's neighbours, but their r lies in hundreds of compressed
 * chunks. This file is a cache: it is made again if it is absent or belongs to other edges. */
#ifndef KC_SERVER_BROWSE_ADJACENCY_H
#define KC_SERVER_BROWSE_ADJACENCY_H

#include "analysis/conditions/catalogue.h"
#include "io/network/reader.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* An edge has a condition if the q of its test is at most this. */
#define KC_CONDITION_MAX_Q 0.05

/* An edge as one of its genes sees it. */
typedef struct {
    int32_t gene, other;
    float r;
    uint16_t size;
    uint8_t cluster, clusters;
    uint8_t tail[]; /* a float64 q and a kc_link_score, where the network has them; then a bit for
                     each condition */
} kc_link_entry;

typedef struct {
    float score;  /* NaN if the edge has none */
    int32_t rank; /* 0 then */
} kc_link_score;

/* A zeroed one may be closed. Once open, it is safe on any thread. */
typedef struct {
    FILE *file;
    int32_t genes, q_column, score_column, rank_column; /* -1: none */
    kc_catalogue conditions;
    size_t stride;            /* bytes in an entry */
    int64_t *offsets;         /* where each gene's entries start */
    int64_t *condition_edges; /* how many edges have each condition */
    double weakest;           /* |r| */
} kc_adjacency;

kc_status kc_adjacency_open(kc_adjacency *adjacency, kc_network_reader *reader, const char *path,
                            kc_error *error) KC_MUST_USE;
void kc_adjacency_close(kc_adjacency *adjacency);

/* Replaces `entries` with the gene's. */
kc_status kc_adjacency_read(const kc_adjacency *adjacency, int32_t gene, kc_bytes *entries,
                            kc_error *error) KC_MUST_USE;

/* Writes the entries to `file`, and fills `condition_edges` and `weakest`. */
kc_status kc_adjacency_build(kc_adjacency *adjacency, kc_network_reader *reader, int file,
                             kc_error *error) KC_MUST_USE;

static inline size_t kc_adjacency_q_bytes(const kc_adjacency *adjacency)
{
    return adjacency->q_column >= 0 ? sizeof(double) : 0;
}

static inline double kc_adjacency_q(const kc_adjacency *adjacency, const kc_link_entry *entry)
{
    double q = NAN;
    memcpy(&q, entry->tail, kc_adjacency_q_bytes(adjacency));
    return q;
}

static inline size_t kc_adjacency_score_bytes(const kc_adjacency *adjacency)
{
    return adjacency->score_column >= 0 ? sizeof(kc_link_score) : 0;
}

static inline kc_link_score kc_adjacency_score(const kc_adjacency *adjacency,
                                               const kc_link_entry *entry)
{
    kc_link_score score = {NAN, 0};
    memcpy(&score, entry->tail + kc_adjacency_q_bytes(adjacency),
           kc_adjacency_score_bytes(adjacency));
    return score;
}

/* Where in a tail the conditions start. */
static inline size_t kc_adjacency_conditions_at(const kc_adjacency *adjacency)
{
    return kc_adjacency_q_bytes(adjacency) + kc_adjacency_score_bytes(adjacency);
}

static inline bool kc_adjacency_has(const kc_adjacency *adjacency, const kc_link_entry *entry,
                                    int32_t condition)
{
    const uint8_t *bits = entry->tail + kc_adjacency_conditions_at(adjacency);
    return bits[condition / 8] >> condition % 8 & 1;
}

#endif
